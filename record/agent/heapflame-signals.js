// Puts off the signals that would kill the process until its recording is saved. The process then dies of them.
'use strict';
const { constants } = require('node:os');
const { ask, sharedCells } = require('./heapflame-channel.js');

const CAUGHT_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const FATAL_SIGNALS = [...CAUGHT_SIGNALS, 'SIGQUIT', 'SIGABRT', 'SIGKILL', 'SIGUSR2'];

/** Gives shared cells: for each caught signal, whether the program listens for it; then how many signals arrived. */
function catchFatalSignals() {
  const state = sharedCells(CAUGHT_SIGNALS.length + 1);
  const { kill } = process;
  /** @type {import('node:events').EventEmitter} */
  const events = process;
  let isCatching = true;

  function stopCatching() {
    isCatching = false;
    for (const signal of CAUGHT_SIGNALS) events.emit('removeListener', signal);
  }

  /** @param {string} signal */
  function die(signal) {
    ask({ task: 'die', signal });
    stopCatching();
    return kill(process.pid, signal);
  }

  /** @param {string} signal @param {unknown[]} args */
  function runProgram(signal, ...args) {
    Atomics.add(state, CAUGHT_SIGNALS.length, 1);
    return events.listenerCount(signal) > 0 ? events.emit(signal, ...args) : die(signal);
  }

  /**
   * Has Node catch a signal without adding a listener, because libraries count the listeners to decide whether to exit.
   * Node starts catching on 'newListener', and binds the `emit` of that moment.
   * @param {string} signal
   */
  function catchSignal(signal) {
    const { emit } = events;
    events.emit = runProgram;
    try {
      emit.call(process, 'newListener', signal);
    } finally {
      events.emit = emit;
    }
  }

  CAUGHT_SIGNALS.forEach(catchSignal);
  events.on('newListener', (name) => CAUGHT_SIGNALS.includes(name) && Atomics.store(state, CAUGHT_SIGNALS.indexOf(name), 1));
  events.on('removeListener', (name) => {
    if (!isCatching || !CAUGHT_SIGNALS.includes(name) || events.listenerCount(name) > 0) return;
    catchSignal(name);
    Atomics.store(state, CAUGHT_SIGNALS.indexOf(name), 0);
  });
  // A program that signals itself expects to be dead before the call returns.
  process.kill = (pid, signal = 'SIGTERM') => {
    const name = FATAL_SIGNALS.find((fatal) => [fatal, Reflect.get(constants.signals, fatal)].includes(signal));
    return pid === process.pid && name && events.listenerCount(name) === 0 ? die(name) : kill(pid, signal);
  };
  Reflect.get(process, Symbol.for('heapflame-preload')).stopCatching = stopCatching;
  return state;
}

module.exports = { CAUGHT_SIGNALS, catchFatalSignals };
