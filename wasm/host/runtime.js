// Starts heapflame.wasm and answers its calls (wasm/host.h), in Node or in a browser's worker.
'use strict';

/**
 * @typedef {{ mode: bigint, size: bigint, dev: bigint, ino: bigint, mtimeNs: bigint }} Status
 * @typedef {Record<'read' | 'write' | 'create' | 'exclusive' | 'truncate' | 'append', boolean>} OpenFlags
 *
 * @typedef {object} System What lies under the module. Each call throws an error with a `code`, as Node's do, and
 * one that is left out fails with ENOSYS. A `position` is null in a pipe, a terminal or a standard stream.
 * @property {Record<string, string | undefined>} environment
 * @property {(path: string, flags: OpenFlags, mode: number) => number} open
 * @property {(descriptor: number) => void} close
 * @property {(descriptor: number, bytes: Uint8Array, position: number | null) => number} read
 * @property {(descriptor: number, bytes: Uint8Array, position: number | null) => number} write
 * @property {(path: string, followsLink: boolean) => Status} stat
 * @property {(descriptor: number) => Status} fstat
 * @property {(path: string) => string[]} list
 * @property {(path: string) => string} realpath
 * @property {(path: string) => string} readlink
 * @property {(bytes: Uint8Array) => void} randomize
 * @property {(path: string, mode: number) => void} chmod
 * @property {(descriptor: number, mode: number) => void} fchmod
 * @property {(from: string, to: string) => void} rename
 * @property {(path: string) => void} unlink
 * @property {(path: string, mode: number) => void} mkdir
 * @property {(path: string) => void} rmdir
 * @property {() => number} umask
 * @property {() => boolean} hasInput
 * @property {(path: string) => void} markTemporary
 * @property {() => number} openScratch
 * @property {(descriptor: number) => number} columns
 * @property {(milliseconds: number) => void} sleep
 * @property {(words: string[], streams: number[]) => number} run
 *
 * @typedef {Record<string, (...args: any[]) => number | void>} Calls
 */

// In the order of WASI's numbers for them.
const ERROR_CODES = `SUCCESS 2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN ALREADY BADF BADMSG BUSY CANCELED
  CHILD CONNABORTED CONNREFUSED CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG HOSTUNREACH IDRM ILSEQ
  INPROGRESS INTR INVAL IO ISCONN ISDIR LOOP MFILE MLINK MSGSIZE MULTIHOP NAMETOOLONG NETDOWN NETRESET NETUNREACH
  NFILE NOBUFS NODEV NOENT NOEXEC NOLCK NOLINK NOMEM NOMSG NOPROTOOPT NOSPC NOSYS NOTCONN NOTDIR NOTEMPTY
  NOTRECOVERABLE NOTSOCK NOTSUP NOTTY NXIO OVERFLOW OWNERDEAD PERM PIPE PROTO PROTONOSUPPORT PROTOTYPE RANGE ROFS
  SPIPE SRCH STALE TIMEDOUT TXTBSY XDEV`
  .split(/\s+/)
  .map((name) => `E${name}`);

/** @param {string} code */
const systemError = (code) => Object.assign(new Error(code), { code });

/** @param {string} code */
const errorNumber = (code) => ERROR_CODES.indexOf(ERROR_CODES.includes(code) ? code : 'EIO');

// Thrown through the module when it ends the program, as it does when memory runs out.
class WasmExit extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`heapflame ended with status ${status}`);
    this.status = status;
  }
}

// The module's memory. An address arrives signed, and the memory moves when it grows, so no view of it is kept.
class WasmMemory {
  /** @type {Record<string, any>} */
  exports = {};

  get view() {
    return new DataView(this.exports.memory.buffer);
  }

