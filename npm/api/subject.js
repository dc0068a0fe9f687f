// The heap that is checked: this thread's own, or a page's.
'use strict';
const { closeSync, openSync, writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { getHeapStatistics, writeHeapSnapshot } = require('node:v8');
const { runInThisContext } = require('node:vm');
const { stayAwakeFor } = require('./clock.js');

/**
 * @typedef {object} Watched An object that is not kept alive by being watched.
 * @property {() => Promise<boolean>} isAlive
 * @property {(key: string) => Promise<unknown>} expose Puts it on the global object.
 *
 * @typedef {object} Heap
 * @property {boolean} inThread
 * @property {(path: string) => Promise<unknown>} snapshot
 * @property {() => Promise<number>} usedBytes
 * @property {(make: () => unknown) => Promise<Watched>} watch
 * @property {() => Promise<unknown>} close
 *
 * @typedef {import('../../record/trace/heapflame-tracer.js').Connection & Heap} Subject
 */

/** @param {any} emitter @returns {Subject['on']} */
const listenTo = (emitter) => (event, listener) => {
  emitter.on(event, listener);
  return () => emitter.off(event, listener);
};

/** @param {WeakRef<object>} reference @returns {Watched} */
const watchedHere = (reference) => ({
  isAlive: async () => reference.deref() !== undefined,
  // Under Jest, `globalThis` is a sandbox's.
  expose: async (key) => void (runInThisContext('globalThis')[key] = reference.deref()),
});

/** @returns {Subject} */
function openThread() {
  const session = new Session();
  session.connect();
  /** @type {Subject['send']} */
  const post = (method, params) =>
    new Promise((resolve, reject) => session.post(method, params, (error, result) => (error ? reject(error) : resolve(result))));
  return {
    inThread: true,
    send: (method, params) => (method === 'HeapProfiler.collectGarbage' ? stayAwakeFor(post(method)) : post(method, params)),
    on: (event, listener) => listenTo(session)(event, ({ params }) => listener(params)),
    snapshot: async (path) => writeHeapSnapshot(path),
    async usedBytes() {
      const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
      return heap + external;
    },
    async watch(make) {
      const object = await make();
      if (Object(object) !== object) throw new TypeError(`expectCollected's function must return an object, not ${String(object)}`);
      return watchedHere(new WeakRef(/** @type {object} */ (object)));
    },
    close: async () => session.disconnect(),
  };
}

/** @param {any} page Playwright's or Puppeteer's. */
async function connectTo(page) {
  const isPuppeteer = typeof page?.createCDPSession === 'function';
  if (!isPuppeteer && typeof page?.context !== 'function') throw new TypeError('`page` must be a page of Playwright or Puppeteer');
  if (page.isClosed()) throw new Error('heapflame cannot check a page that is closed');
  try {
    return await (isPuppeteer ? page.createCDPSession() : page.context().newCDPSession(page));
  } catch (cause) {
    throw new Error(
      'heapflame can only check a page in Chromium, Chrome or Edge, and this browser does not answer as they do.\n' +
        "Skip the test in other browsers; in Playwright, with test.skip(browserName !== 'chromium').",
      { cause },
    );
  }
}

/** @param {any} page @returns {Promise<Subject>} */
async function openPage(page) {
  const session = await connectTo(page);
  const on = listenTo(session);
  return {
    inThread: false,
    send: (method, params) => session.send(method, params),
    on,
    async snapshot(path) {
      const file = openSync(path, 'w');
      /** @type {unknown} */
      let failure;
      const stop = on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => {
        try {
          writeFileSync(file, chunk);
        } catch (error) {
          failure ??= error;
        }
      });
      try {
        await session.send('HeapProfiler.takeHeapSnapshot');
      } finally {
        stop();
        closeSync(file);
      }
      if (failure) throw failure;
    },
    async usedBytes() {
      const { usedSize, embedderHeapUsedSize = 0, backingStorageSize = 0 } = await session.send('Runtime.getHeapUsage');
      return usedSize + embedderHeapUsedSize + backingStorageSize;
    },
    async watch(make) {
      /** @type {any} */
      const handle = await make();
      if (typeof handle?.evaluateHandle !== 'function')
        throw new TypeError("with `page`, expectCollected's function must return a handle, as page.evaluateHandle() does");
      const reference = await handle.evaluateHandle((/** @type {object} */ object) => new WeakRef(object));
      await handle.dispose();
      return {
        isAlive: () => reference.evaluate((/** @type {any} */ weak) => weak.deref() !== undefined),
        expose: (key) =>
          reference.evaluate((/** @type {any} */ weak, /** @type {string} */ name) => Reflect.set(globalThis, name, weak.deref()), key),
      };
    },
    close: () => session.detach().catch(() => {}), // the work may have closed the page
  };
}

/** @param {unknown} page */
const openSubject = async (page) => (page === undefined ? openThread() : openPage(page));

module.exports = { openSubject };
