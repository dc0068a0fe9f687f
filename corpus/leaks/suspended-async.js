'use strict';
// A semaphore's permit is not given back after an error. Every later call waits for ever, with its locals.
const { run, text, FIXED } = require('./lib/harness');

class Semaphore {
  constructor(permits) {
    this.permits = permits;
    this.permitWaiters = [];
  }
  async acquire() {
    if (this.permits > 0) this.permits--;
    else await new Promise((resolve) => this.permitWaiters.push(resolve));
  }
  release() {
    if (this.permitWaiters.length) this.permitWaiters.shift()();
    else this.permits++;
  }
}

const exportSlots = new Semaphore(2);
async function exportReport(id) {
  const rows = [text(800, id), text(800, -id)];
  await exportSlots.acquire();
  if (id % 10 === 0) {
    if (FIXED) exportSlots.release();
    throw new Error('disk full');
  }
  exportSlots.release();
  return rows.join('\n');
}

run({ rounds: 500, async round(i) { exportReport(i).catch(() => {}); } });
