// How the program's threads talk to the watcher, which is the one thread that talks to heapflame.
'use strict';
const { join } = require('node:path');
const { BroadcastChannel, Worker } = require('node:worker_threads');

/**
 * @typedef {{ task: 'leave', threadId: number, status?: number } | { task: 'die', signal: string }
 *   | { task: 'testFile', threadId: number } | { task: 'emit', event: string, [param: string]: unknown }} Request
 */

const CHANNEL = 'heapflame';
const PATIENCE_MS = 10_000;
const START_PATIENCE_MS = 60_000; // heapflame may first have to learn this Node's heap layout

// The steps of a request, in the cell that comes with it.
const ASKED = 0;
const HEARD = 1;
const DONE = 2;

/** @param {number} length */
const sharedCells = (length) => new Int32Array(new SharedArrayBuffer(4 * length));

/** Gives the cell that shows the request's progress. @param {Request} request */
function tell(request) {
  const step = sharedCells(1);
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage({ request, step });
  channel.close();
  return step;
}

/** Blocks until the watcher has done it. The inspector's calls still get through. @param {Request} request */
function ask(request) {
  const step = tell(request);
  if (Atomics.wait(step, 0, ASKED, PATIENCE_MS) !== 'timed-out') Atomics.wait(step, 0, HEARD);
}

/** @param {unknown} problem */
const report = (problem) => tell({ task: 'emit', event: 'problem', text: String(problem) });

/**
 * @param {object} data For heapflame-watcher.js.
 * @param {(path: string) => boolean} snapshot
 */
function startWatcher(data, snapshot) {
  const ready = sharedCells(1);
  const resourceLimits = { codeRangeSizeMb: 16 }; // the usual range may not fit under the program's `ulimit`
  const options = { env: {}, execArgv: ['--expose-internals', '--no-warnings'], resourceLimits, workerData: { ...data, ready } };
  const watcher = new Worker(join(__dirname, 'heapflame-watcher.js'), options);
  watcher.on('error', () => {}); // heapflame sees the connection close
  watcher.on('message', ({ path, step }) => {
    if (Atomics.compareExchange(step, 0, ASKED, HEARD) === ASKED) watcher.postMessage(snapshot(path));
  });
  watcher.unref();
  if (Atomics.wait(ready, 0, ASKED, PATIENCE_MS) !== 'timed-out') Atomics.wait(ready, 0, HEARD, START_PATIENCE_MS);
}

module.exports = { CHANNEL, ASKED, HEARD, DONE, ask, report, sharedCells, startWatcher, tell };
