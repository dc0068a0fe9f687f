'use strict';
// A deadline of about an hour is set for each call and is not cleared when the call succeeds.
const { run, text, FIXED } = require('./lib/harness');

function withDeadline(work, ms) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(function onDeadline() { reject(new Error('timed out')); }, ms);
    work.then(resolve, reject).finally(() => { if (FIXED) clearTimeout(timer); });
  });
}

run({ round: (i) => withDeadline(Promise.resolve({ body: text(700, i) }), 3600000 + (i * 37) % 5000) });
