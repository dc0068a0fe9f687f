// Catches a leak being filled: it installs the probes that `heapflame leaks --probes` chose, lets the
// program run, and undoes them. It needs nothing but the DevTools protocol, so it serves a Node
// process, a test's own thread and a page alike. heapsnap/tracing/ reads the result.
'use strict';
const { hook } = require('./heapflame-hooks.js');
const { watchScripts } = require('./heapflame-scripts.js');

/**
 * @typedef {object} Connection The session that took the snapshots, since object ids end with it.
 * @property {(method: string, params?: object) => Promise<any>} send
 * @property {(event: string, listener: (params: any) => void) => () => void} on Gives the function that stops listening.
 *
 * @typedef {object} Probe
 * @property {'container' | 'property' | 'variable' | 'browser' | 'constructor'} kind
 * @property {number} finding
 * @property {number} object Its id in the snapshots; 0 for a browser's holders.
 * @property {string} name
 *
 * @typedef {import('./heapflame-hooks.js').Stack} Stack
 * @typedef {import('./heapflame-hooks.js').Frame} Frame
 *
 * @typedef {object} Trap A probe that is in place.
 * @property {() => Promise<number>} poll
 * @property {() => Promise<number>} settle
 * @property {() => Promise<import('./heapflame-hooks.js').Catch>} finish
 *
 * @typedef {object} Options
 * @property {() => Promise<unknown>} [work] Exercises the program, and is called again and again.
 * @property {number} [limitMs] How long to wait for the leak to be filled.
 * @property {AbortSignal} [signal] Ends the waiting early.
 * @property {boolean} [inThread] The tracer cannot die before the program, so hooks need no timers.
 * @property {string} [ownFolder] Holds the code that calls `work`, where stacks end.
 * @property {() => number} [now] A clock in milliseconds, for where a test may have faked `Date`.
 */

const GROUP = 'heapflame-tracing';
const ENOUGH_ENTRIES = 5;
const FEWEST_STEPS = 3; // however slow the work is
const POLL_MS = 100;
const LEAST_RECORDING_MS = 1000;
const LEAST_SETTLING_MS = 500; // for the entries of requests that are under way to leave
const EXPIRY_MARGIN_MS = 30_000;
const MOST_PAUSES = 24;
const PAUSES_PER_BREAKPOINT = 4;
const MOST_BREAKPOINTS = 8;
const MOST_STACKS = 20;
const ASYNC_DEPTH = 16;

/** Gives undefined where a call fails: a probe that cannot be used, or a program that has ended. */
const ignore = () => undefined;

/** Calls into the program. @param {Connection} connection */
function remote({ send }) {
  /** @param {string} objectId @param {string} functionDeclaration @param {object} [more] */
  async function run(objectId, functionDeclaration, more) {
    const reply = await send('Runtime.callFunctionOn', { objectId, functionDeclaration, objectGroup: GROUP, silent: true, ...more });
    if (reply.exceptionDetails) throw new Error(String(reply.result.description).split('\n')[0]);
    return reply.result;
  }

  /** @type {Map<number, Promise<any>>} */
  const found = new Map(); // each search walks the whole heap
  return {
    run,
    /** @param {string} objectId @param {string} method */
    ask: async (objectId, method) => (await run(objectId, `function () { return this.${method}; }`, { returnByValue: true })).value,
    /** @param {number} id @returns {Promise<string>} */
    async find(id) {
      const search = () =>
        id
          ? send('HeapProfiler.getObjectByHeapObjectId', { objectId: String(id), objectGroup: GROUP })
          : send('Runtime.evaluate', { expression: 'globalThis', objectGroup: GROUP });
      if (!found.has(id)) found.set(id, search());
      return (await found.get(id)).result.objectId;
    },
  };
}

class Tracing {
  /** @param {Connection} connection @param {number} expiresMs @param {string} [ownFolder] */
  constructor(connection, expiresMs, ownFolder) {
    this.send = connection.send;
    this.remote = remote(connection);
    this.scripts = watchScripts(connection);
    this.hookArguments = [expiresMs, ownFolder];
    /** @type {Map<string, (pause: any) => void>} By breakpoint id, or by the URL of a hook. */
    this.onPause = new Map();
    this.pauses = 0;
    this.hookPauses = 0;
    this.stopListening = connection.on('Debugger.paused', (pause) => this.paused(pause));
  }

