// The module's files in a browser's worker: those that the user dropped, and no others.
/* global FileReaderSync */
'use strict';

// Each call of FileReaderSync waits for another process, so files are read in pieces of this size.
const PIECE_BYTES = 8 << 20;

/**
 * A folder exists if a path in `files` leads through it. Nothing is copied, and nothing can be written but the
 * standard streams.
 * @param {Map<string, Blob>} files by paths such as `dist/app.js.map`. More may be added at any time.
 * @param {(descriptor: number, bytes: Uint8Array) => void} onOutput takes standard output (1) and error (2)
 * @returns {Partial<import('./runtime').System>}
 */
function droppedFiles(files, onOutput) {
  /** @type {Map<number, { path: string, file: Blob, pieceStart: number, piece: Uint8Array }>} */
  const opened = new Map();
  let lastDescriptor = 2;

  /** @type {(code: string) => never} */
  const fail = (code) => {
    throw Object.assign(new Error(code), { code });
  };

  /** @param {string} path */
  function normalize(path) {
    const steps = [];
    for (const step of path.split('/')) {
      if (step === '..') steps.pop();
      else if (step && step !== '.') steps.push(step);
    }
    return steps.join('/');
  }

  /** @param {string} path */
  function list(path) {
    const prefix = normalize(path).replace(/.$/, '$&/');
    const inside = [...files.keys()].filter((name) => name.startsWith(prefix));
    if (prefix && !inside.length) fail(files.has(normalize(path)) ? 'ENOTDIR' : 'ENOENT');
    return [...new Set(inside.map((name) => name.slice(prefix.length).split('/')[0]))];
  }

  /** @type {Map<Blob | string, bigint>} */
  const inodes = new Map();

  /** @param {string} path */
  function stat(path) {
    const file = files.get(normalize(path));
    if (!file) list(path);
    const identity = file ?? normalize(path);
    const ino = inodes.get(identity) ?? BigInt(inodes.size + 1);
    inodes.set(identity, ino);
    const mtimeNs = BigInt(file instanceof File ? file.lastModified : 0) * 1000000n;
    return { mode: file ? 0o100400n : 0o40500n, size: BigInt(file?.size ?? 0), dev: 1n, ino, mtimeNs };
  }

  /** @type {import('./runtime').System['read']} */
  function read(descriptor, bytes, position) {
    const open = opened.get(descriptor) ?? fail('EBADF');
    const start = position ?? 0;
    if (start < open.pieceStart || start >= open.pieceStart + open.piece.length) {
      try {
        // @ts-expect-error: only workers have it
        open.piece = new Uint8Array(new FileReaderSync().readAsArrayBuffer(open.file.slice(start, start + PIECE_BYTES)));
      } catch {
        fail('EIO'); // it was changed or removed since it was dropped
      }
      open.pieceStart = start;
    }
    const part = open.piece.subarray(start - open.pieceStart).subarray(0, bytes.length);
    bytes.set(part);
    return part.length;
  }

  return {
    open(path, flags) {
      if (flags.write) fail('EROFS');
      const file = files.get(normalize(path)) ?? fail('ENOENT');
      opened.set(++lastDescriptor, { path, file, pieceStart: 0, piece: new Uint8Array(0) });
      return lastDescriptor;
    },
    close: (descriptor) => void opened.delete(descriptor),
    read,
    write(descriptor, bytes) {
      onOutput(descriptor, bytes.slice());
      return bytes.length;
    },
    stat,
    fstat: (descriptor) => stat((opened.get(descriptor) ?? fail('EBADF')).path),
    list,
    realpath: (path) => stat(path) && `/${normalize(path)}`,
  };
}

if (typeof module === 'object') module.exports = { droppedFiles };
