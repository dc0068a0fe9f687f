'use strict';
// Errors chained by cause; their unformatted stacks pin receivers.
const { run, text, FIXED } = require('./lib/harness');
class SyncJob {
  constructor(id) { this.rows = text(2000, id); }
  push(previous) { throw new Error('upstream refused', { cause: previous }); }
}
class CircuitBreaker {
  lastFailure = null;
  async call(job) {
    try { await job.push(FIXED ? undefined : this.lastFailure); } catch (error) { this.lastFailure = error; }
  }
}
const breaker = new CircuitBreaker();
run({ rounds: 400, round: (i) => breaker.call(new SyncJob(i)) });
