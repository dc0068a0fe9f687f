// Catches a leak being filled: it installs the probes that `heapflame leaks --probes` chose, lets the
// program run, and undoes them. It needs nothing but the DevTools protocol, so it serves a Node
// process, a test's own thread and a page alike. heapsnap/tracing/ reads the result.
'use strict';
const { Debugger } = require('./heapflame-debugger.js');
const { ignore } = require('./heapflame-remote.js');
const { Routes } = require('./heapflame-routes.js');
const { Stores } = require('./heapflame-stores.js');
const { constructorTrap, hookTrap, variableTrap } = require('./heapflame-traps.js');

/**
 * @typedef {import('./heapflame-remote.js').Connection} Connection
 *
 * @typedef {object} Probe
 * @property {'container' | 'property' | 'variable' | 'browser' | 'constructor'} kind
 * @property {number} finding
 * @property {number} object Its id in the snapshots; 0 for a browser's holders.
 * @property {string} name
 * @property {number} [witness] The id of the function `Object`, which shows whether V8 knows these ids.
 * @property {number} [script] The id of the script that has the variable, or the object's class.
 * @property {string[]} [names] What the running code calls the object or variable, and then its holders.
 * @property {import('./heapflame-routes.js').Leg[]} [legs] Those of its routes, one route after another.
 *
 * @typedef {{ probes: Probe[] }} Plan
 *
 * @typedef {object} Options
 * @property {() => Promise<unknown>} [work] Exercises the program, and is called again and again.
 * @property {number} [limitMs] How long to wait for the leak to be filled.
 * @property {AbortSignal} [signal] Undoes everything at once, and gives what was caught so far.
 * @property {boolean} [inThread] The tracer cannot die before the program, so hooks need no timers.
 * @property {boolean} [isTest] The program is a test, which nobody is waiting on.
 * @property {string} [ownFolder] Holds the code that calls `work`, where stacks end.
 * @property {() => number} [now] A clock in milliseconds, for where a test may have faked `Date`.
 *
 * @typedef {{ probe: Probe, trap?: import('./heapflame-traps.js').Trap, problem?: string, caught?: import('./heapflame-hooks.js').Catch }} Attempt
 */

const FEWEST_STEPS = 3; // however slow the work is
const POLL_MS = 100;
const LEAST_RECORDING_MS = 1000;
const LEAST_SETTLING_MS = 500; // for the entries of requests that are under way to leave
const RENEWAL_MS = 500;
const LEASE_MS = 3000; // after which hooks undo themselves, if the tracer has been killed
const TEST_LEASE_MS = 120_000; // a test may have faked the timer that renews it
const LAST_REPLY_MS = 500;
const BUSY_BYTES = 32_000; // more than an idle program allocates in a moment
const MOST_STACKS = 20;
const MOST_WALKED_BYTES = 32e6; // a lookup by id, or a full collection, then takes up to a quarter of a second

/**
 * Once tracing is stopped, we do not wait for a program that does not answer. The calls that undo
 * are still sent, and it carries them out in their order when it can.
 * @param {Connection} connection
 * @param {AbortSignal} [signal]
 */
function withDeadline({ send, on }, signal) {
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  let start = () => {};
  const deadline = new Promise((_, reject) => (start = () => void (timer = setTimeout(reject, LAST_REPLY_MS, new Error('the program does not answer')))));
  deadline.catch(ignore);
  if (signal?.aborted) start();
  signal?.addEventListener('abort', start);
  return {
    /** @type {Connection['send']} */
    send: (method, params) => Promise.race([send(method, params), deadline]),
    on,
    close() {
      signal?.removeEventListener('abort', start);
      clearTimeout(timer);
    },
  };
}

class Tracing {
  /** @param {Debugger} debug @param {Plan} plan @param {Options & { limitMs: number }} options @param {boolean} mayWalkHeap */
  constructor(debug, plan, options, mayWalkHeap) {
    this.debug = debug;
    this.options = options;
    this.mayWalkHeap = mayWalkHeap;
    this.routes = new Routes(debug, mayWalkHeap);
    this.stores = new Stores(debug);
    /** @type {Attempt[]} */
    this.attempts = plan.probes.map((probe) => ({ probe }));
    debug.letProgramRun = () => this.runUntilBusy();
  }

  /** Lets the program run for a moment, or until tracing is stopped. */
  step() {
    const { signal, work } = this.options;
    let stop = () => {};
    return new Promise((resolve, reject) => {
      const timer = work ? void work().then(resolve, reject) : setTimeout(resolve, POLL_MS);
      stop = () => resolve(clearTimeout(timer));
      if (signal?.aborted) stop();
      signal?.addEventListener('abort', stop);
    }).finally(() => signal?.removeEventListener('abort', stop));
  }

  /** @param {number} leastMs @param {number} mostMs @param {() => Promise<boolean> | boolean} isDone */
  async runUntil(leastMs, mostMs, isDone) {
    const { signal, work, now = Date.now } = this.options;
    const start = now();
    for (let steps = 1; !signal?.aborted; steps++) {
      await this.step();
      if (signal?.aborted || ((await isDone()) && (work || now() - start >= leastMs))) return;
      if (now() - start >= mostMs && steps >= FEWEST_STEPS) return;
    }
  }

  /** The program may be idle until its load, which starts with the tracing, has arrived. */
  async runUntilBusy() {
    if (this.options.work) return this.runUntil(0, 0, () => true);
    const before = await this.debug.usedBytes();
    return this.runUntil(0, this.options.limitMs / 8, async () => Math.abs((await this.debug.usedBytes()) - before) > BUSY_BYTES);
  }

