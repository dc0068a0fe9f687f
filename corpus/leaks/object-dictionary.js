'use strict';
// A rate limiter keeps a property per address on a plain object. An expired window is reset, never deleted.
const { run, FIXED } = require('./lib/harness');

const limiter = { windowLength: 100, attemptsByEmail: {} };

function allow(email, now) {
  const attempts = limiter.attemptsByEmail[email] ??= { count: 0, since: now };
  return ++attempts.count <= 5;
}
function sweep(now) {
  for (const [email, attempts] of Object.entries(limiter.attemptsByEmail)) {
    if (now - attempts.since < limiter.windowLength) continue;
    if (FIXED) delete limiter.attemptsByEmail[email];
    else attempts.count = 0;
  }
}

run({
  warmup: 400,
  rounds: 4000,
  round(i) {
    allow(`customer-${i}@example.com`, i);
    if (i % 200 === 0) sweep(i);
  },
});
