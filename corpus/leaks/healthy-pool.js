'use strict';
// HEALTHY. A pool grows until it covers the peak of 64 encoders at once, then reuses them.
const { run } = require('./lib/harness');

class Encoder { constructor() { this.scratch = Buffer.alloc(32768); } }
const idleEncoders = [];

run({
  round(i) {
    const busy = Array.from({ length: Math.min(64, 1 + (i >> 4)) }, () => idleEncoders.pop() ?? new Encoder());
    for (const encoder of busy) encoder.scratch[0] = i;
    idleEncoders.push(...busy);
  },
});
