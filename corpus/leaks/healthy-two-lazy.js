'use strict';
// HEALTHY. Two different one-time loads on one object, one in each interval.
const { run, text } = require('./lib/harness');
class Services {
  get geo() { return this.geoIndex ??= Array.from({ length: 4000 }, (_, i) => ({ i, city: text(200, i) })); }
  get spelling() { return this.dictionary ??= new Set(Array.from({ length: 9000 }, (_, i) => text(80, i))); }
}
const services = new Services();
run({ round(i) { if (i > 500) services.geo.at(i); if (i > 1500) services.spelling.has('a'); } });
