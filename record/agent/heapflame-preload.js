// Opens a way to heapflame in each Node process of a program that heapflame starts. It comes in NODE_OPTIONS, and does
// only what cannot be done from outside: it starts V8's recording before the program's first line, and holds a thread at
// its end until that recording is saved. The program must not notice.
'use strict';
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const threads = require('node:worker_threads');

/**
 * @typedef {object} Plan What scripts.c writes beside this file.
 * @property {string | null} method The inspector's, to start the recording of a thread.
 * @property {object} params
 * @property {boolean} isSeries
 * @property {boolean} followsTests
 * @property {boolean} waitsAtStart
 * @property {boolean} savesAtEnd
 * @property {string} control The address of heapflame's socket.
 * @property {string} options What heapflame added to NODE_OPTIONS.
 */

const NAME = 'heapflame-preload';
const KEEP_SCRIPT = '__heapflameKeepScript';
const PACKAGE_MANAGER = /^(npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/;

/** There is none for a daemon that starts after the recording, or for another user. @returns {Plan | undefined} */
function readPlan() {
  try {
    return JSON.parse(readFileSync(join(__dirname, 'plan.json'), 'utf8'));
  } catch {
    return undefined;
  }
}

/** The flags that Node got, on the command line or in NODE_OPTIONS. */
const flags = () => [...process.execArgv, process.env.NODE_OPTIONS].join(' ');

/** These only start the program. Node's test runner and file watcher also lack an inspector. */
function isLauncher() {
  const runsChildren = process.execArgv.some((flag) => /^--(test|watch|watch-path)(=|$)/.test(flag));
  const runsTestsItself = /test-isolation[= ]none/.test(flags());
  return (runsChildren && !runsTestsItself) || PACKAGE_MANAGER.test(basename(process.argv[1] ?? ''));
}

/**
 * V8 frees a CommonJS script with its last function, and then has no file or line for what it allocated. A stack trace
 * holds the script, and unlike a closure, none of its variables.
 */
function keepScripts() {
  const { captureStackTrace } = Error;
  /** @type {object[]} */
  const traces = [];
  function keep() {
    const limit = Error.stackTraceLimit;
    traces.push({});
    Reflect.set(Error, 'stackTraceLimit', 1);
    captureStackTrace(traces[traces.length - 1], keep);
    Reflect.set(Error, 'stackTraceLimit', limit);
  }
  Object.defineProperty(globalThis, KEEP_SCRIPT, { value: keep });
  /** @type {any} */
  const modules = require('node:module').prototype;
  const compile = modules._compile;
  /** @this {object} @param {string} source @param {unknown[]} more */
  modules._compile = function runProgram(source, ...more) {
    return compile.call(this, `${source}\n;typeof ${KEEP_SCRIPT} === 'function' && ${KEEP_SCRIPT}();`, ...more);
  };
}

/** @param {Plan} plan */
function recordThisThread(plan) {
  const { ask, report, startWatcher, tell } = require('./heapflame-channel.js');
  const { writeHeapSnapshot } = require('node:v8'); // now, or it would look like growth
  const lengths = plan.isSeries ? require(`${__dirname}/heapflame-lengths.js`) : undefined;
  const session = new (require('node:inspector').Session)();
  const samples = plan.method === 'HeapProfiler.startSampling';
  const start = () => void (plan.method && session.post(plan.method, plan.params));
  let hasLeft = false;

  /** Node writes the file itself, which is faster than sending it. @param {string} path */
  function snapshot(path) {
    session.post('Runtime.discardConsoleEntries'); // an inspector holds on to all that the program logs
    let isWritten = false;
    try {
      isWritten = Boolean(writeHeapSnapshot(path));
      lengths?.addLengthsNow(session, path);
    } catch {
      // If Node may not write there, heapflame has the snapshot sent.
    }
    return isWritten;
  }

  /** @param {number} [status] */
  function leave(status) {
    if (hasLeft) return;
    hasLeft = true;
    ask({ task: 'leave', threadId: threads.threadId, status });
    session.disconnect();
  }

  session.connect();
  threads.setEnvironmentData(NAME, true);
  Object.defineProperty(process, Symbol.for(NAME), { value: { snapshot } });
  if (threads.isMainThread) {
    const signalState = require('./heapflame-signals.js').catchFatalSignals();
    startWatcher({ plan, signalState, description: require(`${__dirname}/heapflame-probes.js`).describe() }, snapshot);
  }
  process.on('exit', leave);
  process.on('worker', (worker) => {
    const { threadId } = worker;
    worker.on(require('node:events').errorMonitor, (error) => {
      if (error?.code === 'ERR_WORKER_OUT_OF_MEMORY') tell({ task: 'emit', event: 'workerOutOfMemory', threadId });
    });
  });
  if (plan.followsTests) require('./heapflame-suites.js').watchTestFiles(() => ask({ task: 'testFile', threadId: threads.threadId }));
  if (plan.savesAtEnd) {
    const { terminate } = threads.Worker.prototype;
    threads.Worker.prototype.terminate = function () {
      if (this.threadId > 0) ask({ task: 'leave', threadId: this.threadId }); // it will run no exit handler
      return terminate.call(this);
    };
  }
  if (plan.method && !samples) require('./heapflame-timeline.js').prepare(() => hasLeft || start(), leave);
  if (samples) keepScripts();
  if (Reflect.get(plan.params, 'includeObjectsCollectedByMajorGC'))
    require('./heapflame-collections.js').takeCollections(require('node:v8'));
  if (samples && /(^| )--heap[-_]prof( |$)/.test(flags()))
    report("--heap-prof conflicts with --interval and --include-freed: V8 has one sampler, and Node's settings hold");
  else start();
}

/** @param {Plan} plan */
function enter(plan) {
  const family = require('./heapflame-family.js');
  family.passOn(plan.options);
  // Node's own threads, such as the one for module hooks, have no port to their parent.
  if (!threads.isMainThread) return threads.getEnvironmentData(NAME) && threads.parentPort && recordThisThread(plan);
  if (isLauncher()) return family.standAside();
  family.restoreDisplacedOptions();
  recordThisThread(plan);
}

const isPlainNode = !process.permission && !['bun', 'deno', 'electron'].some((runtime) => runtime in process.versions);
const plan = isPlainNode && !(Symbol.for(NAME) in process) && readPlan();
try {
  if (plan) enter(plan);
} catch {
  // A failure must never reach the program. heapflame notices a process that it does not hear from.
}
