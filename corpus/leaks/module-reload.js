'use strict';
// Hot reloading deletes a module from require.cache, but its parent still lists every old copy as a child.
const { run, FIXED } = require('./lib/harness');

const file = require.resolve('./lib/translations');

function reload() {
  const stale = require.cache[file];
  delete require.cache[file];
  if (FIXED) module.children = module.children.filter((child) => child !== stale);
  return require(file);
}

run({ warmup: 20, rounds: 150, round(i) { reload().translate(i % 60); } });
