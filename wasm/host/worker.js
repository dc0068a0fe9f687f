// The thread in which the command runs. It asks command.js for what it cannot do itself, and waits.
'use strict';
const { readFileSync } = require('node:fs');
const { receiveMessageOnPort, workerData } = require('node:worker_threads');
const { expandWildcards, files, isWindows } = require('./files');
const { recordingCalls } = require('./recording');
const { startWasm, systemError } = require('./runtime');

const { modulePath, args, port, answered, umask, terminals, environment } = workerData;

/**
 * @param {string} name
 * @param {unknown[]} args
 */
function ask(name, ...args) {
  Atomics.store(answered, 0, 0);
  port.postMessage({ name, args });
  Atomics.wait(answered, 0, 0);
  const { value, code } = receiveMessageOnPort(port)?.message ?? {};
  if (code) throw systemError(code);
  return value;
}

/** @type {Uint8Array | undefined} what is left of the last input that the main thread read, once it does the reading */
let input;

/** @type {import('./runtime').System} */
const system = {
  ...files,
  environment,
  umask: () => umask,
  markTemporary: (path) => ask('markTemporary', path),
  sleep: (milliseconds) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds),
  hasInput: () => (input ??= new Uint8Array()).length > 0 || ask('hasInput'),
  read(descriptor, bytes, position) {
    if (descriptor !== 0 || !input) return files.read(descriptor, bytes, position);
    /** @type {Uint8Array} */
    const waiting = input.length ? input : ask('takeInput');
    bytes.set(waiting.subarray(0, bytes.length));
    input = waiting.subarray(bytes.length);
    return waiting.length - input.length;
  },
  columns(descriptor) {
    if (!terminals.includes(descriptor)) throw systemError('ENOTTY');
    return descriptor && ask('columns', descriptor);
  },
  write(descriptor, bytes, position) {
    // A Windows console would show bytes in its own code page, and colours as they are spelt.
    if (!isWindows || !terminals.includes(descriptor)) return files.write(descriptor, bytes, position);
    ask('writeToTerminal', descriptor, bytes.slice());
    return bytes.length;
  },
};

const compiled = new WebAssembly.Module(readFileSync(modulePath));
process.exit(startWasm(compiled, system, (memory) => recordingCalls(memory, ask)).main(isWindows ? expandWildcards(args) : args));
