'use strict';
// A job that can never succeed goes back on a doubly linked queue with no limit on attempts.
const { run, text, FIXED } = require('./lib/harness');

class JobQueue {
  constructor() { this.oldestJob = this.newestJob = null; }
  push(job) {
    const link = { job, prev: this.newestJob, next: null };
    if (this.newestJob) this.newestJob.next = link;
    else this.oldestJob = link;
    this.newestJob = link;
  }
  shift() {
    const link = this.oldestJob;
    if (!link) return null;
    this.oldestJob = link.next;
    if (link.next) link.next.prev = null;
    else this.newestJob = null;
    return link.job;
  }
}

const retryQueue = new JobQueue();
run({
  rounds: 3000,
  round(i) {
    retryQueue.push({ payload: text(500, i), malformed: i % 2 === 0, attempts: 0 });
    for (let k = 0; k < 4; k++) {
      const job = retryQueue.shift();
      if (job?.malformed && (++job.attempts < 3 || !FIXED)) retryQueue.push(job);
    }
  },
});
