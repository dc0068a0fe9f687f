// The heap of the thread that runs the test.
'use strict';
const { Session } = require('node:inspector');
const { getHeapStatistics, writeHeapSnapshot } = require('node:v8');
const { runInThisContext } = require('node:vm');
const { stayAwakeFor } = require('./clock.js');
const { listenTo, takeMark } = require('./heap.js');

const MARK = 'heapflame: the realm of the test';

/** @type {Session | undefined} */
let lastingSession;

/**
 * V8 discards its block coverage when the last debugger leaves, and then reports every line of a
 * function that ran as covered. Nothing says whether a runner is collecting coverage, so once
 * tracing has needed a debugger, one that never pauses stays until the thread ends.
 */
function preserveCoverage() {
  if (lastingSession) return;
  lastingSession = new Session();
  lastingSession.connect();
  lastingSession.post('Debugger.enable', { maxScriptsCacheSize: 0 });
  lastingSession.post('Debugger.setSkipAllPauses', { skip: true });
}

/** @param {WeakRef<object>} reference @returns {import('./heap.js').Watched} */
const watched = (reference) => ({
  isAlive: async () => reference.deref() !== undefined,
  // Under Jest, `globalThis` is a sandbox's.
  expose: async (key) => void (runInThisContext('globalThis')[key] = reference.deref()),
});

/** @returns {import('./heap.js').Heap} */
function openThread() {
  const session = new Session();
  session.connect();
  /** @type {import('./heap.js').Connection['send']} */
  const post = (method, params) =>
    new Promise((resolve, reject) => session.post(method, params, (error, result) => (error ? reject(error) : resolve(result))));
  return {
    inThread: true,
    send(method, params) {
      if (method === 'Debugger.enable') preserveCoverage();
      return method === 'HeapProfiler.collectGarbage' ? stayAwakeFor(post(method)) : post(method, params);
    },
    on: (event, listener) => listenTo(session)(event, ({ params }) => listener(params)),
    snapshot: async (path) => writeHeapSnapshot(path),
    async contextId() {
      if (globalThis === runInThisContext('globalThis')) return undefined;
      Reflect.set(globalThis, MARK, true);
      return takeMark(this, MARK);
    },
    async usedBytes() {
      const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
      return heap + external;
    },
    async watch(make) {
      const object = await make();
      if (Object(object) !== object) throw new TypeError(`expectCollected's function must return an object, not ${String(object)}`);
      return watched(new WeakRef(/** @type {object} */ (object)));
    },
    close: async () => session.disconnect(),
  };
}

module.exports = { openThread };
