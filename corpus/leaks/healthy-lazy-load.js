'use strict';
// HEALTHY. A table and some of Node's modules are loaded on first use, which comes in the last interval.
const { run, text } = require('./lib/harness');

let postcodeTable = null;
function lookUp(code) {
  postcodeTable ??= new Map(Array.from({ length: 6000 }, (_, k) => [k, { town: text(200, k) }]));
  return require('zlib').gzipSync(postcodeTable.get(code).town);
}

run({ round(i) { if (i > 1500 && i % 50 === 0) lookUp(i); } });
