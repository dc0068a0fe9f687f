// Waits for one object to be collected, and else asks heapflame what holds it.
'use strict';

/** @typedef {import('./check.js').Check} Check */

const TIME_LIMIT_MS = 500;
const FEWEST_COLLECTIONS = 3; // a finalizer may be what lets it go
const KEY = 'heapflame: the watched object';

/** Its id in the last snapshot, or undefined if it has gone. @param {Check} check @param {import('./heap.js').Watched} watched */
async function idOf({ heap }, watched) {
  await watched.expose(KEY);
  const slot = `globalThis[${JSON.stringify(KEY)}]`;
  const { result } = await heap.send('Runtime.evaluate', { expression: `[${slot}, delete ${slot}][0]`, contextId: watched.contextId });
  return result.objectId && (await heap.send('HeapProfiler.getHeapObjectId', { objectId: result.objectId })).heapSnapshotObjectId;
}

/** Gives the JSON of `why` and its text, or undefined if the object is collected. @param {Check} check @param {() => unknown} make */
async function findHolder(check, make) {
  const watched = await check.heap.watch(() => check.caller.call(make));
  const deadline = check.elapsedMs() + (check.options.timeLimit ?? TIME_LIMIT_MS);
  for (let tries = 0; tries < FEWEST_COLLECTIONS || check.elapsedMs() < deadline; tries++) {
    await check.collect();
    if (!(await watched.isAlive())) return undefined;
  }
  const snapshot = await check.snapshot();
  const id = await idOf(check, watched);
  if (!id) return undefined;
  check.report(snapshot);
  const question = ['why', snapshot, `@${id}`];
  const { stdout } = check.ask(...question, '--format=json');
  return { result: JSON.parse(stdout), text: check.describe(...question) };
}

module.exports = { findHolder };
