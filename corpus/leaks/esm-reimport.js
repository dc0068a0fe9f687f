'use strict';
// Each import with a new query is a new module, which the loader keeps for good.
const { run, FIXED } = require('./lib/harness');

async function currentRates(revision) {
  const { rates } = await import(`./modules/rates.mjs?revision=${FIXED ? 0 : revision}`);
  return rates;
}

run({ rounds: 150, warmup: 30, round: currentRates });
