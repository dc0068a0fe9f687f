'use strict';
// HEALTHY. A 3 MB index is rebuilt in every round, so each snapshot is full of new objects. Its size wanders by 1%.
const { run, text } = require('./lib/harness');

const service = { searchIndex: null };

run({
  warmup: 5,
  rounds: 20,
  round(i) {
    const index = new Map();
    for (let k = 0; k < 6000 + (i * 7) % 60; k++) index.set(`term-${i}-${k}`, { postings: [k, i], snippet: text(300, k) });
    service.searchIndex = index;
  },
});
