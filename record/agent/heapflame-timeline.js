// Works around what V8's tracking of every allocation does to a program.
'use strict';
const { Session } = require('node:inspector');
const { Socket } = require('node:net');
const { report } = require('./heapflame-channel.js');

const IDLE_CHECK_MS = 50;
const IDLE_CHECKS = 5;

/** Node lists a socket even when nothing is awaited from it, as with standard output. @param {any} owner */
function isDormant(owner) {
  if (owner instanceof Socket) return !Reflect.get(owner, '_handle')?.reading;
  try {
    owner.address?.();
    return false;
  } catch {
    return true; // a datagram socket that is not bound
  }
}

/** @param {import('node:worker_threads').Worker} worker */
function isAwaited(worker) {
  const handle = Object.getOwnPropertySymbols(worker).find((key) => key.description === 'kHandle');
  return handle && Reflect.get(worker, handle)?.hasRef();
}

/** Tracking runs on a timer that would keep a finished program alive, and that cannot be unref'd. @param {() => void} leave */
function leaveWhenOutOfWork(leave) {
  const node = /** @type {any} */ (process);
  const workers = new Set();
  process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
  let idleChecks = 0;
  const timer = setInterval(() => {
    const hasWork = node.getActiveResourcesInfo().length > node._getActiveHandles().filter(isDormant).length;
    idleChecks = hasWork || [...workers].some(isAwaited) ? 0 : idleChecks + 1;
    if (idleChecks < IDLE_CHECKS) return;
    clearInterval(timer);
    leave();
    setTimeout(report, 1000, 'the timeline ends early, during a long wait for native code').unref();
  }, IDLE_CHECK_MS).unref();
}

/**
 * @param {() => unknown} restart Tracks again, and gives true if the recording is over instead.
 * @param {() => void} leave
 */
function prepare(restart, leave) {
  require('node:v8').setFlagsFromString('--no-compact'); // an object that moves loses its stack
  leaveWhenOutOfWork(leave);
  const { disconnect } = Session.prototype;
  Session.prototype.disconnect = function () {
    disconnect.call(this); // V8 stops tracking when any session ends
    if (!restart()) report('the program closed an inspector session of its own, so V8 forgot the stacks of all that was allocated before');
  };
}

module.exports = { prepare };
