// Tells when a test runner is about to start another test file in this thread. No test is running then, so a pause cannot
// make one time out, and all that the earlier files have left is there to be seen.
'use strict';
const { Readable } = require('node:stream');
const threads = require('node:worker_threads');
const vm = require('node:vm');

/** Jest's function that runs a file, and the one that makes a file's context in Vitest's vm pools. */
const ENVIRONMENT_MAKERS = ['runTestInternal', 'setupVM'];
/** Enough to get from `createContext` through jsdom and a custom environment. */
const MOST_FRAMES = 16;

/**
 * Calls `before` with the arguments of each call of the method, which keeps its name and its behaviour.
 * @param {any} owner @param {string} name @param {(self: any, args: any[]) => void} before
 */
function observe(owner, name, before) {
  owner[name] = new Proxy(owner[name], {
    apply(method, self, args) {
      before(self, args);
      return Reflect.apply(method, self, args);
    },
  });
}

/** The names of the functions that are running, without those that only wait for them. @returns {(string | null)[]} */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Reflect.set(Error, 'stackTraceLimit', MOST_FRAMES);
    Reflect.set(Error, 'prepareStackTrace', (/** @type {Error} */ _, /** @type {NodeJS.CallSite[]} */ calls) =>
      calls.filter((call) => !call.isAsync()).map((call) => call.getFunctionName()));
    const { stack } = new Error();
    return Array.isArray(stack) ? stack : [];
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/** A test may make contexts too, and an environment may make several. @param {() => void} onFile */
function watchContexts(onFile) {
  let isSameFile = false;
  observe(vm, 'createContext', () => {
    if (isSameFile || !(process.env.JEST_WORKER_ID || process.env.VITEST)) return;
    if (!callers().some((name) => ENVIRONMENT_MAKERS.includes(name ?? ''))) return;
    isSameFile = true;
    Promise.resolve().then(() => (isSameFile = false));
    onFile();
  });
}

/** Vitest's other pools note the file in a global, and tell their parent before they load it. @param {(file: unknown) => void} seeFile */
function watchVitest(seeFile) {
  const look = () => seeFile(/** @type {any} */ (globalThis).__vitest_worker__?.filepath);
  observe(threads.MessagePort.prototype, 'postMessage', look);
  if (process.send) observe(process, 'send', look);
}

/** Node's runner announces each test on a stream, to which its first event leads. @param {(file: unknown) => void} seeFile */
function watchNodeTests(seeFile) {
  observe(Readable.prototype, 'emit', (stream, [event]) => {
    if (event !== 'test:enqueue') return;
    Reflect.deleteProperty(Readable.prototype, 'emit');
    stream.on('test:dequeue', (/** @type {{ nesting: number, file?: string }} */ test) => test.nesting === 0 && seeFile(test.file));
  });
}

/** @param {() => void} onFile Is called before each file, the first included. It may block. */
function watchTestFiles(onFile) {
  /** @type {unknown} */
  let current;
  /** @param {unknown} file */
  function seeFile(file) {
    if (!file || file === current) return;
    current = file;
    onFile();
  }
  watchContexts(onFile);
  if (process.env.VITEST) watchVitest(seeFile);
  if (process.env.NODE_TEST_CONTEXT || process.execArgv.includes('--test')) watchNodeTests(seeFile);
}

module.exports = { watchTestFiles };