  /** Every pause ends at once, also one at a `debugger` statement of the program's. @param {any} pause */
  paused(pause) {
    try {
      const key = pause.hitBreakpoints?.[0] ?? this.scripts.urlOf(pause.callFrames[0].location.scriptId);
      this.onPause.get(key)?.(pause);
    } finally {
      if (++this.pauses >= MOST_PAUSES) this.send('Debugger.setSkipAllPauses', { skip: true }).catch(ignore);
      this.send('Debugger.resume').catch(ignore);
    }
  }

  /** @param {Probe} probe @returns {Promise<Trap>} */
  async installHook(probe) {
    const url = `heapflame:hook/${this.onPause.size}`;
    /** @type {Frame[][]} */
    const schedulers = [];
    this.onPause.set(url, (pause) => {
      this.hookPauses++;
      schedulers.push(this.scripts.schedulersOf(pause));
    });
    const args = [probe, ...this.hookArguments].map((value) => ({ value }));
    const source = `${hook}\n//# sourceURL=${url}\n`;
    const { objectId } = await this.remote.run(await this.remote.find(probe.object), source, { arguments: args });
    return {
      poll: () => this.remote.ask(objectId, 'poll()'),
      settle: () => this.remote.ask(objectId, 'settle()'),
      finish: async () => {
        const caught = await this.remote.ask(objectId, 'finish()');
        for (const stack of /** @type {Stack[]} */ (caught.stacks)) {
          const earlier = schedulers[stack.pause ?? -1];
          if (earlier?.length) stack.frames = [...stack.frames.filter((frame) => !frame.awaits), ...earlier];
        }
        return caught;
      },
    };
  }

  /** The probe's function, or else the constructor of its object. @param {Probe} probe */
  async functionOf(probe) {
    const pick = 'function () { return typeof this === "function" ? this : this.constructor; }';
    return (await this.remote.run(await this.remote.find(probe.object), pick)).objectId;
  }

  /** Breaks wherever the function's script assigns to the variable, or to the private field. @param {Probe} probe */
  async breakAtAssignments(probe) {
    const reply = await this.send('Runtime.getProperties', { objectId: await this.functionOf(probe), ownProperties: true });
    const { value } = reply.internalProperties.find((/** @type {any} */ { name }) => name === '[[FunctionLocation]]').value;
    const locations = await this.scripts.assignmentsTo(probe.name, value.scriptId);
    if (locations.length > MOST_BREAKPOINTS) throw new Error('too many variables have its name');
    const replies = await Promise.all(locations.map((location) => this.send('Debugger.setBreakpoint', { location }).catch(ignore)));
    return replies.filter(Boolean).map(({ breakpointId }) => breakpointId);
  }

  /** @param {Probe} probe */
  async breakInConstructor(probe) {
    const { breakpointId } = await this.send('Debugger.setBreakpointOnFunctionCall', { objectId: await this.functionOf(probe) });
    return [breakpointId];
  }

  /** @param {Probe} probe @returns {Promise<Trap>} */
  async installBreakpoints(probe) {
    const ids = await (probe.kind === 'variable' ? this.breakAtAssignments(probe) : this.breakInConstructor(probe));
    /** @type {{ frames: Frame[], made?: Promise<any> }[]} */
    const hits = [];
    const remove = () => ids.splice(0).map((breakpointId) => this.send('Debugger.removeBreakpoint', { breakpointId }).catch(ignore));
    /** @param {any} pause */
    const record = (pause) => {
      const instance = probe.kind === 'constructor' && pause.callFrames[0].this.objectId;
      const made = instance ? this.remote.run(instance, 'function () { return new WeakRef(this); }').catch(ignore) : undefined;
      const frames = [...this.scripts.framesOf(pause), ...this.scripts.schedulersOf(pause)];
      if (hits.push({ frames, made }) >= PAUSES_PER_BREAKPOINT) remove();
    };
    for (const id of ids) this.onPause.set(id, record);
    return {
      poll: async () => (hits.length >= PAUSES_PER_BREAKPOINT ? ENOUGH_ENTRIES : hits.length),
      settle: async () => (await Promise.all(remove()), 0),
      finish: async () => {
        const stacks = [];
        for (const { frames, made } of hits) {
          const reference = await made;
          const kept = !reference || (await this.remote.ask(reference.objectId, 'deref() !== undefined'));
          stacks.push({ frames, added: 1, kept: Number(kept) });
        }
        return { stacks, growth: 0 };
      },
    };
  }

  async close() {
    await this.send('Runtime.releaseObjectGroup', { objectGroup: GROUP }).catch(ignore);
    await this.send('Debugger.disable').catch(ignore);
    this.stopListening();
    this.scripts.stop();
  }
}

/** @typedef {{ probe: Probe, trap?: Trap, problem?: string, caught?: import('./heapflame-hooks.js').Catch }} Attempt */

