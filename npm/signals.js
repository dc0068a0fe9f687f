// The signals that stop a command, for a Node process that stands in front of an engine.
'use strict';

const STOPPING_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']);
const isWindows = process.platform === 'win32';

/**
 * A process in our group that ends when we do.
 * @returns {() => Promise<string | null>} asks for the signal that has killed it
 */
function startWitness() {
  const cat = require('node:child_process').spawn('cat', { stdio: ['pipe', 'pipe', 'ignore'] });
  /** @type {Promise<string | null>} */
  const ended = new Promise((resolve) => cat.on('exit', (_, signal) => resolve(signal)).on('error', () => resolve(null)));
  cat.stdin.on('error', () => {});
  return () => {
    cat.stdin.write('?');
    return Promise.race([ended, new Promise((resolve) => cat.stdout.once('data', () => resolve(null)))]);
  };
}

/**
 * Ctrl-C goes to a whole group of processes, so if we passed it on, the engine would get it twice.
 * Node does not say who sent a signal. So we keep a child in the group: if that has died of the signal too, the whole
 * group got it.
 * @returns {(signal: string) => Promise<boolean>} whether a signal that just came has reached our children too
 */
function watchGroup() {
  if (isWindows) return async () => true; // only a console sends any
  let askWitness = startWitness();
  let answer = Promise.resolve(false);
  return (signal) =>
    (answer = answer.then(async () => {
      const killedBy = await askWitness();
      if (killedBy) askWitness = startWitness();
      return killedBy === signal;
    }));
}

/**
 * Dying of the same signal is how a shell knows to stop its loop.
 * @param {NodeJS.Signals} signal
 */
function dieOf(signal) {
  if (isWindows) process.exit(128 + require('node:os').constants.signals[signal]);
  process.removeAllListeners(signal).kill(process.pid, signal);
}

module.exports = { STOPPING_SIGNALS, dieOf, watchGroup };
