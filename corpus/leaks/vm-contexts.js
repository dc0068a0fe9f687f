'use strict';
// Each plugin run gets a new vm context. The hook that it returns is kept, and with it all the context's built-ins.
const vm = require('vm');
const { run, FIXED } = require('./lib/harness');

const plugin = new vm.Script('(function afterBuild() { return settings.build; })', { filename: 'plugin.js' });
const pluginHooks = [];

function build(number) {
  if (FIXED) pluginHooks.length = 0;
  pluginHooks.push(plugin.runInNewContext({ settings: { build: number } }));
  for (const hook of pluginHooks) hook();
}

run({ warmup: 4, rounds: 12, round: build });
