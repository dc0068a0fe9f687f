'use strict';
// As in a Jest run, each vm context wraps fs.readFile again, and each wrapper keeps the one before with all of its context.
const fs = require('fs');
const vm = require('vm');
const { run, FIXED } = require('./lib/harness');

const setup = new vm.Script(fs.readFileSync(require.resolve('./lib/count-reads'), 'utf8'), { filename: require.resolve('./lib/count-reads') });

function runFile() {
  const restore = setup.runInNewContext({ fs });
  if (FIXED) restore();
}

run({ warmup: 2, rounds: 4, round: runFile });
