#!/usr/bin/env node
// The package's command. It hands its arguments, streams and signals to an engine, and ends as that does.
'use strict';
const { chooseEngine } = require('./engine');
const { STOPPING_SIGNALS, dieOf, watchGroup } = require('./signals');

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`heapflame: ${reason}`);
  process.exit(2);
}

/**
 * @param {string} binary
 * @param {string[]} args
 */
function runNative(binary, args) {
  // A shell's `<(command)` is an open file, which Node would not pass on by itself.
  const inherited = args.flatMap((word) => /(?:^|=)\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(word)?.[1] ?? []).map(Number);

  const execve = Reflect.get(process, 'execve'); // from Node 22.15
  if (execve && !inherited.length) {
    for (const signal of ['SIGPIPE', 'SIGXFSZ']) process.on(signal, () => {}); // or they would stay ignored
    execve(binary, [binary, ...args], { ...process.env });
  }

  /** @type {(number | 'ignore')[]} */
  const stdio = Array.from({ length: Math.max(2, ...inherited) + 1 }, (_, i) => (i < 3 || inherited.includes(i) ? i : 'ignore'));
  for (const signal of STOPPING_SIGNALS) process.on(signal, async () => (await reachedGroup(signal)) || child.kill(signal));
  const child = require('node:child_process').spawn(binary, args, { stdio });
  const reachedGroup = watchGroup();
  child.on('error', (error) => fail(`${error.message}\n  HEAPFLAME_ENGINE=wasm runs heapflame without that binary.`));
  child.on('exit', (status, signal) => {
    if (signal) dieOf(signal);
    process.exit(status ?? 2);
  });
}

try {
  const { isNative, path } = chooseEngine();
  (isNative ? runNative : require('../wasm/host/command').runWasm)(path, process.argv.slice(2));
} catch (error) {
  fail(/** @type {Error} */ (error).message);
}
