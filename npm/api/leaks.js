// Repeats the work between snapshots until heapflame is sure, and traces what it finds.
'use strict';
const { rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { trace } = require('../../record/trace/heapflame-tracer.js');
const { breathe, now } = require('./clock.js');

/**
 * @typedef {import('./check.js').Check} Check
 * @typedef {import('../index.js').LeakResult} Result
 */

const TIME_LIMIT_MS = 30_000;
const WARM_UP_MS = 400;
const FEWEST_CALLS = 10;
const MOST_CALLS = 2000;
const LONGER = 3; // times as many calls in the next round
const CONVINCING_CALLS = 100; // a smaller cache would still be filling
const MOST_GAIN_BYTES = 16e6; // in one interval, to keep the snapshots small
const BREATH_MS = 10;
const TRACED_CALLS = 50;
const TRACING_MS = 4000;

/**
 * Calls the work `count` times, or until `isEnough`, and says how often that was.
 * @param {() => unknown} work
 * @param {number} count
 * @param {(done: number) => Promise<boolean>} [isEnough]
 */
async function repeat(work, count, isEnough) {
  let breathed = now();
  for (let done = 1; done <= count; done++) {
    await work();
    if (now() - breathed < BREATH_MS) continue;
    await breathe();
    if (await isEnough?.(done)) return done;
    breathed = now();
  }
  await breathe();
  return count;
}

/** Gives the number of calls that make an interval. @param {Check} check @param {() => unknown} work */
async function warmUp(check, work) {
  const { iterations, timeLimit = TIME_LIMIT_MS } = check.options;
  if (iterations) return repeat(work, iterations);
  await work(); // the first call loads and compiles
  const start = now();
  const base = await check.subject.usedBytes();
  const gained = async () => (await check.subject.usedBytes()) - base;
  return repeat(work, MOST_CALLS, async (done) => {
    if (now() - start >= (done < FEWEST_CALLS ? timeLimit / 4 : Math.min(WARM_UP_MS, timeLimit / 4))) return true;
    if ((await gained()) < 4 * MOST_GAIN_BYTES) return false;
    await check.collect();
    return (await gained()) > MOST_GAIN_BYTES;
  });
}

/** The arguments that `leaks` and `report` share. @param {Check} check @param {number} calls */
const seriesArguments = ({ folder, options }, calls) => [
  folder,
  `--iterations=${calls}`,
  ...[options.ignore ?? []].flat().map((pattern) => `--ignore=${typeof pattern === 'string' ? pattern : pattern.source}`),
];

/** @param {Check} check @param {number} calls @param {string[]} more @returns {Promise<Result>} */
const judge = async (check, calls, ...more) =>
  JSON.parse((await check.ask('leaks', ...seriesArguments(check, calls), '--format=json', ...more)).stdout);

/** The calls for a longer round, or 0 if this one's leak is to be believed. @param {Check} check @param {Result} result @param {{ calls: number, number: number, workMs: number, otherMs: number }} round */
function callsForNextRound(check, result, { calls, number, workMs, otherMs }) {
  const { iterations, timeLimit = TIME_LIMIT_MS } = check.options;
  if (iterations || (number > 1 && calls >= CONVINCING_CALLS && result.settled !== false)) return 0;
  const gainBytes = Math.max(...result.leaks.map(({ bytes }) => (bytes[2] - bytes[0]) / 2), 1);
  const affordable = (timeLimit - check.elapsedMs() - otherMs) / workMs;
  const factor = Math.min(LONGER, affordable, MOST_GAIN_BYTES / gainBytes);
  return factor >= 1.5 ? Math.floor(calls * factor) : 0;
}

/** A failure of tracing leaves the finding as it is; one of the work is the test's. @param {Check} check @param {() => unknown} work @param {number} calls @param {any} plan */
async function traceLeaks(check, work, calls, plan) {
  /** @type {unknown[]} */
  const thrown = [];
  const batch = () => repeat(work, Math.min(Math.ceil(calls / 10), TRACED_CALLS)).catch((error) => Promise.reject(thrown.push(error)));
  const options = { work: batch, limitMs: TRACING_MS, inThread: check.subject.inThread, ownFolder: __dirname, now };
  const caught = await trace(check.subject, plan, options).catch(() => undefined);
  if (thrown.length > 0) throw thrown[0];
  if (caught) writeFileSync(join(check.folder, 'trace.json'), JSON.stringify(caught));
}

/**
 * A round is three snapshots, or two if nothing grows. A leak must show again in a longer round,
 * which a cache that was still filling does not.
 * @param {Check} check
 * @param {() => unknown} work
 */
async function measure(check, work) {
  let calls = await warmUp(check, work);
  const snapshots = [await check.snapshot()];
  for (let number = 1; ; number++) {
    const start = now();
    let workMs = 0;
    let result;
    do {
      const before = now();
      await repeat(work, calls);
      workMs += now() - before;
      snapshots.push(await check.snapshot());
      result = await judge(check, calls, '--probes');
    } while (snapshots.length < 3 && result.verdict !== 'clean');
    const next = result.verdict === 'clean' ? 0 : callsForNextRound(check, result, { calls, number, workMs, otherMs: now() - start - workMs });
    if (!next) return { calls, result };
    for (const path of snapshots.splice(0, 2)) rmSync(path);
    calls = next;
  }
}

/** Gives the JSON of `leaks`, and a way to have it as text. @param {Check} check @param {() => unknown} work */
async function examine(check, work) {
  const { calls, result } = await measure(check, work);
  if (result.verdict !== 'clean') await traceLeaks(check, work, calls, result);
  delete result.probes;
  await check.report(...seriesArguments(check, calls));
  return {
    result: result.verdict === 'clean' ? result : await judge(check, calls),
    describe: () => check.describe('leaks', ...seriesArguments(check, calls)),
  };
}

module.exports = { examine };