  /** Gives undefined if the probe's object is out of reach. @param {Probe} probe */
  async trapFor(probe) {
    const { inThread, isTest, ownFolder } = this.options;
    if (probe.kind === 'variable') return variableTrap(this.debug, probe);
    const objectId = await this.routes.find(probe);
    if (!objectId) return undefined;
    if (probe.kind === 'constructor') return constructorTrap(this.debug, objectId);
    const leaseMs = isTest ? TEST_LEASE_MS : LEASE_MS;
    return hookTrap(this.debug, this.stores, probe, objectId, { leaseMs: inThread ? 0 : leaseMs, ownFolder });
  }

  /** Gives those whose objects were out of reach. @param {Attempt[]} attempts */
  async tryToInstall(attempts) {
    for (const attempt of attempts) {
      if (this.options.signal?.aborted) return [];
      try {
        attempt.trap = await this.trapFor(attempt.probe);
        await attempt.trap?.poll(); // the first may take long to set breakpoints, so the lease must be renewed by then
      } catch (error) {
        attempt.problem = /** @type {Error} */ (error).message;
      }
    }
    return attempts.filter(({ trap, problem }) => !trap && !problem);
  }

  /** @param {Attempt[]} attempts The most promising first. */
  async install(attempts) {
    let unreached = await this.tryToInstall(attempts);
    if (await this.routes.expectPauses(unreached.map(({ probe }) => probe))) {
      const [first] = unreached;
      await this.runUntil(0, this.options.limitMs / (first === attempts[0] ? 2 : 8), () => this.routes.hasPausedFor(first.probe));
      this.routes.stopPausing();
      unreached = await this.tryToInstall(unreached);
    }
    for (const attempt of unreached) attempt.problem = 'its object could not be reached';
  }

  /** Gives the findings that have too few entries caught so far, and whether a hook waits for a pause. */
  async poll() {
    const open = new Set(this.attempts.map(({ probe }) => probe.finding));
    let awaitsPause = false;
    for (const { probe, trap } of this.attempts) {
      const state = await trap?.poll().catch(ignore);
      if (state?.isAnswered) open.delete(probe.finding);
      if (state?.awaitsPause) awaitsPause = true;
    }
    return { open, awaitsPause };
  }

  /** Records until the first finding has its entries. Then it lets the short-lived ones leave, and pauses in the stacks that are ahead. */
  async watch() {
    const { attempts } = this;
    const { limitMs, signal } = this.options;
    const hasTrap = () => attempts.some(({ trap }) => trap);
    const firstIsAnswered = async () => !(await this.poll()).open.has(attempts[0].probe.finding);

    // A constructor only tells where entries are made, so it is the last resort.
    const isLastResort = (/** @type {Attempt} */ { probe }) => probe.kind === 'constructor';
    await this.install(attempts.filter((attempt) => !isLastResort(attempt)));
    if (hasTrap()) await this.runUntil(LEAST_RECORDING_MS, limitMs / 2, firstIsAnswered);
    if (signal?.aborted) return;
    const { open } = await this.poll();
    await this.install(attempts.filter((attempt) => isLastResort(attempt) && open.has(attempt.probe.finding)));
    if (!hasTrap()) return;
    if (open.size > 0) await this.runUntil(LEAST_RECORDING_MS, limitMs / 4, firstIsAnswered);

    for (const { trap } of attempts) await trap?.settle().catch(ignore);
    await this.runUntil(LEAST_SETTLING_MS, limitMs / 4, async () => !(await this.poll()).awaitsPause);
    // Without a collection, an entry that only a weak reference watches counts as kept until V8 gets to it.
    if (this.mayWalkHeap && !signal?.aborted) await this.debug.send('HeapProfiler.collectGarbage').catch(ignore);
  }

  async run() {
    const renewal = setInterval(() => this.attempts.forEach(({ trap }) => trap?.renew?.().catch(ignore)), RENEWAL_MS);
    try {
      await this.watch();
    } finally {
      clearInterval(renewal);
      this.debug.remove([...this.debug.breakpoints.keys()]);
      await Promise.all(this.attempts.map(async (attempt) => (attempt.caught = await attempt.trap?.finish().catch(ignore))));
    }
  }

  /** The contents of the trace file. */
  async result() {
    const { scripts, stacks } = this.debug;
    const probes = this.attempts.map(({ probe: { kind, object, name }, problem, caught }) => ({
      kind,
      object,
      name,
      problem,
      growth: caught?.growth ?? 0,
      stacks: (caught?.stacks ?? []).slice(0, MOST_STACKS).map(({ added, kept, frames }) => ({ added, kept, frames: scripts.enlist(frames, this.options.ownFolder) })),
    }));
    return { heapflame_trace: 1, pauses: stacks.length, scripts: await scripts.enlisted(), probes };
  }
}

/**
 * Gives the contents of the trace file. A probe that fails is only noted there; this rejects if
 * the program cannot be debugged at all, or with the error of `work`.
 * @param {Connection} connection V8's ids end with the session that took the snapshots, so this is best that one.
 * @param {Plan} plan
 * @param {Options} [options]
 */
async function trace(connection, plan, { limitMs = 5000, ...options } = {}) {
  const bounded = withDeadline(connection, options.signal);
  const debug = new Debugger(bounded, options.signal);
  try {
    await debug.open();
    const mayWalkHeap = options.isTest || (await debug.usedBytes()) <= MOST_WALKED_BYTES;
    const tracing = new Tracing(debug, plan, { ...options, limitMs }, mayWalkHeap);
    await tracing.run();
    return await tracing.result();
  } finally {
    await debug.close();
    bounded.close();
  }
}

module.exports = { trace };
