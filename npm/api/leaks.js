// Repeats the work between snapshots until heapflame is sure, and traces what it finds.
'use strict';
const { rmSync } = require('node:fs');
const { inspect, types } = require('node:util');
const { trace } = require('../../record/trace/heapflame-tracer.js');
const { TIME_LIMIT_MS } = require('./check.js');
const { breathe, catchUp, now } = require('./clock.js');
const { GENERATOR } = require('./options.js');
const { runnersHolders } = require('./runners.js');

/**
 * @typedef {import('./check.js').Check} Check
 * @typedef {import('../index.js').LeakResult} Result
 */

const WARM_UP_MS = 400;
const FEWEST_CALLS = 10;
const MOST_CALLS = 4000; // in the warm-up: work may run out of input, or slow down
const LONGER = 3; // times as many calls in the next intervals
const LEAST_LONGER = 1.5;
const MANY_CALLS = 1000;
const ENOUGH_SLOW_CALLS = 90;
const SLOW_INTERVAL_MS = 2000;
const MOST_RETRIES = 2; // after three snapshots that settled nothing
const MOST_GAIN_BYTES = 16e6; // in one interval, to keep the snapshots small
const PLAIN_GAIN_BYTES = 2e5; // more calls would show it no better
const BREATH_MS = 10;
const TRACED_CALLS = 50;
const TRACING_MS = 4000;
const MOST_TRACINGS = 4;

/**
 * Calls the work `count` times, or until `isEnough`, and says how often that was.
 * @param {() => unknown} work
 * @param {number} count
 * @param {(done: number) => Promise<boolean>} [isEnough]
 */
