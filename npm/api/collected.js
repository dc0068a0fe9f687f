// Waits for one object to be collected, and else asks heapflame what holds it.
'use strict';

/** @typedef {import('./check.js').Check} Check */

const TIME_LIMIT_MS = 500;
const FEWEST_COLLECTIONS = 3; // a finalizer may be what lets it go
const KEY = 'heapflame: the watched object';

/** Its id in the last snapshot, or undefined if it has gone. @param {Check} check @param {import('./subject.js').Watched} watched */
async function idOf({ subject }, watched) {
  await watched.expose(KEY);
  const slot = `globalThis[${JSON.stringify(KEY)}]`;
  const { result } = await subject.send('Runtime.evaluate', { expression: `[${slot}, delete ${slot}][0]` });
  return result.objectId && (await subject.send('HeapProfiler.getHeapObjectId', { objectId: result.objectId })).heapSnapshotObjectId;
}

/** Gives the JSON of `why` and its text, or undefined if the object is collected. @param {Check} check @param {() => unknown} make */
async function findHolder(check, make) {
  const watched = await check.subject.watch(make);
  const deadline = check.elapsedMs() + (check.options.timeLimit ?? TIME_LIMIT_MS);
  for (let tries = 0; tries < FEWEST_COLLECTIONS || check.elapsedMs() < deadline; tries++) {
    await check.collect();
    if (!(await watched.isAlive())) return undefined;
  }
  const snapshot = await check.snapshot();
  const id = await idOf(check, watched);
  if (!id) return undefined;
  await check.report(snapshot);
  const question = ['why', snapshot, `@${id}`];
  const { stdout } = await check.ask(...question, '--format=json');
  return { result: JSON.parse(stdout), text: await check.describe(...question) };
}

module.exports = { findHolder };
