'use strict';
// HEALTHY. An lru-cache bounded by bytes reaches its limit in the first interval. Its entries vary in size.
const { LRUCache } = require('lru-cache');
const { run, text } = require('./lib/harness');

const responseCache = new LRUCache({ maxSize: 1500000, sizeCalculation: (response) => response.body.length });

run({ rounds: 2000, round(i) { responseCache.set('/page/' + i, { body: text(500 + (i * 97) % 1500, i) }); } });
