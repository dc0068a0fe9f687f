// A thread in each recorded process, which acts for the threads that cannot: one that is busy in a
// long loop sees no timer or signal, but the inspector interrupts it. It takes orders from
// heapflame (control.h) and requests from heapflame-preload.js, one at a time.
'use strict';
const { Session } = require('node:inspector');
const { connect } = require('node:net');
const { constants } = require('node:os');
const { join } = require('node:path');
const { BroadcastChannel, threadId: WATCHER, workerData } = require('node:worker_threads');
const { plan, NAME, CAUGHT_SIGNALS, HEARD, DONE, reportProblem, stageProfile } = require('./heapflame-preload.js');

/** @type {{ ready: Int32Array, signalState: Int32Array }} */
const { ready, signalState } = workerData[NAME];

const MAIN = 0;
const BLOCKED_AFTER_MS = 3000; // longer than most garbage collections
const BUSY_AFTER_MS = 100;
const SAME_SIGNAL_MS = 1000;
const CHECKPOINT_POLL_MS = 50;
const CHECKPOINT_GROWTH = 1.4;

/** @param {number} ms @returns {Promise<undefined>} */
const sleep = (ms) => new Promise((resolve) => setTimeout(() => resolve(undefined), ms));

// The other threads

/** @type {Session | undefined} */
let session;
/** @type {Map<number, { sessionId: string, calls: Map<number, (result: unknown) => void> }>} */
const workers = new Map();
let lastCallId = 0;

/** Connects once and stays, because V8 renumbers its objects whenever a session ends. */
function connectToThreads() {
  const opened = new Session();
  opened.connectToMainThread();
  opened.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    // Only the title, "[worker 2]", has the thread's id.
    workers.set(Number(/\d+/.exec(workerInfo.title)), { sessionId, calls: new Map() });
  });
  opened.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    const { id, result } = JSON.parse(params.message);
    for (const { calls } of workers.values()) {
      calls.get(id)?.(result);
      calls.delete(id);
    }
  });
  opened.on('NodeWorker.detachedFromWorker', ({ params }) => {
    for (const [threadId, { sessionId, calls }] of workers) {
      if (sessionId !== params.sessionId) continue;
      for (const answer of calls.values()) answer(undefined);
      workers.delete(threadId);
    }
  });
  opened.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  return opened;
}

/**
 * Gives the result, or undefined if the call failed or the thread has ended.
 * @param {number} threadId
 * @param {string} method
 * @param {object} [params]
 * @returns {Promise<any>}
 */
function call(threadId, method, params) {
  const main = (session ??= connectToThreads());
  return new Promise((resolve) => {
    if (threadId === MAIN) return main.post(method, params, (_, result) => resolve(result));
    const worker = workers.get(threadId);
    if (!worker) return resolve(undefined);
    const id = ++lastCallId;
    worker.calls.set(id, resolve);
    const message = JSON.stringify({ id, method, params });
    main.post('NodeWorker.sendMessageToWorker', { sessionId: worker.sessionId, message });
  });
}

/** @param {number} threadId @param {string} code A call of one of the preload's `remote` functions. */
const run = (threadId, code) =>
  call(threadId, 'Runtime.evaluate', { expression: `void process[Symbol.for('${NAME}')]?.${code}`, silent: true });

/**
 * Nothing interrupts a thread that is inside a native call, such as execSync.
 * @param {number} threadId
 */
const answers = (threadId) => Promise.race([call(threadId, 'Runtime.getHeapUsage'), sleep(BLOCKED_AFTER_MS)]);

/**
 * Says whether the main thread, through which all calls pass, could be reached.
 * @param {(threadId: number) => Promise<unknown>} action
 */
async function inEveryThread(action) {
  if (!(await answers(MAIN))) return false;
  const others = [...workers.keys()].filter((threadId) => threadId !== WATCHER);
  await Promise.all(others.map(async (threadId) => (await answers(threadId)) && action(threadId)));
  await action(MAIN);
  return true;
}

// Tasks

let queue = Promise.resolve();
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
  workers.clear();
}

async function finish() {
  finished ||= await inEveryThread((threadId) => run(threadId, 'finish()'));
  disconnect();
}

/** @param {number} threadId */
async function finishWorker(threadId) {
  if (!finished && (await answers(MAIN)) && (await answers(threadId))) await run(threadId, 'finish()');
}

/** @param {number} number */
async function snapshot(number) {
  if (!finished) await inEveryThread((threadId) => run(threadId, `snapshot(${number})`));
}

/** @param {string} signal */
async function die(signal) {
  const reachable = await inEveryThread((threadId) => run(threadId, 'finish()'));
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
  await sleep(BUSY_AFTER_MS);
  const hasListener = Atomics.load(signalState, CAUGHT_SIGNALS.indexOf(signal)) === 1;
  if (Atomics.load(signalState, CAUGHT_SIGNALS.length) >= count) return; // the main thread saw it
  await enqueue(hasListener ? checkpoint : () => die(signal));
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

/** @param {string} order "finish", "snapshot NUMBER", or "signal NUMBER PROCESS" where 0 means all. */
async function obey(order) {
  const [verb, ...words] = order.split(' ');
  const [number, addressee] = words.map(Number);
  if (verb === 'finish') await enqueue(finish);
  if (verb === 'snapshot') await enqueue(() => snapshot(number));
  if (verb === 'signal' && [0, process.pid].includes(addressee)) await relaySignal(number);
}

/** @param {Int32Array} cell @param {number} step */
function announce(cell, step) {
  Atomics.store(cell, 0, step);
  Atomics.notify(cell, 0);
}

/** @param {{ request: import('./heapflame-preload.js').Request, step: Int32Array }} message */
async function serve({ request, step }) {
  announce(step, HEARD);
  await enqueue(() => {
    if (request.task === 'finishWorker') return finishWorker(request.threadId);
    return request.task === 'die' ? die(request.signal) : finish();
  });
  announce(step, DONE);
}

function takeOrders() {
  const socket = connect(join(__dirname, 'control')).setEncoding('utf8');
  let unread = '';
  socket.on('data', (text) => {
    const orders = (unread + text).split('\n');
    unread = orders.pop() ?? '';
    for (const order of orders) obey(order).then(() => socket.write('done\n'));
  });
  socket.on('error', () => {}); // 'close' follows
  socket.on('close', () => enqueue(finish));
  socket.write(`${process.pid}\n`, () => announce(ready, DONE));
}

const signalHandles = catchSignals();
new BroadcastChannel(NAME).onmessage = (event) => serve(event.data);
takeOrders();
if (plan.mode === 'profile') checkpointAsMemoryGrows();
