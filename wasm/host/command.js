// Runs the module as a command. It blocks, so it has a thread of its own (worker.js). This one stays free to take
// signals, and to do for it what Node can only do with an event loop.
'use strict';
const { existsSync, rmSync, statSync } = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');
const { isatty } = require('node:tty');
const { MessageChannel, Worker } = require('node:worker_threads');
const { STOPPING_SIGNALS, dieOf, watchGroup } = require('../../npm/signals');

const NEWEST_TESTED_NODE = 26;
const LARGE_FILE_BYTES = 300e6;

/** @type {string[]} */
const temporaryFiles = [];

/** @type {ReturnType<typeof watchGroup> | undefined} set while the module catches interrupts */
let reachedGroup;
let interrupts = Promise.resolve({ count: 0, number: 0, reachedGroup: false });

function removeTemporaryFiles() {
  for (const path of temporaryFiles) rmSync(path, { force: true });
}

/** @param {NodeJS.Signals} signal */
function onSignal(signal) {
  if (!reachedGroup || signal === 'SIGQUIT') {
    removeTemporaryFiles();
    return dieOf(signal);
  }
  interrupts = Promise.all([interrupts, reachedGroup(signal)]).then(([{ count }, reachedGroup]) => {
    return { count: count + 1, number: constants.signals[signal], reachedGroup };
  });
}

/** @param {number} descriptor */
const terminalOf = (descriptor) => (descriptor === 1 ? process.stdout : process.stderr);

const services = {
  ...require('./input'),
  markTemporary: (/** @type {string} */ path) => void temporaryFiles.push(path),
  columns: (/** @type {number} */ descriptor) => terminalOf(descriptor).columns ?? 0,
  /** @type {(descriptor: number, bytes: Uint8Array) => Promise<unknown>} */
  writeToTerminal: (descriptor, bytes) => new Promise((written) => terminalOf(descriptor).write(bytes, written)),
  catchInterrupts: (/** @type {boolean} */ areCaught) => void (reachedGroup = areCaught ? watchGroup() : undefined),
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

/** @param {string} word */
const isLargeFile = (word) => existsSync(word) && statSync(word).size >= LARGE_FILE_BYTES;

// V8 optimizes a function only for its next call, but ours are called once, and loop over a whole heap. Optimizing each as
// it is first called costs up to a second, which only a large file wins back. V8 does not work out what a flag implies once
// it has started, and crashes if its flags disagree. So the implied flags are set too, and a Node that is newer than the
// tested ones keeps its defaults.
function optimizeAtFirstCall() {
  const major = parseInt(process.versions.node);
  if (major > NEWEST_TESTED_NODE) return;
  const implied = major >= 25 ? '--no-wasm-dynamic-tiering --no-wasm-deopt' : '--no-wasm-dynamic-tiering';
  require('node:v8').setFlagsFromString(`--wasm-lazy-compilation --no-liftoff ${implied}`);
}

/**
 * Ends the process as the command does.
 * @param {string} modulePath
 * @param {string[]} args
 */
function runWasm(modulePath, args) {
  if (args.some(isLargeFile)) optimizeAtFirstCall();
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
