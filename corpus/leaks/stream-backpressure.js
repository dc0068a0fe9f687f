'use strict';
// The producer ignores what write() returns, and the stream takes only one chunk in ten.
const { Writable } = require('stream');
const { run, FIXED } = require('./lib/harness');

let finishWrite = null;
const metricsSink = new Writable({
  highWaterMark: 16384,
  write(chunk, encoding, callback) { finishWrite = callback; },
});

run({
  round(i) {
    if (!FIXED || !metricsSink.writableNeedDrain) metricsSink.write(Buffer.alloc(1200, i & 255));
    if (i % 10 === 0 && finishWrite) {
      const callback = finishWrite;
      finishWrite = null;
      callback();
    }
  },
});
