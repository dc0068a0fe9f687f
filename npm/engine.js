// Chooses how heapflame runs on this machine, and runs it.
'use strict';
const { spawn } = require('node:child_process');
const { accessSync, constants } = require('node:fs');
const { join, resolve } = require('node:path');

const root = join(__dirname, '..');

/** @param {string} path */
function canRun(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The binary in the tarball, or the one that an install from source built. $HEAPFLAME names another. */
function nativeBinary() {
  if (process.env.HEAPFLAME) return resolve(process.env.HEAPFLAME);
  return [`bin/${process.platform}-${process.arch}/heapflame`, 'build/npm/heapflame']
    .map((path) => join(root, path))
    .find(canRun);
}

/**
 * Runs `heapflame ARGS...` in a process of its own, so that it adds nothing to the caller's heap.
 * It resolves whatever the exit status is, and rejects if heapflame could not start or was killed.
 * @param {string[]} args
 * @param {{ cwd?: string, input?: string | Uint8Array }} [options]
 * @returns {Promise<{ status: number, stdout: string, stderr: string }>}
 */
function run(args, { cwd, input } = {}) {
  return new Promise((resolve, reject) => {
    const binary = nativeBinary();
    if (!binary) throw new Error('heapflame was not built, because npm did not run its prepare script');
    const child = spawn(binary, args, { cwd });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    child.stdin.on('error', () => {}).end(input); // it may end without reading, and then says why
    child.on('error', reject);
    child.on('close', (status, signal) => {
      if (status === null) reject(new Error(`heapflame was ended by ${signal}\n${stderr}`));
      else resolve({ status, stdout, stderr });
    });
  });
}

module.exports = { run };
