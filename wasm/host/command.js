// Runs the module as a command. It blocks, so it has a thread of its own (worker.js). This one stays free to take
// signals, and to do for it what Node can only do with an event loop.
'use strict';
const { rmSync } = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');
const { isatty } = require('node:tty');
const { MessageChannel, Worker } = require('node:worker_threads');

const STOPPING_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']);

/** @type {string[]} */
const temporaryFiles = [];
const interrupts = { areCaught: false, count: 0, number: 0 };

function removeTemporaryFiles() {
  for (const path of temporaryFiles) rmSync(path, { force: true });
}

/** @param {(typeof STOPPING_SIGNALS)[number]} signal */
function onSignal(signal) {
  if (interrupts.areCaught && signal !== 'SIGQUIT') {
    Object.assign(interrupts, { count: interrupts.count + 1, number: constants.signals[signal] });
    return;
  }
  removeTemporaryFiles();
  // Dying of the same signal is how a shell knows to stop its loop.
  process.removeAllListeners(signal).kill(process.pid, process.platform === 'win32' ? 'SIGTERM' : signal);
}

/** @param {number} descriptor */
const terminalOf = (descriptor) => (descriptor === 1 ? process.stdout : process.stderr);

const services = {
  markTemporary: (/** @type {string} */ path) => void temporaryFiles.push(path),
  columns: (/** @type {number} */ descriptor) => terminalOf(descriptor).columns ?? 0,
  /** @type {(descriptor: number, bytes: Uint8Array) => Promise<unknown>} */
  writeToTerminal: (descriptor, bytes) => new Promise((written) => terminalOf(descriptor).write(bytes, written)),
  catchInterrupts: (/** @type {boolean} */ areCaught) => void Object.assign(interrupts, { areCaught }, areCaught && { count: 0 }),
  interrupts: () => interrupts,
};

/**
 * @param {string} name
 * @returns {(...args: unknown[]) => unknown}
 */
const serviceNamed = (name) =>
  Reflect.get(services, name) ?? Reflect.get(require('./sockets'), name) ?? Reflect.get(require('./processes'), name);

/**
 * @param {import('node:worker_threads').MessagePort} port
 * @param {Int32Array} answered
 */
function serve(port, answered) {
  port.on('message', async ({ name, args }) => {
    try {
      port.postMessage({ value: await serviceNamed(name)(...args) });
    } catch (error) {
      port.postMessage({ code: /** @type {NodeJS.ErrnoException} */ (error).code ?? 'EIO' });
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
}

/**
 * Ends the process as the command does.
 * @param {string} modulePath
 * @param {string[]} args
 */
function runWasm(modulePath, args) {
  // V8 optimizes a function only for its next call, but ours are called once, and loop over a whole heap. So each is
  // optimized as it is first called, which takes a third off the time for a large snapshot.
  require('node:v8').setFlagsFromString('--no-liftoff --wasm-lazy-compilation');
  for (const signal of STOPPING_SIGNALS) process.on(signal, onSignal);
  const { port1, port2: port } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  serve(port1, answered);

  const umask = process.umask(0);
  process.umask(umask);
  const terminals = [0, 1, 2].filter(isatty);
  const worker = new Worker(join(__dirname, 'worker.js'), {
    workerData: { modulePath, args, port, answered, umask, terminals, environment: { ...process.env } },
    transferList: [port],
    env: { ...process.env, NODE_OPTIONS: '' },
    execArgv: [],
    trackUnmanagedFds: false,
    // Otherwise Node would open our standard streams as its own, which stops them from blocking.
    stdout: true,
    stderr: true,
  });
  worker.on('error', (error) => {
    removeTemporaryFiles();
    console.error(`heapflame: the WebAssembly engine failed: ${error.stack}`);
    process.exit(2);
  });
  worker.on('exit', (status) => process.exit(status));
}

module.exports = { runWasm };
