'use strict';
// A polling loop returns the promise of its next turn, so each turn's promise waits on the one after it for ever.
const { run, FIXED } = require('./lib/harness');

let wakePoller;
const nextJob = () => new Promise((resolve) => { wakePoller = resolve; });

function pollQueue() {
  return nextJob().then(() => {
    const rest = pollQueue();
    return FIXED ? undefined : rest;
  });
}

pollQueue();
run({ rounds: 8000, round(i) { wakePoller(i); } });
