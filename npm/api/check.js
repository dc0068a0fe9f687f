// What every check has: its options, its turn, a heap, a folder, and heapflame to ask.
'use strict';
const { mkdirSync, mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { inspect, types } = require('node:util');
const engine = require('../engine.js');
const { now, sleep } = require('./clock.js');
const { openSubject } = require('./subject.js');

/** @typedef {import('../index.js').LeakOptions} Options */

const SETTLE_MS = 20;

/** @param {unknown} value */
const isPath = (value) => typeof value === 'string' && value !== '';
/** @param {unknown} value */
const isPattern = (value) => isPath(value) || (types.isRegExp(value) && !value.ignoreCase);

/** @type {Record<string, [expected: string, accepts: (value: any) => boolean]>} */
const OPTIONS = {
  page: ['a page', (value) => Object(value) === value],
  sourceMaps: ['a folder, or an array of them', (value) => [value].flat().every(isPath)],
  keep: ['a folder', isPath],
  timeLimit: ['a number of milliseconds', (value) => typeof value === 'number' && value > 0],
  iterations: ['a whole number above 0', (value) => Number.isSafeInteger(value) && value > 0],
  ignore: ['a pattern without the i flag, or an array of them', (value) => [value].flat().every(isPattern)],
};

/** @param {unknown} work @param {object} options @param {string[]} allowed */
function validate(work, options, allowed) {
  if (typeof work !== 'function') throw new TypeError(`heapflame needs a function to call, not ${inspect(work, { depth: 0 })}`);
  for (const [name, value] of Object.entries(options)) {
    if (!allowed.includes(name)) throw new TypeError(`there is no option \`${name}\`, only ${allowed.join(', ')}`);
    const [expected, accepts] = OPTIONS[name];
    if (value !== undefined && !accepts(value)) throw new TypeError(`\`${name}\` must be ${expected}, not ${inspect(value)}`);
  }
}

class Check {
  /** @param {import('./subject.js').Subject} subject @param {string} folder @param {Options} options */
  constructor(subject, folder, options) {
    this.subject = subject;
    this.folder = folder;
    this.options = options;
    this.ignored = [options.ignore ?? []].flat().map((pattern) => (typeof pattern === 'string' ? pattern : pattern.source));
    this.start = now();
    this.snapshotCount = 0;
  }

  elapsedMs() {
    return now() - this.start;
  }

  /** The wait lets finalizers run, and ends the job that a WeakRef keeps its target for. */
  async collect() {
    await sleep(0);
    await this.subject.send('HeapProfiler.collectGarbage');
    await sleep(SETTLE_MS);
  }

  async snapshot() {
    const path = join(this.folder, `${++this.snapshotCount}.heapsnapshot`);
    await this.collect();
    await this.subject.snapshot(path);
    return path;
  }

  /** Runs a command of heapflame's on files in the folder. @param {string[]} args */
  async ask(...args) {
    const maps = [this.options.sourceMaps ?? []].flat().map((folder) => `--source-maps=${folder}`);
    const answer = await engine.run([...args, ...maps]);
    if (answer.status > 1) throw new Error(answer.stderr.trim());
    return answer;
  }

  /**
   * The answer as a runner should print it. Commands are offered only for files that are kept.
   * @param {string[]} args
   */
  async describe(...args) {
    const { stdout, stderr } = await this.ask(...args);
    const { keep } = this.options;
    const text = keep ? stdout : stdout.replace(/^ *next: .*\n/gm, '');
    const files = keep ? `The report is ${join(this.folder, 'report.html')}` : "For the snapshots and a report, pass { keep: 'FOLDER' }.";
    return [text.trim(), stderr.trim(), files].filter(Boolean).join('\n\n').replace(/\n{3,}/g, '\n\n');
  }

  /** @param {string[]} args What follows `heapflame report`. */
  async report(...args) {
    if (this.options.keep) await this.ask('report', ...args, '--output', join(this.folder, 'report.html'));
  }
}

/**
 * @template T
 * @param {Options} options
 * @param {(check: Check) => Promise<T>} body
 */
async function runNow(options, body) {
  const parent = resolve(options.keep ?? tmpdir());
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, 'heapflame-'));
  const remove = () => options.keep || rmSync(folder, { recursive: true, force: true });
  process.on('exit', remove); // as when a runner gives up on the test
  let subject;
  try {
    subject = await openSubject(options.page);
    return await body(new Check(subject, folder, options));
  } finally {
    process.off('exit', remove);
    remove();
    await subject?.close();
  }
}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Checks wait their turn, since each would see the others' objects as its own.
 * @template T
 * @param {Options} options
 * @param {(check: Check) => Promise<T>} body
 */
function runCheck(options, body) {
  const result = queue.then(() => runNow(options, body));
  queue = result.then(() => {}, () => {});
  return result;
}

module.exports = { Check, OPTIONS, runCheck, validate };
