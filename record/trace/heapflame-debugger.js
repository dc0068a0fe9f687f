// The traced program's debugger: its breakpoints, and pauses that end at once.
'use strict';
const { Remote, ignore } = require('./heapflame-remote.js');
const { Scripts } = require('./heapflame-scripts.js');

/**
 * @typedef {import('./heapflame-hooks.js').Frame} Frame
 * @typedef {{ frames: Frame[], schedulers: Frame[] }} PausedStack
 * @typedef {(pause: any, stack: PausedStack) => void} PauseListener The program runs on when it returns.
 */

const MOST_PAUSES = 48;
const ASYNC_DEPTH = 16;

class Debugger {
  /** @param {import('./heapflame-remote.js').Connection} connection @param {AbortSignal} [signal] Ends long searches. */
  constructor(connection, signal) {
    this.send = connection.send;
    this.remote = new Remote(connection.send, 'heapflame-tracing');
    this.scripts = new Scripts(connection, signal);
    this.signal = signal;
    /** @type {Map<string, { listener?: PauseListener, pausesLeft: number }>} */
    this.breakpoints = new Map();
    /**
     * Call it just before setting breakpoints. From Node 24, a function that is made anew for each use keeps its compiled code,
     * and so runs past a breakpoint, unless V8 finds an instance of it in the heap when the first is set. Garbage will do.
     * @type {() => Promise<void>}
     */
    this.letProgramRun = async () => {};
    /** @type {PausedStack[]} One for each pause. */
    this.stacks = [];
    this.stopListening = connection.on('Debugger.paused', (pause) => this.paused(pause));
  }

  async open() {
    await this.send('Debugger.enable');
    await this.send('Debugger.setAsyncCallStackDepth', { maxDepth: ASYNC_DEPTH });
  }

  /** @returns {Promise<number>} */
  async usedBytes() {
    return (await this.send('Runtime.getHeapUsage')).usedSize;
  }

  /** Every pause ends at once, also one at a `debugger` statement of the program's. @param {any} pause */
  paused(pause) {
    try {
      const stack = this.scripts.stackOf(pause);
      this.stacks.push(stack);
      for (const id of pause.hitBreakpoints ?? []) {
        const breakpoint = this.breakpoints.get(id);
        if (breakpoint && --breakpoint.pausesLeft === 0) this.remove([id]);
        breakpoint?.listener?.(pause, stack);
      }
    } finally {
      if (this.stacks.length === MOST_PAUSES) {
        this.remove([...this.breakpoints.keys()]);
        this.send('Debugger.setSkipAllPauses', { skip: true }).catch(ignore);
      }
      this.send('Debugger.resume').catch(ignore);
    }
  }

  /**
   * Sets a breakpoint, which is removed after so many pauses. Gives its id, or undefined if it cannot be set.
   * @param {({ location: object } | { objectId: string }) & { condition?: string }} where A place, or a function.
   * @param {number} pausesLeft
   * @param {PauseListener} [listener]
   * @returns {Promise<string | undefined>}
   */
  async breakAt(where, pausesLeft, listener) {
    if (this.signal?.aborted || this.stacks.length >= MOST_PAUSES) return undefined;
    const reply = await this.send('objectId' in where ? 'Debugger.setBreakpointOnFunctionCall' : 'Debugger.setBreakpoint', where).catch(ignore);
    if (reply) this.breakpoints.set(reply.breakpointId, { listener, pausesLeft });
    return reply?.breakpointId;
  }

  /** @param {(string | undefined)[]} ids */
  remove(ids) {
    for (const breakpointId of ids)
      if (breakpointId && this.breakpoints.delete(breakpointId)) this.send('Debugger.removeBreakpoint', { breakpointId }).catch(ignore);
  }

  /**
   * Only a paused debugger is told what scheduled a stack, through promises and timers. This
   * continues a stack that the program recorded with what a pause in the same stack showed.
   * @param {Frame[]} recorded
   */
  withSchedulers(recorded) {
    const running = recorded.filter((frame) => !frame.awaits);
    const same = this.stacks.find(({ frames }) => running.every(({ line, column }, i) => frames[i]?.line === line && frames[i].column === column));
    return running.length > 0 && same?.schedulers.length ? [...running, ...same.schedulers] : recorded;
  }

  async close() {
    await Promise.all([this.remote.release(), this.send('Debugger.disable').catch(ignore)]);
    this.stopListening();
    this.scripts.stopListening();
  }
}

module.exports = { Debugger };
