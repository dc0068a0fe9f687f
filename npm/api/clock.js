// Real time, whatever a test has done to the global clock and timers.
'use strict';
const { performance } = require('node:perf_hooks');
const { setImmediate, setInterval, clearInterval, setTimeout, clearTimeout } = require('node:timers');

const CLOSING_TURNS = 4;

const now = performance.now.bind(performance);

/** @param {number} ms @returns {Promise<void>} */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Gives undefined if the promise takes longer.
 * @template T
 * @param {number} ms @param {Promise<T>} promise
 * @returns {Promise<T | undefined>}
 */
function within(ms, promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Lets timers and input be handled. @returns {Promise<void>} */
const breathe = () => new Promise((resolve) => setImmediate(resolve));

/**
 * A snapshot stops the thread, perhaps for longer than a server in it keeps idle connections. This
 * lets the timers that are overdue close them, and the client notice, before the work goes on.
 */
async function catchUp() {
  await sleep(0);
  for (let turn = 0; turn < CLOSING_TURNS; turn++) await breathe();
}

/** Gives the function that stops the calls. @param {number} ms @param {() => void} tick */
function every(ms, tick) {
  const timer = setInterval(tick, ms);
  return () => clearInterval(timer);
}

/** Libraries of fake timers also replace those of `node:timers`, so these are real only if they were taken first. */
function requireRealTimers() {
  const timer = setInterval(() => {}, 1000);
  const isReal = '_idleTimeout' in Object(timer);
  clearInterval(timer);
  if (!isReal)
    throw new Error('timers were faked before heapflame was loaded, and a check needs the real ones.\nImport heapflame before you fake them.');
}

/**
 * Node does not wait for what V8 does in a task of its own, and may sleep through it.
 * @template T
 * @param {Promise<T>} promise
 */
const stayAwakeFor = (promise) => promise.finally(every(10, () => {}));

module.exports = { now, sleep, within, breathe, catchUp, every, requireRealTimers, stayAwakeFor };
