'use strict';
// A histogram keeps every sample to work out percentiles. The samples are plain doubles, not objects.
const { run, FIXED } = require('./lib/harness');

class Histogram {
  constructor() {
    this.latencySamples = [];
    this.count = 0;
  }
  observe(ms) { this.latencySamples[FIXED ? this.count++ % 1024 : this.count++] = ms; }
}

const histogram = new Histogram();
run({ round(i) { for (let k = 0; k < 100; k++) histogram.observe(i / 7 + k + 0.5); } });
