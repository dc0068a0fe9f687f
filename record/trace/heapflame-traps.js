// Puts each kind of probe in place.
'use strict';
const { hook } = require('./heapflame-hooks.js');
const { ignore } = require('./heapflame-remote.js');
const { locationOf, matchesInCode, takesBreakpoints, wordPattern } = require('./heapflame-scripts.js');

/**
 * @typedef {import('./heapflame-debugger.js').Debugger} Debugger
 * @typedef {import('./heapflame-tracer.js').Probe} Probe
 *
 * @typedef {object} Trap A probe that is in place.
 * @property {() => Promise<{ isAnswered: boolean, awaitsPause: boolean }>} poll
 * @property {() => Promise<unknown>} [renew] Extends its lease. A breakpoint needs none, since it ends with the session.
 * @property {() => Promise<unknown>} settle Records no more, but for pauses in the stacks that are ahead.
 * @property {() => Promise<import('./heapflame-hooks.js').Catch>} finish Undoes it.
 */

const ENOUGH_ENTRIES = 5;
const ENOUGH_PAUSES = 4;
const MOST_ASSIGNMENTS = 8;

/** Whether the property is one that a class built into Node gives its own instances. @param {Debugger} debug @param {Probe} probe */
async function isNodes(debug, { kind, name, script }) {
  const [source] = kind === 'property' && script ? await debug.scripts.sources(script) : [];
  return source !== undefined && !takesBreakpoints(source.script) && source.text.includes(`this.${name} =`);
}

/**
 * @param {Debugger} debug
 * @param {import('./heapflame-stores.js').Stores} stores
 * @param {Probe} probe
 * @param {string} holderId
 * @param {import('./heapflame-hooks.js').Settings} settings
 * @returns {Promise<Trap>}
 */
async function hookTrap(debug, stores, probe, holderId, settings) {
  const { remote } = debug;
  const { objectId } = await remote.call(holderId, hook, [{ kind: probe.kind, name: probe.name, isNodes: await isNodes(debug, probe) }, settings]);
  let watchesStores = false;
  async function poll() {
    const { entries, awaitsPause, needsStores } = await remote.ask(objectId, 'poll()');
    if (needsStores && !watchesStores) {
      watchesStores = true;
      await stores.watch(objectId, probe.names ?? [], probe.name).catch(ignore);
    }
    return { isAnswered: entries >= ENOUGH_ENTRIES, awaitsPause };
  }
  return {
    poll,
    renew: () => remote.ask(objectId, 'renew()'),
    settle: () => remote.ask(objectId, 'settle()'),
    async finish() {
      /** @type {import('./heapflame-hooks.js').Catch} */
      const { stacks, growth } = await remote.ask(objectId, 'finish()');
      return { stacks: stacks.map((stack) => ({ ...stack, frames: debug.withSchedulers(stack.frames) })), growth };
    },
  };
}

/**
 * Takes the stacks of the first few pauses at these places.
 * @param {Debugger} debug
 * @param {Parameters<Debugger['breakAt']>[0][]} places
 * @param {boolean} watchesThis A stack's entry is its `this`, and has left if that is collected.
 * @returns {Promise<Trap>}
 */
async function breakpointTrap(debug, places, watchesThis) {
  /** @type {{ frames: import('./heapflame-hooks.js').Frame[], made?: Promise<any> }[]} */
  const hits = [];
  /** @type {(string | undefined)[]} */
  const ids = [];
  /** @type {import('./heapflame-debugger.js').PauseListener} */
  function record(pause, { frames, schedulers }) {
    const instance = watchesThis && pause.callFrames[0].this.objectId;
    const made = instance ? debug.remote.call(instance, 'function () { return new WeakRef(this); }').catch(ignore) : undefined;
    if (hits.push({ frames: [...frames, ...schedulers], made }) >= ENOUGH_PAUSES) debug.remove(ids);
  }
  for (const place of places) ids.push(await debug.breakAt(place, ENOUGH_PAUSES, record));
  return {
    poll: async () => ({ isAnswered: hits.length >= ENOUGH_PAUSES, awaitsPause: false }),
    settle: async () => debug.remove(ids),
    async finish() {
      const stacks = [];
      for (const { frames, made } of hits) {
        const reference = await made;
        const kept = !reference || (await debug.remote.ask(reference.objectId, 'deref() !== undefined'));
        stacks.push({ frames, added: 1, kept: Number(kept) });
      }
      return { stacks, growth: 0 };
    },
  };
}

/** Breaks at `name = `, `name += ` and the like in the probe's script, but for declarations. @param {Debugger} debug @param {Probe} probe */
async function variableTrap(debug, { name, names, script }) {
  const [source] = script ? await debug.scripts.sources(script) : [];
  if (!source) throw new Error('its script is not loaded');
  const before = name.startsWith('#') ? '[\\w$]+\\.' : '(?<![\\w$.#])(?<!\\b(?:let|const|var)\\s{1,9})';
  const matches = matchesInCode(source.text, `${before}${wordPattern(names?.[0] ?? name)}\\s*(?:\\+|\\|\\||\\?\\?)?=(?![=>])`);
  if (matches.length > MOST_ASSIGNMENTS) throw new Error('too many variables have its name');
  const places = matches.map(({ index }) => ({ location: locationOf(source, index) }));
  await debug.letProgramRun();
  return breakpointTrap(debug, places, false);
}

/** Runs in the program, and calls no getter. @this {object} */
function readConstructor() {
  const { getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  return (getOwnPropertyDescriptor(this, 'constructor') ?? getOwnPropertyDescriptor(getPrototypeOf(this) ?? {}, 'constructor'))?.value;
}

/** @param {Debugger} debug @param {string} instanceId An instance of the class, or its prototype. */
async function constructorTrap(debug, instanceId) {
  const { objectId } = await debug.remote.call(instanceId, readConstructor);
  return breakpointTrap(debug, [{ objectId }], true);
}

module.exports = { constructorTrap, hookTrap, variableTrap };
