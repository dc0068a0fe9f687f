// Records the thread that loads it. heapflame puts it in NODE_OPTIONS, so that is every
// thread of every Node process of the program. The program must not notice.
'use strict';
const { closeSync, existsSync, openSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { constants } = require('node:os');
const { basename, join } = require('node:path');
const threads = require('node:worker_threads');

/**
 * @typedef {object} Plan What scripts.c writes beside this file.
 * @property {'profile' | 'timeline' | 'series' | 'diagnosis'} mode
 * @property {boolean} stacks
 * @property {object} sampling
 * @property {number} timeoutMs The longest wait for a thread that is blocked.
 * @property {string} folder Where recordings are staged.
 * @property {string} control The address of heapflame's socket.
 * @property {string} options What heapflame added to NODE_OPTIONS.
 */
/** @typedef {import('node:inspector').HeapProfiler.SamplingHeapProfile} Profile */
/** @typedef {import('node:inspector').HeapProfiler.SamplingHeapProfileNode} ProfileNode */
/**
 * @typedef {{ task: 'finish' | 'childless' } | { task: 'join' | 'finishWorker', threadId: number }
 *   | { task: 'die', signal: string } | { task: 'report', problem: string }} Request
 */

const NAME = 'heapflame-preload';
const KEEP_SCRIPT = '__heapflameKeepScript';
const CAUGHT_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const FATAL_SIGNALS = [...CAUGHT_SIGNALS, 'SIGQUIT', 'SIGABRT', 'SIGKILL', 'SIGUSR2'];
const PACKAGE_MANAGER = /^(npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/;
const WATCHER_PATIENCE_MS = 10_000;
const IDLE_CHECK_MS = 50;
const IDLE_CHECKS = 5;

// The steps of a request between threads, in the cell that comes with it.
const ASKED = 0;
const HEARD = 1;
const DONE = 2;

/** @type {Plan} */
let plan;

/** A daemon may start after the recording, when the plan is gone. */
function readPlan() {
  try {
    return (plan = JSON.parse(readFileSync(join(__dirname, 'plan.json'), 'utf8')));
  } catch {
    return undefined;
  }
}

/** @param {number} length */
const sharedCells = (length) => new Int32Array(new SharedArrayBuffer(4 * length));

// Files

/**
 * Makes a file appear whole, under the name that staging.h describes.
 * @param {number} threadId
 * @param {number} number
 * @param {string} kind
 * @param {(path: string) => void} write
 */
function stage(threadId, number, kind, write) {
  const path = join(plan.folder, `${process.pid}.${threadId}.${number}.${kind}`);
  closeSync(openSync(`${path}.part`, 'w', 0o600));
  write(`${path}.part`);
  renameSync(`${path}.part`, path);
}

/**
 * A failure is for heapflame to explain, and never reaches the program.
 * @param {unknown} problem
 */
function reportProblem(problem) {
  try {
    stage(threads.threadId, 0, 'problem', (path) => writeFileSync(path, String(problem)));
  } catch (error) {
    const isRefused = /** @type {NodeJS.ErrnoException} */ (error).code === 'EACCES';
    const cause = isRefused ? `the program now runs as user ${process.geteuid?.()}, who may not write here; use --pid` : String(problem);
    tell({ task: 'report', problem: cause });
  }
}

/** @param {() => void} work */
function guarded(work) {
  try {
    work();
  } catch (error) {
    reportProblem(error);
  }
}

/**
 * Removes what this file allocated, itself or through Node, and the frames that then hold nothing.
 * @param {Profile} profile
 */
function removeOwnFrames(profile) {
  /** @param {ProfileNode} node @returns {ProfileNode[]} */
  const replacement = (node) => {
    if (!node.callFrame.url.endsWith(`${NAME}.js`)) return [node];
    return [deliverSignal.name, compileAndKeep.name].includes(node.callFrame.functionName) ? node.children : [];
  };
  const nodes = [profile.head];
  for (const node of nodes) {
    node.children = node.children.flatMap(replacement);
    for (const child of node.children) nodes.push(child);
  }
  for (const node of nodes.reverse())
    node.children = node.children.filter((child) => child.selfSize > 0 || child.children.length > 0);

  const kept = new Set(nodes.map((node) => Reflect.get(node, 'id')));
  /** @type {{ nodeId: number }[]} */
  const samples = Reflect.get(profile, 'samples');
  return { head: profile.head, samples: samples.filter((sample) => kept.has(sample.nodeId)) };
}

/** @param {number} threadId @param {'heapprofile' | 'checkpoint'} kind @param {Profile} profile */
function stageProfile(threadId, kind, profile) {
  stage(threadId, 0, kind, (path) => writeFileSync(path, JSON.stringify(removeOwnFrames(profile))));
}

// This thread's recording

/** @type {import('node:inspector').Session} */
let session;
let hasSnapshot = false;
let finished = false;

/** The flags that Node got, on the command line or in NODE_OPTIONS. */
const flags = () => [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
const nodeSamples = () => /(^| )--heap[-_]prof( |$)/.test(flags());

/**
 * A session in the same thread answers before `post` returns.
 * @param {string} method
 * @param {object} [params]
 * @returns {any}
 */
function call(method, params) {
  let failure, answer;
  session.post(method, params, (error, result) => ([failure, answer] = [error, result]));
  if (failure) throw failure;
  return answer;
}

/** @type {any} */
const modules = require('node:module').prototype;
const compile = modules._compile;

/** @this {object} @param {string} source @param {unknown[]} more */
function compileAndKeep(source, ...more) {
  return compile.call(this, `${source}\n;typeof ${KEEP_SCRIPT} === 'function' && ${KEEP_SCRIPT}();`, ...more);
}

/**
 * V8 frees a CommonJS script with its last function, and then has no file or line for what it
 * allocated. A stack trace holds the script, and unlike a closure, none of its variables.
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
  modules._compile = compileAndKeep;
}

function startSampling() {
  keepScripts();
  if (!nodeSamples()) call('HeapProfiler.startSampling', plan.sampling);
  else reportProblem("--heap-prof conflicts with --interval and --include-freed: V8 has one sampler, and Node's settings hold");
}

const trackAllocations = () => call('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });

/** V8 stops tracking, and forgets every stack, when any session ends. */
function trackAgainAfterOtherSessions() {
  const { prototype } = require('node:inspector').Session;
  const { disconnect } = prototype;
  prototype.disconnect = function () {
    disconnect.call(this);
    if (finished) return;
    reportProblem('the program closed an inspector session of its own, so V8 forgot the stacks of all that was allocated before');
    guarded(trackAllocations);
  };
}

function startTracking() {
  require('node:v8').setFlagsFromString('--no-compact'); // an object that moves loses its stack
  finishWhenOutOfWork();
  trackAgainAfterOtherSessions();
  trackAllocations();
}

function startRecording() {
  session = new (require('node:inspector').Session)();
  session.connect();
  if (plan.mode === 'profile') return startSampling();
  require('node:v8'); // now, or it would look like growth
  if (plan.stacks) startTracking();
}

/** @param {number} number */
function takeSnapshot(number) {
  // While it has a session, the inspector holds on to all that the program logs.
  call('Runtime.discardConsoleEntries');
  const kind = plan.mode === 'timeline' ? 'heaptimeline' : 'heapsnapshot';
  stage(threads.threadId, number, kind, (path) => require('node:v8').writeHeapSnapshot(path));
  hasSnapshot = true;
}

function finishRecording() {
  if (finished) return;
  finished = true;
  guarded(() => {
    if (plan.mode === 'profile') {
      const { profile } = call(nodeSamples() ? 'HeapProfiler.getSamplingProfile' : 'HeapProfiler.stopSampling');
      stageProfile(threads.threadId, 'heapprofile', profile);
    } else if (!hasSnapshot && plan.mode !== 'diagnosis') {
      takeSnapshot(1);
    }
  });
  guarded(() => {
    session.disconnect();
    // The program may start processes after heapflame has removed this file.
    process.env.NODE_OPTIONS &&= process.env.NODE_OPTIONS.split(plan.options).join('');
  });
  if (threads.isMainThread && !mayHaveChildren()) tell({ task: 'childless' });
}

let hasWorkers = false;
const mayHaveChildren = () => hasWorkers || Reflect.get(process, 'moduleLoadList').includes('NativeModule child_process');

/**
 * Node lists a socket even when nothing is awaited from it, as with standard output.
 * @param {any} owner
 */
function isDormant(owner) {
  if (owner instanceof require('node:net').Socket) return !Reflect.get(owner, '_handle')?.reading;
  try {
    owner.address?.();
    return false;
  } catch {
    return true; // a datagram socket that is not bound
  }
}

/** @param {import('node:worker_threads').Worker} worker */
function isAwaited(worker) {
  const handle = Object.getOwnPropertySymbols(worker).find((key) => key.description === 'kHandle');
  return handle && Reflect.get(worker, handle)?.hasRef();
}

/** Tracking runs on a timer that would keep a finished program alive, and that cannot be unref'd. */
function finishWhenOutOfWork() {
  const node = /** @type {any} */ (process);
  require('node:net');
  const workers = new Set();
  process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
  let idleChecks = 0;
  const timer = setInterval(() => {
    const hasWork = node.getActiveResourcesInfo().length > node._getActiveHandles().filter(isDormant).length;
    idleChecks = hasWork || [...workers].some(isAwaited) ? 0 : idleChecks + 1;
    if (idleChecks < IDLE_CHECKS) return;
    clearInterval(timer);
    finishRecording();
    setTimeout(reportProblem, 1000, 'the timeline ends early, during a long wait for native code').unref();
  }, IDLE_CHECK_MS).unref();
}

// The watcher, a thread that can interrupt the others: see heapflame-watcher.js

/** For each caught signal, whether the program listens for it; then how many signals arrived. */
const signalState = sharedCells(CAUGHT_SIGNALS.length + 1);

/**
 * Between two tasks of the event loop, the least is in flight. The watcher interrupts the thread
 * instead if it does not get here soon.
 * @param {{ number: number, step: Int32Array }} message
 */
function takeSnapshotBetweenTasks({ number, step }) {
  if (Atomics.compareExchange(step, 0, ASKED, HEARD) !== ASKED) return;
  remote.snapshot(number);
  Atomics.store(step, 0, DONE);
}

function startWatcher() {
  const ready = sharedCells(1);
  const watcher = new threads.Worker(join(__dirname, 'heapflame-watcher.js'), {
    env: {},
    execArgv: ['--expose-internals', '--no-warnings'],
    workerData: { [NAME]: { plan, ready, signalState, script: basename(process.argv[1] ?? 'node') } },
  });
  watcher.on('error', reportProblem);
  watcher.on('message', takeSnapshotBetweenTasks);
  process.on('worker', (worker) => (hasWorkers ||= worker !== watcher));
  watcher.unref();
  if (Atomics.wait(ready, 0, ASKED, WATCHER_PATIENCE_MS) === 'timed-out')
    throw new Error('the thread that watches for signals did not start');
}

/** Passes a request to the watcher, and gives the cell that shows its progress. @param {Request} request */
function tell(request) {
  const step = sharedCells(1);
  const channel = new threads.BroadcastChannel(NAME);
  channel.postMessage({ request, step });
  channel.close();
  return step;
}

/**
 * Blocks until the watcher has done it. Its inspector calls still get through.
 * @param {Request} request
 */
function ask(request) {
  const step = tell(request);
  if (Atomics.wait(step, 0, ASKED, WATCHER_PATIENCE_MS) !== 'timed-out') Atomics.wait(step, 0, HEARD);
}

/** A terminated worker runs no exit handler. */
function finishWorkersBeforeTermination() {
  const { terminate } = threads.Worker.prototype;
  threads.Worker.prototype.terminate = function () {
    if (this.threadId > 0) ask({ task: 'finishWorker', threadId: this.threadId });
    return terminate.call(this);
  };
}

// Signals

const { kill } = process;
/** @type {import('node:events').EventEmitter} */
const events = process;
let catching = true;

/**
 * Has Node catch a signal without adding a listener, because libraries count the listeners to decide
 * whether to exit. Node starts catching on 'newListener', and binds the `emit` of that moment.
 * @param {string} signal
 */
function catchSignal(signal) {
  const { emit } = events;
  events.emit = deliverSignal;
  try {
    emit.call(process, 'newListener', signal);
  } finally {
    events.emit = emit;
  }
}

function stopCatchingSignals() {
  catching = false;
  for (const signal of CAUGHT_SIGNALS) events.emit('removeListener', signal);
}

/** @param {string} signal */
function die(signal) {
  finishRecording();
  ask({ task: 'die', signal });
  stopCatchingSignals();
  return kill(process.pid, signal);
}

/** @param {string} signal @param {unknown[]} args */
function deliverSignal(signal, ...args) {
  Atomics.add(signalState, CAUGHT_SIGNALS.length, 1);
  return events.listenerCount(signal) > 0 ? events.emit(signal, ...args) : die(signal);
}

function finishBeforeFatalSignals() {
  CAUGHT_SIGNALS.forEach(catchSignal);
  events.on('newListener', (name) => {
    if (CAUGHT_SIGNALS.includes(name)) Atomics.store(signalState, CAUGHT_SIGNALS.indexOf(name), 1);
  });
  events.on('removeListener', (name) => {
    if (!catching || !CAUGHT_SIGNALS.includes(name) || events.listenerCount(name) > 0) return;
    catchSignal(name);
    Atomics.store(signalState, CAUGHT_SIGNALS.indexOf(name), 0);
  });

  // A program that signals itself expects to be dead before the call returns.
  process.kill = (pid, signal = 'SIGTERM') => {
    const name = FATAL_SIGNALS.find((fatal) => [fatal, Reflect.get(constants.signals, fatal)].includes(signal));
    return pid === process.pid && name && events.listenerCount(name) === 0 ? die(name) : kill(pid, signal);
  };
}

// Starting

/** What the watcher calls, through the inspector. */
const remote = {
  snapshot: (/** @type {number} */ number) => guarded(() => finished || takeSnapshot(number)),
  finish: finishRecording,
  stopCatchingSignals,
};

/** What `--env-file` would have put in NODE_OPTIONS, had heapflame not set that. */
function displacedOptions() {
  if (process.env.NODE_OPTIONS !== plan.options) return undefined;
  const files = process.execArgv.flatMap((flag, i) => {
    const match = /^--env-file(?:-if-exists)?(?:=(.*))?$/.exec(flag);
    return match ? [match[1] ?? process.execArgv[i + 1]] : [];
  });
  const variablesOf = (/** @type {string} */ file) => require('node:util').parseEnv?.(readFileSync(file, 'utf8'));
  return Object.assign({}, ...files.filter(existsSync).map(variablesOf)).NODE_OPTIONS;
}

/** Options only count as Node starts. This process becomes a wrapper, and does not return. @param {string} options */
function startAgainWith(options) {
  process.on('SIGINT', () => {}); // the terminal sends it to the new process too
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: 'inherit',
    env: { ...process.env, NODE_OPTIONS: `${plan.options} ${options}` },
  });
  process.removeAllListeners('SIGINT');
  if (signal) kill(process.pid, signal);
  process.exit(status ?? 1);
}

function watchThisProcess() {
  const displaced = displacedOptions();
  if (displaced && !process.env.NODE_CHANNEL_FD) startAgainWith(displaced);
  startWatcher();
  process.on('exit', () => (finishRecording(), ask({ task: 'finish' })));
  finishBeforeFatalSignals();
}

function recordThisThread() {
  threads.setEnvironmentData(NAME, true);
  Object.defineProperty(process, Symbol.for(NAME), { value: remote });
  if (threads.isMainThread) guarded(watchThisProcess);
  else tell({ task: 'join', threadId: threads.threadId });
  process.on('exit', finishRecording);
  finishWorkersBeforeTermination();
  startRecording();
}

/** These only start the program. Node's test runner and file watcher also lack an inspector. */
function isLauncher() {
  const runsChildren = process.execArgv.some((flag) => /^--(test|watch|watch-path)(=|$)/.test(flag));
  const runsTestsItself = /test-isolation[= ]none/.test(flags());
  return (runsChildren && !runsTestsItself) || PACKAGE_MANAGER.test(basename(process.argv[1] ?? ''));
}

function belongsToProgram() {
  if (['bun', 'deno', 'electron'].some((runtime) => runtime in process.versions) || process.permission) return false;
  if (threads.isMainThread) return !isLauncher();
  // Node's own threads, such as the one for module hooks, have no port to their parent.
  return threads.getEnvironmentData(NAME) === true && threads.parentPort !== null;
}

if (threads.workerData?.[NAME]) {
  plan = threads.workerData[NAME].plan;
  module.exports = { NAME, CAUGHT_SIGNALS, ASKED, HEARD, DONE, sharedCells, stageProfile };
} else if (belongsToProgram() && !(Symbol.for(NAME) in process) && readPlan()) {
  guarded(recordThisThread);
}
