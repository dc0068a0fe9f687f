// A thread in each recorded process, which carries the inspector's messages to and from heapflame, so that no port has
// to be opened. It also acts for the main thread, which sees no signal while it is busy in a long loop.
// record/process/events.c lists the calls and events that it adds to the protocol, under the name "Heapflame".
'use strict';
const { once } = require('node:events');
const { Session } = require('node:inspector');
const { constants } = require('node:os');
const { basename } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const threads = require('node:worker_threads');
const { CHANNEL, ASKED, HEARD, DONE, sharedCells } = require('./heapflame-channel.js');
const { connectToHeapflame } = require('./heapflame-lines.js');
const { CAUGHT_SIGNALS } = require('./heapflame-signals.js');

/** @type {{ plan: import('./heapflame-preload.js').Plan, ready: Int32Array, signalState: Int32Array, description: object }} */
const { plan, ready, signalState, description } = threads.workerData;
const parent = /** @type {import('node:worker_threads').MessagePort} */ (threads.parentPort);

const MAIN = 0;
const BLOCKED_AFTER_MS = 3000; // longer than most garbage collections
const BUSY_AFTER_MS = 100;
const NEXT_TASK_MS = 500;
const SAME_SIGNAL_MS = 1000;

const send = connectToHeapflame(plan.control, receive, () => methods['Heapflame.release']({ threadId: MAIN }));

/** @param {string} event @param {object} params */
const emit = (event, params) => send({ method: `Heapflame.${event}`, params });

// Carrying messages

/** Removes what our scripts allocated, themselves or through Node, and the frames that then hold nothing. @param {any} result */
function withoutOwnFrames(result) {
  if (!result?.profile?.head) return result;
  const { head, samples } = result.profile;
  /** @param {any} node */
  const replacement = (node) => {
    if (!node.callFrame.url.includes(basename(__dirname))) return [node];
    return node.callFrame.functionName === 'runProgram' ? node.children : [];
  };
  const nodes = [head];
  for (const node of nodes) {
    node.children = node.children.flatMap(replacement);
    for (const child of node.children) nodes.push(child);
  }
  for (const node of nodes.reverse())
    node.children = node.children.filter((/** @type {any} */ child) => child.selfSize > 0 || child.children.length > 0);
  const kept = new Set(nodes.map(({ id }) => id));
  return { profile: { head, samples: samples.filter((/** @type {any} */ { nodeId }) => kept.has(nodeId)) } };
}

