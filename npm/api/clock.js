// Real time, whatever a test has done to the global clock and timers.
'use strict';
const { performance } = require('node:perf_hooks');
const { setImmediate, setInterval, clearInterval, setTimeout } = require('node:timers');

const now = performance.now.bind(performance);

/** @param {number} ms @returns {Promise<void>} */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Lets timers and input be handled. @returns {Promise<void>} */
const breathe = () => new Promise((resolve) => setImmediate(resolve));

/**
 * Node does not wait for what V8 does in a task of its own, and may sleep through it.
 * @template T
 * @param {Promise<T>} promise
 */
function stayAwakeFor(promise) {
  const timer = setInterval(() => {}, 10);
  return promise.finally(() => clearInterval(timer));
}

module.exports = { now, sleep, breathe, stayAwakeFor };