  /**
   * @param {number} address
   * @param {number} [length]
   */
  bytes(address, length) {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, length);
  }

  /** @param {number} address */
  word(address) {
    return this.view.getUint32(address >>> 0, true);
  }

  /**
   * @param {number} address
   * @param {number} value
   */
  setWord(address, value) {
    this.view.setUint32(address >>> 0, value, true);
  }

  /**
   * @param {number} address
   * @param {(number | bigint)[]} values
   */
  setLongs(address, values) {
    values.forEach((value, i) => this.view.setBigUint64((address >>> 0) + 8 * i, BigInt(value), true));
  }

  /**
   * @param {number} address
   * @param {number} [length] by default, as far as a NUL
   */
  string(address, length = this.bytes(address).indexOf(0)) {
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(this.bytes(address, length));
  }

  /** @param {number} address of a list that ends in NULL */
  strings(address) {
    const strings = [];
    for (; this.word(address); address += 4) strings.push(this.string(this.word(address)));
    return strings;
  }

  /** @param {number} length */
  allocate(length) {
    const address = this.exports.calloc(length, 1) >>> 0;
    if (!address) throw systemError('ENOMEM');
    return address;
  }

  /** @param {string} text to copy in. The copy needs exports.free() */
  newString(text) {
    const bytes = new TextEncoder().encode(text);
    const address = this.allocate(bytes.length + 1);
    this.bytes(address).set(bytes);
    return address;
  }
}

/**
 * Node has no lseek(), so the position in each regular file that the module opened is kept here.
 * @typedef {Map<number, number>} Positions
 */

/**
 * @param {System} system
 * @param {WasmMemory} memory
 * @param {Positions} positions
 * @returns {Calls}
 */
function wasiCalls(system, memory, positions) {
  /**
   * Moves the first of the buffers that is not empty. The caller comes back for the rest.
   * @param {'read' | 'write'} way
   * @param {number} descriptor
   * @param {number} buffers
   * @param {number} count
   * @param {bigint | null} offset
   * @param {number} done
   */
  function transfer(way, descriptor, buffers, count, offset, done) {
    for (; count > 1 && !memory.word(buffers + 4); count--) buffers += 8;
    const bytes = memory.bytes(memory.word(buffers), Math.min(memory.word(buffers + 4), 2 ** 30));
    const position = offset === null ? (positions.get(descriptor) ?? null) : Number(offset);
    const moved = bytes.length && system[way](descriptor, bytes, position);
    if (offset === null && position !== null) positions.set(descriptor, position + moved);
    memory.setWord(done, moved);
  }

  /** @type {(descriptor: number, offset: bigint, whence: number, out: number) => void} */
  function seek(descriptor, offset, whence, out) {
    const current = positions.get(descriptor);
    if (current === undefined) throw systemError('ESPIPE');
    const position = [0, current, Number(system.fstat(descriptor).size)][whence] + Number(offset);
    if (position < 0) throw systemError('EINVAL');
    positions.set(descriptor, position);
    memory.setLongs(out, [position]);
  }

  const variables = Object.entries(system.environment).map(([name, value]) => new TextEncoder().encode(`${name}=${value}\0`));
  return {
    fd_read: (descriptor, buffers, count, done) => transfer('read', descriptor, buffers, count, null, done),
    fd_write: (descriptor, buffers, count, done) => transfer('write', descriptor, buffers, count, null, done),
    fd_pread: (descriptor, buffers, count, offset, done) => transfer('read', descriptor, buffers, count, offset, done),
    fd_pwrite: (descriptor, buffers, count, offset, done) => transfer('write', descriptor, buffers, count, offset, done),
    fd_seek: seek,
    fd_tell: (descriptor, out) => seek(descriptor, 0n, 1, out),
    fd_close(descriptor) {
      if (descriptor < 0) throw systemError('EBADF');
      positions.delete(descriptor);
      system.close(descriptor);
    },
    environ_sizes_get(count, size) {
      memory.setWord(count, variables.length);
      memory.setWord(size, variables.reduce((sum, variable) => sum + variable.length, 0));
    },
    environ_get(list, address) {
      for (const [i, variable] of variables.entries()) {
        memory.setWord(list + 4 * i, address);
        memory.bytes(address).set(variable);
        address += variable.length;
      }
    },
    clock_time_get: (clock, _, out) => memory.setLongs(out, [Math.round((clock ? performance.now() : Date.now()) * 1e6)]),
    random_get: (address, length) => system.randomize(memory.bytes(address, length)),
    proc_exit(status) {
      throw new WasmExit(status);
    },
  };
}

/**
 * @param {System} system
 * @param {WasmMemory} memory
 * @param {Positions} positions
 * @returns {Calls}
 */