/** It stays connected to the end, because V8 renumbers its objects whenever a session ends. */
const session = new Session();
const connect = () => (session.disconnect(), session.connectToMainThread());
connect();
session.on('inspectorNotification', (/** @type {any} */ { method, params }) => {
  if (method === 'NodeWorker.receivedMessageFromWorker' && /^\{"id":\d+,"result":\{"profile"/.test(params.message)) {
    const { id, result } = JSON.parse(params.message);
    params.message = JSON.stringify({ id, result: withoutOwnFrames(result) });
  }
  send({ method, params });
});

/** @param {string} method @param {object} [params] @returns {Promise<unknown>} */
const post = (method, params) =>
  new Promise((resolve, reject) => session.post(method, params, (error, result) => (error ? reject(error) : resolve(result))));

/** @param {{ id: number, method: string, params?: object }} call */
function receive({ id, method, params }) {
  const reply = method in methods ? Reflect.get(methods, method)(params) : post(method, params).then(withoutOwnFrames);
  reply.then((result = {}) => send({ id, result }), (/** @type {Error} */ { message }) => send({ id, error: { message } }));
}

// Leaving

/** @type {Map<number, () => void>} The threads that wait for heapflame to save their recordings, by id. */
const waiting = new Map();
/** @type {Map<number, Promise<unknown>>} */
const departures = new Map();
let isReleased = false;

/** The main thread leaves for the whole process. @param {number} threadId @param {object} [ending] */
function leave(threadId, ending) {
  if (!isReleased && !departures.has(threadId)) {
    const release = plan.savesAtEnd && new Promise((resolve) => waiting.set(threadId, () => resolve(undefined)));
    departures.set(threadId, Promise.all([emit('leaving', { threadId, ...ending }), release]));
  }
  return departures.get(threadId);
}

/** @param {string} signal @param {() => boolean} [isInHand] The main thread has seen the signal by now. */
async function die(signal, isInHand) {
  const remote = (/** @type {string} */ code) => post('Runtime.evaluate', { expression: `process[Symbol.for('heapflame-preload')].${code}` });
  if (isReleased) connect();
  const answer = post('Runtime.getHeapUsage').then(Boolean, () => true);
  const patience = sleep(BLOCKED_AFTER_MS, false);
  await leave(MAIN);
  if (isInHand?.()) return; // it asks for this itself
  // Nothing interrupts a thread that is inside a native call, such as execSync.
  const isReachable = await Promise.race([answer, patience]);
  if (isReachable) await remote('stopCatching()').catch(() => {});
  for (const handle of signalHandles) handle.close();
  process.kill(process.pid, isReachable ? signal : 'SIGKILL');
}

// Test files

/** @type {Map<number, (value?: unknown) => void>} The threads that wait to start one, by id. */
const betweenFiles = new Map();

/** @param {number} threadId */
function awaitTestFile(threadId) {
  return isReleased || Promise.all([new Promise((resolve) => betweenFiles.set(threadId, resolve)), emit('testFile', { threadId })]);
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
  const isInHand = () => Atomics.load(signalState, CAUGHT_SIGNALS.length) >= count;
  if (isInHand()) return;
  if (Atomics.load(signalState, CAUGHT_SIGNALS.indexOf(signal))) emit('signalIgnored', {});
  else await die(signal, isInHand);
}

/**
 * Node gives workers no signals, but libuv does. Without this internal, a busy program is only slower to stop.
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

// What heapflame and the other threads ask for

const methods = {
  /** Between two tasks of the event loop, the least is in flight. A busy thread may not get there. @param {{ path: string }} params */
  async 'Heapflame.snapshotBetweenTasks'({ path }) {
    const step = sharedCells(1);
    const written = once(parent, 'message');
    parent.postMessage({ path, step });
    await Promise.race([written, sleep(NEXT_TASK_MS)]);
    const isTooLate = Atomics.compareExchange(step, 0, ASKED, DONE) === ASKED;
    return { result: { value: !isTooLate && (await written)[0] } };
  },

  /** @param {{ threadId: number }} params */
  async 'Heapflame.release'({ threadId }) {
    isReleased ||= threadId === MAIN;
    if (isReleased) announce(ready, DONE);
    for (const [id, resume] of waiting) if (isReleased || id === threadId) resume();
    if (isReleased) betweenFiles.forEach((resume) => resume());
    if (isReleased && !departures.has(MAIN)) session.disconnect(); // the process goes on without heapflame
  },

  async 'Heapflame.start'() {
    announce(ready, DONE);
  },

  /** @param {{ threadId: number }} params */
  async 'Heapflame.startTestFile'({ threadId }) {
    betweenFiles.get(threadId)?.();
    betweenFiles.delete(threadId);
  },

  /**
   * Passes on a signal that heapflame got, unless this process got it too, as one of a group or from a wrapper. Many
   * programs take a second signal as the order to stop at once.
   * @param {{ number: number }} params
   */
  async 'Heapflame.signal'({ number }) {
    await sleep(BUSY_AFTER_MS);
    if (number !== constants.signals.SIGKILL && performance.now() - lastOutsideSignalMs < SAME_SIGNAL_MS) return;
    relayedSignals++;
    process.kill(process.pid, number);
  },
};

/** @param {Int32Array} cell @param {number} step */
function announce(cell, step) {
  Atomics.store(cell, 0, step);
  Atomics.notify(cell, 0);
}

/** @param {{ request: import('./heapflame-channel.js').Request, step: Int32Array }} message */
async function serve({ request, step }) {
  announce(step, HEARD);
  if (request.task === 'emit') emit(request.event, request);
  if (request.task === 'testFile') await awaitTestFile(request.threadId);
  if (request.task === 'die') await die(request.signal);
  if (request.task === 'leave') await leave(request.threadId, { status: request.status });
  // While a session is open, Node says at exit that it is waiting for a debugger.
  if (request.task === 'leave' && request.threadId === MAIN) session.disconnect();
  announce(step, DONE);
}

const signalHandles = catchSignals();
new threads.BroadcastChannel(CHANNEL).onmessage = (event) => serve(event.data);
if (plan.waitsAtStart) announce(ready, HEARD);
emit('hello', { ...description, watcherId: threads.threadId }).then(() => plan.waitsAtStart || announce(ready, DONE));
