'use strict';
// HEALTHY. Records move from one Map to another; the total is constant.
const { run, text } = require('./lib/harness');
const legacyAccounts = new Map(Array.from({ length: 2500 }, (_, i) => [i, { i, profile: text(900, i) }]));
const migratedAccounts = new Map();
run({ round(i) { migratedAccounts.set(i, legacyAccounts.get(i)); legacyAccounts.delete(i); } });
