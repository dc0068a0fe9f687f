'use strict';
// HEALTHY. A ring of 2000 spans is full from the start, and all of it is overwritten in each interval.
const { run, text } = require('./lib/harness');

const tracer = { traceSlots: new Array(2000).fill(null), written: 0 };

run({
  warmup: 2000,
  rounds: 3000,
  round(i) { tracer.traceSlots[tracer.written++ % 2000] = { span: i, detail: text(400 + (i * 31) % 400, i) }; },
});
