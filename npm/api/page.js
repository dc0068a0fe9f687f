// The heap of a page of Playwright or Puppeteer.
'use strict';
const { closeSync, openSync, writeFileSync } = require('node:fs');
const { listenTo, takeMark } = require('./heap.js');
const { followTargets } = require('./targets.js');

/** @typedef {import('./heap.js').Connection} Connection */

const MARK = 'heapflame: the realm of the watched object';

/** @param {any} page */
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

/** @param {Connection} connection @param {string} path */
async function writeSnapshot({ send, on }, path) {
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
    await send('HeapProfiler.takeHeapSnapshot');
  } finally {
    stop();
    closeSync(file);
  }
  if (failure) throw failure;
}

/** @param {Connection} connection @param {any} handle @returns {Promise<import('./heap.js').Watched>} */
async function watchHandle(connection, handle) {
  if (typeof handle?.evaluateHandle !== 'function')
    throw new TypeError("with `page`, expectCollected's function must return a handle, as page.evaluateHandle() does");
  const reference = await handle.evaluateHandle((/** @type {object} */ object) => new WeakRef(object));
  await handle.dispose();

  await reference.evaluate((/** @type {unknown} */ _, /** @type {string} */ key) => Reflect.set(globalThis, key, true), MARK);
  const contextId = await takeMark(connection, MARK);
  if (contextId === undefined) {
    await reference.evaluate((/** @type {unknown} */ _, /** @type {string} */ key) => Reflect.deleteProperty(globalThis, key), MARK);
    throw new Error(
      "the object is not in this page's heap, so heapflame cannot tell whether it is collected.\n" +
        'A worker, another page and a frame from another site each have a heap of their own.',
    );
  }
  return {
    contextId,
    isAlive: () => reference.evaluate((/** @type {any} */ weak) => weak.deref() !== undefined),
    expose: (key) => reference.evaluate((/** @type {any} */ weak, /** @type {string} */ name) => Reflect.set(globalThis, name, weak.deref()), key),
  };
}

/** The heap of a page, a frame or a worker. @param {Connection} connection @returns {import('./heap.js').Heap} */
const heapOf = (connection) => ({
  send: connection.send,
  on: connection.on,
  inThread: false,
  snapshot: (path) => writeSnapshot(connection, path),
  contextId: async () => undefined,
  async usedBytes() {
    const { usedSize, embedderHeapUsedSize = 0, backingStorageSize = 0 } = await connection.send('Runtime.getHeapUsage');
    return usedSize + embedderHeapUsedSize + backingStorageSize;
  },
  watch: async (make) => watchHandle(connection, await make()),
  close: async () => {},
});

/** @param {unknown} page @returns {Promise<import('./heap.js').Heap>} */
async function openPage(page) {
  const session = await connectTo(page);
  /** @type {Connection} */
  const connection = { send: (method, params) => session.send(method, params), on: listenTo(session) };
  /** @type {string | undefined} It changes whenever a document is loaded, but not with a route of a single-page app. */
  let firstLoader;
  return {
    ...heapOf(connection),
    followTargets: () => followTargets(connection),
    async snapshot(path) {
      const { loaderId } = (await session.send('Page.getFrameTree')).frameTree.frame;
      if (loaderId !== (firstLoader ??= loaderId))
        throw new Error(
          'the work loads a new document, which frees everything, so no leak could show.\n' +
            "Load the page before the check, and move about with the app's own links and buttons.",
        );
      await writeSnapshot(connection, path);
    },
    close: () => session.detach().catch(() => {}), // the work may have closed the page
  };
}

module.exports = { heapOf, openPage };
