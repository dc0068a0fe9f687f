// Runs one assertion of the npm package in a process that has the server's heap.
// usage: PACKAGE=FOLDER CHECK=NAME node assertion.js RECORDS
const assert = require('node:assert');
const { expectCollected, expectNoLeak, LeakError } = require(process.env.PACKAGE);

require('./server');

const orders = [];
const order = () => ({ placedAt: new Date(), lines: [] });
const checks = {
  healthy: () => expectNoLeak(order),
  leaking: () => assert.rejects(expectNoLeak(() => orders.push(order())), LeakError),
  collected: () => expectCollected(order),
  held: () => assert.rejects(expectCollected(() => (orders[0] = order())), LeakError),
};
checks[process.env.CHECK]();