function hostCalls(system, memory, positions) {
  const text = (/** @type {number} */ address) => memory.string(address);
  /** @type {(out: number, status: Status) => void} */
  const giveStatus = (out, { mode, size, dev, ino, mtimeNs }) => memory.setLongs(out, [mode, size, dev, ino, mtimeNs]);
  /** @param {number} descriptor */
  function opened(descriptor) {
    if ((system.fstat(descriptor).mode & 0o170000n) === 0o100000n) positions.set(descriptor, 0);
    return descriptor;
  }
  return {
    open(path, bits, mode) {
      const has = (/** @type {number} */ bit) => (bits >> bit) % 2 === 1; // of wasi-libc's <fcntl.h>
      const flags = { read: has(26), write: has(28), create: has(12), exclusive: has(14), truncate: has(15), append: has(0) };
      return opened(system.open(text(path), flags, mode));
    },
    open_scratch: () => opened(system.openScratch()),
    stat: (path, followsLink, out) => giveStatus(out, system.stat(text(path), Boolean(followsLink))),
    fstat: (descriptor, out) => giveStatus(out, system.fstat(descriptor)),
    chmod: (path, mode) => system.chmod(text(path), mode),
    fchmod: (descriptor, mode) => system.fchmod(descriptor, mode),
    rename: (from, to) => system.rename(text(from), text(to)),
    unlink: (path) => system.unlink(text(path)),
    mkdir: (path, mode) => system.mkdir(text(path), mode),
    rmdir: (path) => system.rmdir(text(path)),
    realpath: (path, out) => memory.setWord(out, memory.newString(system.realpath(text(path)))),
    readlink: (path, out) => memory.setWord(out, memory.newString(system.readlink(text(path)))),
    list: (path, out) => memory.setWord(out, memory.newString([...system.list(text(path)), ''].join('/'))),
    umask: () => system.umask(),
    has_input: () => Number(system.hasInput()),
    mark_temporary: (path) => system.markTemporary(text(path)),
    columns: (descriptor) => system.columns(descriptor),
    sleep: (milliseconds) => system.sleep(milliseconds),
    run(words, ...streams) {
      for (const descriptor of streams) positions.set(descriptor, 0);
      return system.run(memory.strings(words), streams);
    },
  };
}

/**
 * @param {Calls[string] | undefined} call
 * @param {1 | -1} sign of an error's number: WASI's are positive
 */
function returningErrors(call, sign) {
  return (/** @type {unknown[]} */ ...args) => {
    try {
      return call ? (call(...args) ?? 0) : sign * errorNumber('ENOSYS');
    } catch (error) {
      const { code } = /** @type {{ code?: unknown }} */ (error);
      if (typeof code !== 'string') throw error;
      return sign * errorNumber(code);
    }
  };
}

/**
 * Starts an instance. `main` runs a command line, once, and returns its exit status.
 * @param {WebAssembly.Module} compiled
 * @param {Partial<System>} given
 * @param {(memory: WasmMemory) => Calls} [moreCalls] what else the module imports with HF_IMPORT
 */
function startWasm(compiled, given, moreCalls = () => ({})) {
  const unsupported = () => {
    throw systemError('ENOSYS');
  };
  const system = /** @type {System} */ (
    new Proxy({ environment: {}, ...given }, { get: (calls, name) => Reflect.get(calls, name) ?? unsupported })
  );
  const memory = new WasmMemory();
  const positions = new Map();
  const wasi = wasiCalls(system, memory, positions);
  const host = { ...hostCalls(system, memory, positions), ...moreCalls(memory) };

  /** @type {WebAssembly.Imports} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(compiled))
    (imports[from] ??= {})[name] = from === 'host' ? returningErrors(host[name], -1) : returningErrors(wasi[name], 1);
  memory.exports = new WebAssembly.Instance(compiled, imports).exports;
  const { exports } = memory;
  exports._initialize();

  /**
   * @param {string[]} args
   * @returns {number}
   */
  function main(args) {
    const words = ['heapflame', ...args].map((word) => memory.newString(word));
    const list = memory.allocate(4 * (words.length + 1));
    words.forEach((word, i) => memory.setWord(list + 4 * i, word));
    try {
      return exports.__main_argc_argv(words.length, list);
    } catch (error) {
      if (error instanceof WasmExit) return error.status;
      throw error;
    }
  }
  return { exports, memory, main };
}

if (typeof module === 'object') module.exports = { startWasm, systemError, errorNumber, WasmExit, WasmMemory };
