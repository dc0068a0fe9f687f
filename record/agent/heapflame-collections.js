// Counts a thread's garbage collections. heapflame sends this whole text with each call, so it requires no other script
// of ours, and keeps its state on `process`. The preload makes the first call, so that none is missed.
'use strict';

const COUNTER = Symbol.for('heapflame-collections');

// V8 keeps some kilobytes for each collection until we ask, so counting stops if heapflame has stopped asking.
const PATIENCE_MS = 10_000;

/** @type {any} */
const node = globalThis.process;

/** @param {typeof import('node:v8')} v8 */
function startCounting(v8) {
  const counter = { profiler: new v8.GCProfiler(), wasAsked: true };
  const timer = setInterval(() => {
    if (!counter.wasAsked) {
      clearInterval(timer);
      counter.profiler.stop();
      delete node[COUNTER];
    }
    counter.wasAsked = false;
  }, PATIENCE_MS).unref();
  Object.defineProperty(node, COUNTER, { value: counter, configurable: true });
  return counter;
}

/** Gives the collections since the last call. @param {typeof import('node:v8')} [v8] */
function takeCollections(v8 = node?.getBuiltinModule?.('v8') ?? node?.mainModule?.require('v8')) {
  const counter = node?.[COUNTER] ?? (v8?.GCProfiler && startCounting(v8));
  if (!counter) return undefined;
  /** @type {{ gcType: string, cost: number }[]} */
  const steps = counter.profiler.stop()?.statistics ?? [];
  counter.profiler.start();
  counter.wasAsked = true;
  return {
    young: steps.filter(({ gcType }) => /^(Scavenge|Minor)/.test(gcType)).length,
    full: steps.filter(({ gcType }) => gcType === 'MarkSweepCompact').length,
    microseconds: Math.round(steps.reduce((sum, { cost }) => sum + cost, 0)),
  };
}

module.exports = { takeCollections };
