'use strict';
// Three leaks in locals of async main.
const { run, text, FIXED } = require('./lib/harness');
async function main() {
  const pendingAcks = new Map();
  const deadLetters = [];
  const seenNonces = new Set();
  async function consume(i) {
    pendingAcks.set('m' + i, { body: text(1600, i) });
    if (i % 4 === 0) deadLetters.push({ i, reason: text(2000, 'r' + i) });
    seenNonces.add(text(150, 'n' + i));
    if (FIXED) { pendingAcks.delete('m' + i); deadLetters.length = 0; seenNonces.clear(); }
  }
  await run({ round: consume });
}
main();
