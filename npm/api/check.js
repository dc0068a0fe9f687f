// What every check has: its turn, a heap, a folder, and heapflame to ask.
'use strict';
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { addLengths } = require('../../record/trace/heapflame-lengths.js');
const engine = require('../engine.js');
const { CALLER_FILE, Caller } = require('./caller.js');
const { now, requireRealTimers, sleep } = require('./clock.js');
const { sourceOf } = require('./options.js');
const { openPage } = require('./page.js');
const { openThread } = require('./thread.js');

/** @typedef {import('../index.js').LeakOptions} Options */

const SETTLE_MS = 20;
const TIME_LIMIT_MS = 30_000;
const LEAST_PATIENCE_MS = 5000; // for one call, however short the time limit is

class Check {
  /** @param {import('./heap.js').Heap} heap @param {Caller} caller @param {string} folder @param {Options} options */
  constructor(heap, caller, folder, options) {
    this.heap = heap;
    this.caller = caller;
    this.folder = folder;
    this.options = options;
    this.ignored = [options.ignore ?? []].flat().map(sourceOf);
    this.start = now();
    this.snapshotCount = 0;
  }

  elapsedMs() {
    return now() - this.start;
  }

  /** The wait lets finalizers run, and ends the job that a WeakRef keeps its target for. */
  async collect() {
    await sleep(0);
    await this.heap.send('HeapProfiler.collectGarbage');
    await sleep(SETTLE_MS);
  }

  /** Snapshots and traces hold the program's data and source, so only their owner may read them. @param {string} name @param {string} text */
  writePrivately(name, text) {
    const path = join(this.folder, name);
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }

  async snapshot({ withLengths = false } = {}) {
    const path = this.writePrivately(`${++this.snapshotCount}.heapsnapshot`, '');
    await this.collect();
    await this.heap.snapshot(path);
    if (withLengths) await addLengths(this.heap, path, await this.heap.contextId());
    return path;
  }

  /** Runs a command of heapflame's on files in the folder. @param {string[]} args */
  ask(...args) {
    const maps = [this.options.sourceMaps ?? []].flat().map((folder) => `--source-maps=${folder}`);
    const answer = engine.run([...args, ...maps]);
    if (answer.status > 1) throw new Error(answer.stderr.trim());
    return answer;
  }

  /**
   * The answer as a runner should print it. Commands are offered only for files that are kept.
   * @param {string[]} args
   */
  describe(...args) {
    const { stdout, stderr } = this.ask(...args);
    const { keep } = this.options;
    const text = keep ? stdout : stdout.replace(/^ *next: .*\n/gm, '');
    const files = keep ? `The report is ${join(this.folder, 'report.html')}` : "For the snapshots and a report, pass { keep: 'FOLDER' }.";
    return [text.trim(), stderr.trim(), files].filter(Boolean).join('\n\n').replace(/\n{3,}/g, '\n\n');
  }

  /** @param {string[]} args What follows `heapflame report`. */
  report(...args) {
    if (this.options.keep) this.ask('report', ...args, '--output', join(this.folder, 'report.html'));
  }
}

/**
 * @template T
 * @param {Options} options
 * @param {(check: Check) => Promise<T>} body
 */
async function runNow(options, body) {
  requireRealTimers();
  const parent = resolve(options.keep ?? tmpdir());
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, 'heapflame-'));
  writeFileSync(join(folder, '.gitignore'), '*\n');
  const remove = () => options.keep || rmSync(folder, { recursive: true, force: true });
  process.on('exit', remove); // as when a runner gives up on the test
  const caller = new Caller(Math.max(options.timeLimit ?? TIME_LIMIT_MS, LEAST_PATIENCE_MS));
  let heap;
  try {
    heap = options.page === undefined ? openThread() : await openPage(options.page);
    return await body(new Check(heap, caller, folder, options));
  } finally {
    caller.stop();
    process.off('exit', remove);
    remove();
    await heap?.close();
  }
}

function isInsideCheck() {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, 'stackTraceLimit', Infinity);
  const { stack } = new Error();
  Reflect.set(Error, 'stackTraceLimit', limit);
  return String(stack).includes(CALLER_FILE);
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
  if (isInsideCheck()) throw new Error('a check was started inside the function of another, and each would wait for the other.\nRun them one after the other.');
  const result = queue.then(() => runNow(options, body));
  queue = result.then(() => {}, () => {});
  return result;
}

module.exports = { Check, TIME_LIMIT_MS, runCheck };
