'use strict';
// A mark stays in Node's buffer until it is cleared.
const { run, FIXED } = require('./lib/harness');

function handleJob(id) {
  performance.mark('job-start', { detail: { id } });
  if (FIXED) performance.clearMarks('job-start');
}

run({ rounds: 4000, round: handleJob });
