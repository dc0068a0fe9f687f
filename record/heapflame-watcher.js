// A thread in each recorded process, which acts for the threads that cannot: one that is busy in a
// long loop sees no timer or signal, but the inspector interrupts it. It takes orders from
// heapflame (control.h) and requests from heapflame-preload.js, one at a time.
'use strict';
const { readFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { constants } = require('node:os');
const { BroadcastChannel, parentPort, workerData } = require('node:worker_threads');
const { NAME, CAUGHT_SIGNALS, ASKED, HEARD, DONE, sharedCells, stageProfile } = require('./heapflame-preload.js');
const { firstWord, openControl, traceByOrder, workerConnection } = require('./heapflame-protocol.js');

/** @typedef {import('./heapflame-protocol.js').Connection} Connection */
/** @typedef {import('./heapflame-preload.js').Request} Request */

/** @type {{ plan: import('./heapflame-preload.js').Plan, ready: Int32Array, signalState: Int32Array, script: string }} */
const { plan, ready, signalState, script } = workerData[NAME];

const MAIN = 0;
const BLOCKED_AFTER_MS = 3000; // longer than most garbage collections
const BUSY_AFTER_MS = 100;
const NEXT_TASK_MS = 500;
const SNAPSHOT_POLL_MS = 10;
const READING_MS = 250;
const SAME_SIGNAL_MS = 1000;
const CHECKPOINT_POLL_MS = 50;
const CHECKPOINT_GROWTH = 1.4;

/** @param {number} ms @returns {Promise<undefined>} */
const sleep = (ms) => new Promise((resolve) => setTimeout(() => resolve(undefined), ms));

const control = openControl(plan.control, obey);

/** @param {unknown} problem */
const reportProblem = (problem) => control.say(`problem ${problem}`);

// The other threads

/** @type {Session | undefined} */
let session;
/** @type {Map<number, Connection>} By thread id. */
const connections = new Map();
/** The threads that run the preload, unlike this one and Node's own. */
const recorded = new Set([MAIN]);

/** Connects once and stays, because V8 renumbers its objects whenever a session ends. */
function connectToThreads() {
  const opened = new Session();
  opened.connectToMainThread();
  /** @type {Connection} */
  const main = {
    send: (method, params) =>
      new Promise((resolve, reject) => opened.post(method, params, (error, result) => (error ? reject(error) : resolve(result)))),
    on(event, listener) {
      const deliver = (/** @type {any} */ { params }) => listener(params);
      opened.on(event, deliver);
      return () => opened.off(event, deliver);
    },
  };
  connections.set(MAIN, main);
  main.on('NodeWorker.attachedToWorker', ({ sessionId, workerInfo }) => {
    const threadId = Number(/\d+/.exec(workerInfo.title)); // only the title, "[worker 2]", has it
    const forget = () => connections.delete(threadId) && recorded.delete(threadId) && control.say(`gone ${threadId}`);
    connections.set(threadId, workerConnection(main, sessionId, forget));
  });
  opened.setMaxListeners(0).post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  return opened;
}

/**
 * Gives the result, or undefined if the call failed or the thread has ended.
 * @param {number} threadId
 * @param {string} method
 * @param {object} [params]
 */
async function call(threadId, method, params) {
  session ??= connectToThreads();
  return connections.get(threadId)?.send(method, params).catch(() => undefined);
}

/** @param {number} threadId @param {string} code A call of one of the preload's `remote` functions. */
const run = (threadId, code) =>
  call(threadId, 'Runtime.evaluate', { expression: `void process[Symbol.for('${NAME}')]?.${code}`, silent: true });

/**
 * Nothing interrupts a thread that is inside a native call, such as execSync. One that only waits
 * for a CPU is given that time back.
 * @param {number} threadId
 */
async function answers(threadId, patienceMs = BLOCKED_AFTER_MS) {
  const reply = call(threadId, 'Runtime.getHeapUsage').then(Boolean);
  const clock = () => performance.now() - starvedMs();
  for (const end = clock() + patienceMs; clock() < end; ) {
    const hasAnswered = await Promise.race([reply, sleep(BUSY_AFTER_MS)]);
    if (hasAnswered !== undefined) return hasAnswered;
  }
  return false;
}

/**
 * Says whether the main thread, through which all calls pass, could be reached.
 * @param {(threadId: number) => Promise<unknown>} action
 */
async function inEveryThread(action) {
  if (!(await answers(MAIN))) return false;
  const others = [...recorded].filter((threadId) => threadId !== MAIN);
  await Promise.all(others.map(async (threadId) => (await answers(threadId)) && action(threadId)));
  await action(MAIN);
  return true;
}

// Readings of memory

/** @type {number | undefined} */
let earlierWaitMs;

/** @param {string} event @param {Partial<NodeJS.MemoryUsage>} [usage] The main thread's. */
function logMemory(event, { heapTotal, heapUsed, external } = {}) {
  const time = Math.round(process.uptime() * 1000);
  control.say(`memory ${[time, event, process.memoryUsage.rss(), heapTotal, heapUsed, external].join()}`);
}

/** @param {string} event */
async function logWholeMemory(event) {
  const reply = await call(MAIN, 'Runtime.evaluate', { expression: 'process.memoryUsage()', returnByValue: true, silent: true });
  logMemory(event, reply?.result.value);
}

/** How long the main thread has waited for a CPU since we came. Only Linux tells. */
function starvedMs() {
  try {
    const waitedMs = Math.round(Number(readFileSync('/proc/self/schedstat', 'utf8').split(' ')[1]) / 1e6);
    return waitedMs - (earlierWaitMs ??= waitedMs);
  } catch {
    return 0;
  }
}

/** These readings run no JavaScript in the program, so they show whether it runs any. */
async function readMemoryRegularly() {
  const awaited = new Set();
  /** @param {number} threadId */
  async function readHeap(threadId) {
    awaited.add(threadId);
    const heap = await call(threadId, 'Runtime.getHeapUsage');
    awaited.delete(threadId);
    if (!heap) return;
    control.say(`heap ${threadId} ${heap.usedSize} ${heap.totalSize} ${starvedMs()}`);
    if (threadId === MAIN) logMemory('sample', { heapTotal: heap.totalSize, heapUsed: heap.usedSize });
  }
  for (; !finishing; await sleep(READING_MS)) {
    if (awaited.has(MAIN)) logMemory('sample');
    for (const threadId of recorded) if (!awaited.has(threadId)) readHeap(threadId);
  }
}

// Tasks

let queue = Promise.resolve();
let finishing = false;
let finished = false;

/** @param {() => Promise<unknown>} task */
function enqueue(task) {
  queue = queue.then(task).then(() => {}, reportProblem);
  return queue;
}

/** While a session is open, Node says at exit that it is waiting for a debugger. */
function disconnect() {
  session?.disconnect();
  session = undefined;
  connections.clear();
}

async function finish() {
  finishing = true;
  finished ||= await inEveryThread((threadId) => run(threadId, 'finish()'));
  disconnect();
}

/** @param {number} threadId */
async function finishWorker(threadId) {
  if (!finished && (await answers(MAIN)) && (await answers(threadId))) await run(threadId, 'finish()');
}

/** Says whether the main thread came to it by itself. @param {number} number */
async function snapshotBetweenTasks(number) {
  const step = sharedCells(1);
  parentPort?.postMessage({ number, step });
  for (const end = performance.now() + NEXT_TASK_MS; Atomics.load(step, 0) !== DONE; await sleep(SNAPSHOT_POLL_MS))
    if (performance.now() > end && Atomics.compareExchange(step, 0, ASKED, DONE) === ASKED) return false;
  return true;
}

/** @param {number} number @param {number[]} threadIds */
async function snapshot(number, threadIds) {
  if (finishing || !(await answers(MAIN, plan.timeoutMs))) return;
  await logWholeMemory('snapshot-start');
  for (const threadId of threadIds) {
    const isTaken = threadId === MAIN && (await snapshotBetweenTasks(number));
    if (!isTaken && (await answers(threadId, plan.timeoutMs))) await run(threadId, `snapshot(${number})`);
  }
  await logWholeMemory('snapshot-end');
}

let stopTracing = new AbortController();

/** @param {string} order As traceByOrder takes it, after the thread's id. */
async function trace(order) {
  const [threadId, rest] = firstWord(order);
  const connection = connections.get(Number(threadId));
  stopTracing = new AbortController();
  if (connection && !finishing) control.say(await traceByOrder(connection, rest, stopTracing.signal));
}

/** @param {string} signal @param {() => boolean} [isInHand] The main thread has seen the signal by now. */
async function die(signal, isInHand) {
  finishing = true;
  const reachable = await inEveryThread((threadId) => run(threadId, 'finish()'));
  if (isInHand?.()) return; // it may be halfway through saving, and asks for this itself afterwards
  if (reachable) await run(MAIN, 'stopCatchingSignals()');
  for (const handle of signalHandles) handle.close();
  process.kill(process.pid, reachable ? signal : 'SIGKILL');
}

/** Saves the profiles so far, for a process that will have no chance to. Runs none of its JavaScript. */
async function checkpoint() {
  if (finished || plan.mode !== 'profile') return;
  await inEveryThread(async (threadId) => {
    const result = await call(threadId, 'HeapProfiler.getSamplingProfile');
    if (result?.profile) stageProfile(threadId, 'checkpoint', result.profile);
  });
}

/** Each checkpoint costs a full collection, so the steps grow with the process. */
async function checkpointAsMemoryGrows() {
  for (let savedBytes = process.memoryUsage.rss(); !finished; await sleep(CHECKPOINT_POLL_MS)) {
    if (process.memoryUsage.rss() < savedBytes * CHECKPOINT_GROWTH) continue;
    savedBytes = process.memoryUsage.rss();
    await enqueue(checkpoint);
  }
}

// Signals

let signalCount = 0;
let relayedSignals = 0; // raised here, and not yet seen
let lastOutsideSignalMs = -Infinity;

/** @param {string} signal */
async function onSignal(signal) {
  const count = ++signalCount;
  if (relayedSignals > 0) relayedSignals--;
  else lastOutsideSignalMs = performance.now();
  stopTracing.abort();
  await sleep(BUSY_AFTER_MS);
  const hasListener = Atomics.load(signalState, CAUGHT_SIGNALS.indexOf(signal)) === 1;
  const isInHand = () => Atomics.load(signalState, CAUGHT_SIGNALS.length) >= count;
  if (!isInHand()) await enqueue(hasListener ? checkpoint : () => die(signal, isInHand));
}

/**
 * Passes on a signal that heapflame got, unless this process got it too, as one of a group or from
 * a wrapper. Many programs take a second signal as the order to stop at once.
 * @param {number} number
 */
async function relaySignal(number) {
  await sleep(BUSY_AFTER_MS);
  if (performance.now() - lastOutsideSignalMs < SAME_SIGNAL_MS) return;
  relayedSignals++;
  process.kill(process.pid, number);
}

/**
 * Node gives workers no signals, but libuv does. Without this internal, a busy program is only
 * slower to stop.
 * @returns {{ close(): void }[]}
 */
function catchSignals() {
  try {
    const { Signal } = module.require('internal/test/binding').internalBinding('signal_wrap');
    return CAUGHT_SIGNALS.map((signal) => {
      const handle = new Signal();
      handle.onsignal = () => onSignal(signal);
      handle.start(Reflect.get(constants.signals, signal));
      return handle;
    });
  } catch {
    return [];
  }
}

// Orders and requests

/** @param {string} order One of those in control.h; or "finish", once heapflame has gone. */
async function obey(order) {
  const [verb, rest] = firstWord(order);
  const [number, ...more] = rest.split(' ').map(Number);
  if (verb === 'finish' || verb === 'stop-tracing') stopTracing.abort();
  if (verb === 'finish') await enqueue(finish);
  if (verb === 'snapshot') await enqueue(() => snapshot(number, more));
  if (verb === 'trace') await enqueue(() => trace(rest));
  if (verb === 'signal') await relaySignal(number);
  control.say('done');
}

/** @param {Int32Array} cell @param {number} step */
function announce(cell, step) {
  Atomics.store(cell, 0, step);
  Atomics.notify(cell, 0);
}

/** @param {{ request: Request, step: Int32Array }} message */
async function serve({ request, step }) {
  announce(step, HEARD);
  if (request.task === 'join') recorded.add(request.threadId);
  if (request.task === 'report') reportProblem(request.problem);
  if (request.task === 'childless') control.say('childless');
  if (request.task === 'finishWorker') await enqueue(() => finishWorker(request.threadId));
  if (request.task === 'finish' || request.task === 'die') {
    stopTracing.abort();
    await enqueue(() => (request.task === 'die' ? die(request.signal) : finish()));
  }
  announce(step, DONE);
}

const signalHandles = catchSignals();
new BroadcastChannel(NAME).onmessage = (event) => serve(event.data);
control.say(`hello ${process.pid} ${script}`, () => announce(ready, DONE));
if (plan.mode === 'profile') checkpointAsMemoryGrows();
else if (plan.mode !== 'timeline') readMemoryRegularly();
