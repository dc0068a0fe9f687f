// Calls the test's function, and gives up on a call that never ends.
'use strict';
const { every } = require('./clock.js');

const TICK_MS = 250;

class Caller {
  /** @param {number} patienceMs How long the promise of one call may stay pending. */
  constructor(patienceMs) {
    /** @type {((error: Error) => void) | undefined} Fails the call that is under way. */
    this.giveUp = undefined;
    this.waitedMs = 0;
    // This counts ticks and not time, so a busy thread, in which the call could not have finished, does not run it out.
    this.stop = every(TICK_MS, () => {
      if (!this.giveUp || (this.waitedMs += TICK_MS) < patienceMs) return;
      const advice = 'Make sure that the promise it returns is settled, also under fake timers. If it is only slow, raise `timeLimit`.';
      this.giveUp(new Error(`a call of the function has not finished after ${patienceMs / 1000} seconds.\n${advice}`));
    });
  }

  /** @param {() => unknown} work */
  async call(work) {
    this.waitedMs = 0;
    try {
      // Promise.race with one lasting promise would itself leak on every call.
      return await new Promise((resolve, reject) => {
        this.giveUp = reject;
        Promise.resolve(work()).then(resolve, reject);
      });
    } finally {
      this.giveUp = undefined;
    }
  }
}

/** This file is in the stack of whatever runs inside a call, also after an `await`. */
const CALLER_FILE = __filename;

module.exports = { CALLER_FILE, Caller };
