'use strict';
// An array keeps every order. A WeakMap by order grows along with it, and is no second leak.
const { run, text, FIXED } = require('./lib/harness');

const totalsByOrder = new WeakMap();
const settledOrders = [];

function settle(id) {
  const order = { id, address: text(300, id) };
  totalsByOrder.set(order, { order, receipt: text(700, id) });
  if (!FIXED) settledOrders.push(order);
}

run({ round: settle });
