'use strict';
// A consumer remembers every message id for ever to drop duplicates. Each entry is only a short string.
const { run, text, FIXED } = require('./lib/harness');

function createConsumer(deliver) {
  const deliveredIds = new Set();
  return function consume(message) {
    if (deliveredIds.has(message.id)) return;
    deliveredIds.add(message.id);
    if (FIXED && deliveredIds.size > 500) deliveredIds.delete(deliveredIds.values().next().value);
    deliver(message);
  };
}

const consume = createConsumer((message) => message.body.length);
run({ round(i) { for (let k = 0; k < 10; k++) consume({ id: text(36, i * 10 + k), body: text(300, i) }); } });