async function repeat(work, count, isEnough) {
  await catchUp();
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

/**
 * Gives the number of calls that make an interval: as many as fit in a moment, unless they leave so
 * much behind that the snapshots would be slow.
 * @param {Check} check
 * @param {() => unknown} work
 */
async function warmUp(check, work) {
  const { iterations, timeLimit = TIME_LIMIT_MS } = check.options;
  if (iterations) return repeat(work, iterations);
  await work(); // the first call loads and compiles
  const start = now();
  const base = await check.heap.usedBytes();
  /** @param {number} bytes */
  const hasGained = async (bytes) => (await check.heap.usedBytes()) - base > bytes;
  /** @param {number} bytes */
  const hasKept = async (bytes) => (await hasGained(bytes)) && (await check.collect(), hasGained(bytes));

  let calls = 0;
  /** @param {number} more */
  const isEnough = async (more) =>
    now() - start >= (calls + more < FEWEST_CALLS ? timeLimit / 4 : Math.min(WARM_UP_MS, timeLimit / 4)) ||
    ((await hasGained(4 * MOST_GAIN_BYTES)) && hasKept(MOST_GAIN_BYTES));
  do calls += await repeat(work, Math.max(calls, MANY_CALLS), isEnough);
  while (calls >= MANY_CALLS && calls < MOST_CALLS && !(await isEnough(0)) && !(await hasKept(PLAIN_GAIN_BYTES)));
  return calls;
}

/** The arguments that `leaks` and `report` share. @param {Check} check @param {number} calls */
const seriesArguments = ({ folder, ignored }, calls) => [
  folder,
  `--iterations=${calls}`,
  ...ignored.map((pattern) => `--ignore=${pattern}`),
];

/** @param {Check} check @param {number} calls @param {string[]} more @returns {Result} */
const judge = (check, calls, ...more) => JSON.parse(check.ask('leaks', ...seriesArguments(check, calls), '--format=json', ...more).stdout);

/** @typedef {{ calls: number, workMs: number, otherMs: number }} Interval */

/** Whether it is so long that a small cache would have filled. @param {Interval} interval */
const isConvincing = ({ calls, workMs }) => calls >= MANY_CALLS || (calls >= ENOUGH_SLOW_CALLS && workMs >= SLOW_INTERVAL_MS);

/** The calls for two longer intervals, or 0 if time or memory is short. @param {Check} check @param {Result} result @param {Interval} last */
function lengthen(check, result, { calls, workMs, otherMs }) {
  const { iterations, timeLimit = TIME_LIMIT_MS } = check.options;
  const gainBytes = Math.max(...result.leaks.map(({ bytes }) => bytes[bytes.length - 1] - bytes[bytes.length - 2]), 1);
  const affordable = ((timeLimit - check.elapsedMs()) / 2 - otherMs) / workMs;
  const factor = Math.min(LONGER, affordable, MOST_GAIN_BYTES / gainBytes);
  return !iterations && factor >= LEAST_LONGER ? Math.floor(calls * factor) : 0;
}

/**
 * A failure of tracing leaves the finding as it is. One of the work ends the tracing, and is given.
 * @param {Check} check @param {() => unknown} work @param {number} calls @param {any} plan
 * @returns {Promise<{ error: unknown } | undefined>}
 */
async function traceLeaks(check, work, calls, plan) {
  const failure = new AbortController();
  const batch = () => repeat(work, Math.min(Math.ceil(calls / 10), TRACED_CALLS)).catch((error) => failure.abort({ error }));
  const { signal } = failure;
  const options = { work: batch, signal, limitMs: TRACING_MS, inThread: check.heap.inThread, isTest: true, ownFolder: __dirname, now };
  const caught = await trace(check.heap, plan, options).catch(() => undefined);
  if (caught) check.writePrivately('trace.json', JSON.stringify(caught));
  return signal.reason;
}

/**
 * One interval in which nothing grows is a pass. Growth must show again in two longer ones, which
 * that of a cache that was still filling does not.
 * @param {Check} check
 * @param {() => unknown} work
 */
async function measure(check, work) {
  let calls = await warmUp(check, work);
  let retries = MOST_RETRIES;
  const snapshots = [await check.snapshot({ withLengths: true })];
  /** @param {number} count */
  const keepLast = (count) => snapshots.splice(0, snapshots.length - count).forEach((path) => rmSync(path));
  for (let isFirst = true; ; isFirst = false) {
    const start = now();
    await repeat(work, calls);
    const workMs = now() - start;
    snapshots.push(await check.snapshot({ withLengths: true }));
    const result = judge(check, calls, '--probes');
    if (result.verdict === 'clean') return { calls, result };

    const interval = { calls, workMs, otherMs: now() - start - workMs };
    const isWhole = snapshots.length === 3;
    const isUnsure = isWhole ? !result.settled : isFirst || !isConvincing(interval);
    if (isWhole && (!isUnsure || retries-- === 0)) return { calls, result };
    const longer = isUnsure && lengthen(check, result, interval);
    keepLast(longer ? 1 : 2);
    calls = longer || calls;
  }
}

/**
 * Traces the findings, and sets aside those that turn out to be the runner's. That may bring
 * smaller ones to light, which are traced in their turn.
 * @param {Check} check @param {() => unknown} work @param {number} calls @param {Result} result
 */
async function explain(check, work, calls, result) {
  let failure;
  for (let round = 0; round < MOST_TRACINGS && result.verdict !== 'clean' && !failure; round++) {
    failure = await traceLeaks(check, work, calls, result);
    result = judge(check, calls);
    const patterns = runnersHolders(result);
    if (patterns.length === 0) break;
    check.ignored.push(...patterns);
    result = judge(check, calls, '--probes');
  }
  delete result.probes;
  return { result, failure };
}

/** Gives the JSON of `leaks`, and a way to have it as text. @param {Check} check @param {() => unknown} given */
async function examine(check, given) {
  async function work() {
    if (types.isGeneratorObject(await check.caller.call(given))) throw new TypeError(GENERATOR);
  }
  const { calls, result: untraced } = await measure(check, work);
  const { result, failure } = await explain(check, work, calls, untraced);
  // The leak may be what broke the work, so the error must not take the finding's place.
  if (failure && result.verdict === 'clean') throw failure.error;
  const warnings = failure ? [`the work threw after the verdict, while it was traced: ${inspect(failure.error).split('\n')[0]}`] : [];
  result.warnings.push(...warnings);
  check.report(...seriesArguments(check, calls));
  const describe = () => [check.describe('leaks', ...seriesArguments(check, calls)), ...warnings].join('\n\nWarning: ');
  return { result, describe };
}

module.exports = { examine };
