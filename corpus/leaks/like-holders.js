'use strict';
// Each of 24 gauges keeps the readings that were never sent. Alone, none is above the noise floor.
const { run, text, FIXED } = require('./lib/harness');

class Gauge {
  constructor() {
    this.unsentReadings = [];
  }
  record(reading) {
    this.unsentReadings.push(reading);
    if (FIXED) this.unsentReadings.length = 0;
  }
}

const names = ['cpu', 'disk', 'queue', 'pool', 'cache', 'socket'];
const gauges = Object.fromEntries(names.map((name) => [name, { least: new Gauge(), most: new Gauge(), mean: new Gauge(), last: new Gauge() }]));

run({
  rounds: 60,
  warmup: 20,
  round(i) {
    for (const group of Object.values(gauges)) for (const gauge of Object.values(group)) gauge.record({ note: text(300, i) });
  },
});
