'use strict';
// lodash's memoize keys on its first argument. That is a new object on every call, so the cache only grows.
const memoize = require('lodash/memoize');
const { run, text, FIXED } = require('./lib/harness');

const formatInvoice = memoize((invoice) => text(800, invoice.id), FIXED ? (invoice) => invoice.id : undefined);

run({ rounds: 800, round(i) { formatInvoice({ id: i % 50, notes: text(300, i) }); } });
