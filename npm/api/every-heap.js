// A page passes only if its workers and its frames from other sites do.
'use strict';
const { mkdtempSync } = require('node:fs');
const { join } = require('node:path');
const { watchObjectUrls } = require('../../record/trace/heapflame-object-urls.js');
const { Check } = require('./check.js');
const { within } = require('./clock.js');
const { examine } = require('./leaks.js');
const { heapOf } = require('./page.js');

/** @typedef {import('./targets.js').Target} Target */

const PATIENCE_MS = 5000;
/** A target that gained less during the whole check of its page is not worth its own snapshots. */
const IDLE_BYTES = 2000;

const WATCH_OBJECT_URLS = `(${watchObjectUrls})()\n//# sourceURL=heapflame:object-urls`;
const STOP_WATCHING = "globalThis[Symbol.for('heapflame.objectUrls')]?.stop()";

/** Gives undefined for a target that has ended, or is blocked as in `Atomics.wait`. @param {Target} target */
const liveBytes = (target) =>
  within(PATIENCE_MS, target.send('HeapProfiler.collectGarbage').then(heapOf(target).usedBytes)).catch(() => undefined);

/** Gives the answer for the first heap that is not clean, or else for the page's own. @param {Check} check @param {() => unknown} work @param {() => Target[]} listTargets */
async function examinePage(check, work, listTargets) {
  const before = new Map(await Promise.all(listTargets().map(async (target) => /** @type {const} */ ([target, await liveBytes(target)]))));
  const own = await examine(check, work);
  for (const target of own.result.verdict === 'clean' ? listTargets() : []) {
    const bytes = await liveBytes(target);
    if (bytes === undefined && !target.hasEnded) own.result.warnings.push(`${target.name} does not answer, so its heap was not checked`);
    if (bytes === undefined || bytes - (before.get(target) ?? 0) < IDLE_BYTES) continue;
    const beside = new Check(heapOf(target), check.caller, mkdtempSync(join(check.folder, 'target-')), check.options);
    const answer = await examine(beside, work).catch((error) => (target.hasEnded ? undefined : Promise.reject(error)));
    if (!answer || answer.result.verdict === 'clean') continue;
    const place = `This is the heap of ${target.name}, and not that of the page itself.`;
    answer.result.warnings.push(place);
    return { result: answer.result, describe: () => `${answer.describe()}\n${place}` };
  }
  return own;
}

/** @param {Check} check @param {() => unknown} work */
async function examineEveryHeap(check, work) {
  const listTargets = await check.heap.followTargets?.();
  if (!listTargets) return examine(check, work);
  /** A target may have ended, or be blocked. @param {string} expression */
  const runEverywhere = (expression) =>
    Promise.allSettled([check.heap, ...listTargets()].map(({ send }) => within(PATIENCE_MS, send('Runtime.evaluate', { expression }))));
  await runEverywhere(WATCH_OBJECT_URLS);
  try {
    return await examinePage(check, work, listTargets);
  } finally {
    await runEverywhere(STOP_WATCHING);
  }
}

module.exports = { examineEveryHeap };
