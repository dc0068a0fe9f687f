// Repeats the work between snapshots until heapflame is sure, and traces what it finds.
'use strict';
const { rmSync } = require('node:fs');
const { inspect, types } = require('node:util');
const { trace } = require('../../record/trace/heapflame-tracer.js');
const { TIME_LIMIT_MS } = require('./check.js');
const { breathe, catchUp, now } = require('./clock.js');
const { GENERATOR } = require('./options.js');

/**
 * @typedef {import('./check.js').Check} Check
 * @typedef {object} Look
 * @property {import('../index.js').LeakResult} result
 * @property {import('../../record/trace/heapflame-tracer.js').Probe[]} probes
 * @property {{ move: 'stop' | 'give-up' | 'slide' | 'restart', iterations: number }} pacing
 */

const WARM_UP_MS = 400;
const FEWEST_CALLS = 10;
const MOST_CALLS = 4000; // in the warm-up: work may run out of input, or slow down
const MANY_CALLS = 1000;
const MOST_GAIN_BYTES = 16e6; // in the warm-up, to keep the snapshots small
const PLAIN_GAIN_BYTES = 2e5; // more calls would show it no better
const BREATH_MS = 10;
const TRACED_CALLS = 50;
const TRACING_MS = 4000;
const MOST_TRACINGS = 4;
const LONGEST_SECONDS = 1e6; // stands for a time limit of Infinity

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

/** The snapshots that are being judged: up to three, with the same number of calls between them. */
class Series {
  /** @param {Check} check @param {() => unknown} work @param {number} calls */
  constructor(check, work, calls) {
    this.check = check;
    this.work = work;
    this.calls = calls;
    /** @type {string[]} */
    this.snapshots = [];
    this.earlierLooks = -1;
    this.workMs = 0;
    this.snapshotMs = 0;
  }

  /** Runs one interval, of which the snapshot at its end is kept with as many earlier ones. @param {number} kept */
  async extend(kept) {
    for (const path of this.snapshots.splice(0, Math.max(this.snapshots.length - kept, 0))) rmSync(path);
    if (this.snapshots.length === 0) this.snapshots.push(await this.check.snapshot({ withLengths: true }));
    const start = now();
    await repeat(this.work, this.calls);
    this.workMs = now() - start;
    this.snapshots.push(await this.check.snapshot({ withLengths: true }));
    this.snapshotMs = now() - start - this.workMs;
    this.earlierLooks++;
  }

  /** What `leaks` and `report` share. */
  arguments() {
    const { folder, ignored } = this.check;
    return [folder, `--iterations=${this.calls}`, ...ignored.map((pattern) => `--ignore=${pattern}`)];
  }

  /** heapsnap/series/stopping.h decides what comes next. @returns {Look} */
  judge() {
    const { iterations, timeLimit = TIME_LIMIT_MS } = this.check.options;
    const leftMs = iterations ? 0 : Math.max(timeLimit - this.check.elapsedMs(), 0); // with no time, intervals stay as they are
    const seconds = [this.workMs, this.snapshotMs, leftMs].map((ms) => Math.min(Math.ceil(ms) / 1000, LONGEST_SECONDS));
    const { stdout } = this.check.ask('leaks', ...this.arguments(), '--format=json', '--probes', `--pacing=${[this.earlierLooks, ...seconds]}`);
    const { probes, pacing, ...result } = JSON.parse(stdout);
    return { result, probes, pacing };
  }
}

/**
 * A failure of tracing leaves the finding as it is. One of the work ends the tracing, and is given.
 * @param {Series} series @param {Look} plan
 * @returns {Promise<{ error: unknown } | undefined>}
 */
async function traceLeaks({ check, work, calls }, plan) {
  const failure = new AbortController();
  const batch = () => repeat(work, Math.min(Math.ceil(calls / 10), TRACED_CALLS)).catch((error) => failure.abort({ error }));
  const { signal } = failure;
  const options = { work: batch, signal, limitMs: TRACING_MS, inThread: check.heap.inThread, isTest: true, ownFolder: __dirname, now };
  const caught = await trace(check.heap, plan, options).catch(() => undefined);
  if (caught) check.writePrivately('trace.json', JSON.stringify(caught));
  return signal.reason;
}

/** @param {string} text */
const exactly = (text) => `^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`;

/** Patterns for `--ignore`, which keep these holders aside once the trace that showed them to be the runner's is replaced. @param {Look['result']} result */
const runnersHolders = ({ dismissed }) =>
  dismissed.flatMap(({ known_case: knownCase, path, holder }) => (knownCase === 'test-runner' && path ? [`${exactly(path)}|${exactly(holder)}`] : []));

/**
 * Traces the findings, and sets aside those that turn out to be the runner's. That may bring
 * smaller ones to light, which are traced in their turn.
 * @param {Series} series @param {Look} look
 */
async function explain(series, look) {
  let failure;
  for (let round = 0; round < MOST_TRACINGS && look.result.verdict !== 'clean' && !failure; round++) {
    failure = await traceLeaks(series, look);
    look = series.judge();
    const patterns = runnersHolders(look.result).filter((pattern) => !series.check.ignored.includes(pattern));
    if (patterns.length === 0) break;
    series.check.ignored.push(...patterns);
    look = series.judge();
  }
  // The leak may be what broke the work, so the error must not take the finding's place.
  if (failure && look.result.verdict === 'clean') throw failure.error;
  return { ...look, warnings: failure ? [`the work threw after the verdict, while it was traced: ${inspect(failure.error).split('\n')[0]}`] : [] };
}

/** @param {Look} look */
const isFinal = ({ pacing }) => pacing.move === 'stop' || pacing.move === 'give-up';

/** Runs intervals until heapflame says to stop, and traces what it has found by then. @param {Series} series */
async function settle(series) {
  for (let kept = 0; ; ) {
    await series.extend(kept);
    const look = series.judge();
    if (isFinal(look)) {
      const explained = await explain(series, look);
      if (explained.result.verdict !== 'clean' || isFinal(explained)) return explained;
    }
    // The traced calls came after the last snapshot, so they would count as part of the next interval.
    kept = isFinal(look) ? 0 : look.pacing.move === 'restart' ? 1 : 2;
    series.calls = look.pacing.iterations;
  }
}

/** Gives the JSON of `leaks`, and a way to have it as text. @param {Check} check @param {() => unknown} given */
async function examine(check, given) {
  async function work() {
    if (types.isGeneratorObject(await check.caller.call(given))) throw new TypeError(GENERATOR);
  }
  const series = new Series(check, work, await warmUp(check, work));
  const { result, pacing, warnings } = await settle(series);
  result.warnings.push(...warnings);
  check.report(...series.arguments());
  const describe = () => [check.describe('leaks', ...series.arguments()), ...warnings].join('\n\nWarning: ');
  if (result.verdict === 'clean' && pacing.move === 'give-up')
    throw new Error(
      `heapflame could not tell whether the work leaks: the heap was still changing after ${series.earlierLooks + 1} intervals.\n` +
        `Give a higher \`iterations\` than ${series.calls}, or a longer \`timeLimit\`.`,
    );
  return { result, describe };
}

module.exports = { examine };