/** @param {Tracing} tracing @param {Attempt[]} attempts @param {AbortSignal} [signal] */
async function install(tracing, attempts, signal) {
  for (const attempt of attempts) {
    if (signal?.aborted) return;
    const { probe } = attempt;
    const pauses = probe.kind === 'variable' || probe.kind === 'constructor';
    try {
      attempt.trap = await (pauses ? tracing.installBreakpoints(probe) : tracing.installHook(probe));
    } catch (error) {
      attempt.problem = /** @type {Error} */ (error).message;
    }
  }
}

/** The findings that have too few entries caught so far. @param {Attempt[]} attempts */
async function unanswered(attempts) {
  const findings = new Set(attempts.map(({ probe }) => probe.finding));
  for (const { probe, trap } of attempts)
    if (((await trap?.poll().catch(ignore)) ?? 0) >= ENOUGH_ENTRIES) findings.delete(probe.finding);
  return findings;
}

/**
 * Records until the first finding has its entries. Then it lets the short-lived ones leave, and
 * pauses in the stacks that are ahead.
 * @param {Tracing} tracing
 * @param {Attempt[]} attempts
 * @param {Options & { limitMs: number }} options
 */
async function watch(tracing, attempts, { work, limitMs, signal, now = Date.now }) {
  const step = work ?? (() => new Promise((resolve) => setTimeout(resolve, POLL_MS)));
  /** @param {number} leastMs @param {number} mostMs @param {() => Promise<boolean>} isDone */
  async function runUntil(leastMs, mostMs, isDone) {
    const start = now();
    for (let steps = 1; !signal?.aborted; steps++) {
      await step();
      if ((await isDone()) && (work || now() - start >= leastMs)) return;
      if (now() - start >= mostMs && steps >= FEWEST_STEPS) return;
    }
  }
  const firstIsAnswered = async () => !(await unanswered(attempts)).has(attempts[0].probe.finding);

  // A constructor only tells where entries are made, so it is the last resort.
  const isLastResort = (/** @type {Attempt} */ { probe }) => probe.kind === 'constructor';
  await install(tracing, attempts.filter((attempt) => !isLastResort(attempt)), signal);
  if (attempts.some(({ trap }) => trap)) await runUntil(LEAST_RECORDING_MS, limitMs / 2, firstIsAnswered);
  const open = await unanswered(attempts);
  await install(tracing, attempts.filter((attempt) => isLastResort(attempt) && open.has(attempt.probe.finding)), signal);
  if (!attempts.some(({ trap }) => trap)) return;
  if (open.size > 0) await runUntil(LEAST_RECORDING_MS, limitMs / 4, firstIsAnswered);

  let wantedPauses = 0;
  for (const { trap } of attempts) wantedPauses += (await trap?.settle().catch(ignore)) ?? 0;
  await runUntil(LEAST_SETTLING_MS, limitMs / 4, async () => tracing.hookPauses >= wantedPauses);
  await tracing.send('HeapProfiler.collectGarbage').catch(ignore);
}

/**
 * Gives the contents of the trace file. A probe that fails is only noted there; this rejects if
 * the program cannot be debugged at all, or with the error of `work`.
 * @param {Connection} connection
 * @param {{ probes: Probe[] }} plan
 * @param {Options} [options]
 */
async function trace(connection, plan, { limitMs = 5000, inThread = false, ownFolder, ...options } = {}) {
  /** @type {Attempt[]} */
  const attempts = plan.probes.map((probe) => ({ probe }));
  const tracing = new Tracing(connection, inThread ? 0 : limitMs + EXPIRY_MARGIN_MS, ownFolder);
  try {
    await connection.send('Debugger.enable');
    await connection.send('Debugger.setAsyncCallStackDepth', { maxDepth: ASYNC_DEPTH });
    try {
      await watch(tracing, attempts, { ...options, limitMs });
    } finally {
      for (const attempt of attempts) attempt.caught = await attempt.trap?.finish().catch(ignore);
    }
    const probes = attempts.map(({ probe: { kind, object, name }, problem, caught }) => ({
      kind,
      object,
      name,
      problem,
      growth: caught?.growth ?? 0,
      stacks: (caught?.stacks ?? []).slice(0, MOST_STACKS).map(({ added, kept, frames }) => ({
        added,
        kept,
        frames: tracing.scripts.enlist(frames, ownFolder),
      })),
    }));
    return { heapflame_trace: 1, pauses: tracing.pauses, scripts: await tracing.scripts.enlisted(), probes };
  } finally {
    await tracing.close();
  }
}

module.exports = { trace };
