// Finds a probe's object in the running program. V8 can look an object up by its id, but only after
// a snapshot of its own, and it stops the program to walk the whole heap. So the plan also has
// routes (heapsnap/tracing/routes.h), which take a few short calls however large the heap is.
'use strict';
const { ignore } = require('./heapflame-remote.js');
const { locationOf, matchesInCode, wordPattern } = require('./heapflame-scripts.js');

/**
 * @typedef {import('./heapflame-tracer.js').Probe} Probe
 * @typedef {object} Leg
 * @property {'global' | 'pause' | 'property' | 'internal' | 'variable' | 'entry' | 'weak-value'} kind The first two start a route.
 * @property {string} name
 * @property {number} number Of an element or an entry; or the id of the script to pause in, which is 0 for any.
 */

const MOST_BREAKPOINTS = 24; // for one script

/** Runs in the program, and calls no getter. The name is as a snapshot has it. @this {object} @param {string} name */
function readProperty(name) {
  if (name === '__proto__') return Reflect.getPrototypeOf(this);
  /** @param {string} text */
  const describe = (text) => {
    const symbol = text.startsWith('<symbol ') && Object.getOwnPropertySymbols(this).find((own) => `<symbol ${own.description}>` === text);
    return Reflect.getOwnPropertyDescriptor(this, symbol || text);
  };
  const [, accessor, key] = /^(get|set) (.+)/.exec(name) ?? [];
  return describe(name)?.value ?? (accessor && describe(key)?.[/** @type {'get' | 'set'} */ (accessor)]);
}

/** Runs in the program. Of the keys and values of a Map or Set, it counts those that are objects. @this {any} @param {number} number */
function readEntry(number) {
  /** @type {any} */
  let parts;
  try {
    parts = Map.prototype.entries.call(this);
  } catch {
    parts = Set.prototype.values.call(this);
  }
  const isMap = parts[Symbol.toStringTag] === 'Map Iterator';
  for (const part of parts) for (const value of isMap ? part : [part]) if (Object(value) === value && number-- === 0) return value;
  return undefined;
}

/** Runs in the program, on the debugger's list of a WeakMap's entries. @this {{ value: unknown }[]} @param {number} number */
function readWeakValue(number) {
  for (let i = 0; i < this.length; i++) if (Object(this[i].value) === this[i].value && number-- === 0) return this[i].value;
  return undefined;
}

/** Runs in the program, on the debugger's list of a function's scopes. @this {{ object: object }[]} @param {string} name */
function readVariable(name) {
  for (let i = 0; i < this.length; i++) {
    const variable = Reflect.getOwnPropertyDescriptor(this[i].object, name);
    if (variable) return variable.value;
  }
  return undefined;
}

/** @param {Probe} probe */
function routesTo({ legs = [] }) {
  /** @type {Leg[][]} */
  const routes = [];
  for (const leg of legs)
    if (leg.kind === 'global' || leg.kind === 'pause') routes.push([leg]);
    else routes[routes.length - 1].push(leg);
  return routes;
}

class Routes {
  /** @param {import('./heapflame-debugger.js').Debugger} debug @param {boolean} mayWalkHeap */
  constructor(debug, mayWalkHeap) {
    this.debug = debug;
    this.remote = debug.remote;
    this.mayWalkHeap = mayWalkHeap;
    /** @type {Map<string, string>} The values of the variables that pauses have shown, by script and name. */
    this.seen = new Map();
    /** @type {(string | undefined)[]} */
    this.breakpoints = [];
  }

  /** @param {string} from @param {Leg} leg @returns {Promise<{ objectId?: string } | undefined>} */
  async take(from, { kind, name, number }) {
    const { remote } = this;
    if (kind === 'global') return remote.evaluate('globalThis');
    if (kind === 'pause') return { objectId: this.seen.get(`${number} ${name}`) };
    if (kind === 'property') return remote.call(from, readProperty, [name || String(number)]);
    if (kind === 'entry') return remote.call(from, readEntry, [number]);
    const properties = await remote.propertiesOf(from);
    if (kind === 'weak-value') return remote.call(properties.get('[[Entries]]').objectId, readWeakValue, [number]);
    return kind === 'variable' ? remote.call(properties.get('[[Scopes]]').objectId, readVariable, [name]) : properties.get(name);
  }

  /** Gives undefined if the program has changed, so that the route leads nowhere. @param {Leg[]} route */
  async follow(route) {
    let objectId = '';
    for (const leg of route) {
      objectId = (await this.take(objectId, leg).catch(ignore))?.objectId ?? '';
      if (!objectId) return undefined;
    }
    return objectId;
  }

  /** The plan's ids are not V8's after a direct read, nor after any debugger has disconnected. @param {Probe} probe */
  async knowsIds({ witness }) {
    return (await this.remote.idOf((await this.remote.evaluate('Object')).objectId)) === witness && witness !== 0;
  }

  /** Gives undefined if the object cannot be reached, or not before a pause. @param {Probe} probe @returns {Promise<string | undefined>} */
  async find(probe) {
    if (!probe.object) return (await this.remote.evaluate('globalThis')).objectId;
    let reached;
    for (const route of routesTo(probe)) reached ??= await this.follow(route);
    if (!this.mayWalkHeap || !(await this.knowsIds(probe)) || (reached && (await this.remote.idOf(reached)) === probe.object)) return reached;
    const params = { objectId: String(probe.object), objectGroup: this.remote.objectGroup };
    return (await this.debug.send('HeapProfiler.getObjectByHeapObjectId', params).catch(ignore))?.result.objectId ?? reached;
  }

  /**
   * Nothing may lead to a file's variables but its own code, as in `while (true) await poll()`. So
   * this pauses once where they are used, or else in any function nearby, and reads them there.
   * @param {number} scriptId @param {string[]} names
   */
  async pauseFor(scriptId, names) {
    /** @type {(string | undefined)[]} */
    const ids = [];
    const isSeen = (/** @type {string} */ name) => this.seen.has(`${scriptId} ${name}`);
    /** @param {any} pause */
    const read = ({ callFrames: [{ callFrameId }] }) =>
      names.filter((name) => !isSeen(name)).forEach(async (expression) => {
        const value = await this.remote.execute('Debugger.evaluateOnCallFrame', { callFrameId, expression }).catch(ignore);
        if (value?.objectId && !isSeen(expression)) this.seen.set(`${scriptId} ${expression}`, value.objectId);
        if (names.every(isSeen)) this.debug.remove(ids);
      });

    const use = `(?<![\\w$.#])(?<!\\b(?:let|const|var)\\s{1,9})(?:${names.map(wordPattern).join('|')})`;
    const sources = await this.debug.scripts.sources(scriptId);
    const places = (scriptId ? [use, '=>|\\bawait\\b|\\)\\s*\\{'] : [use]).flatMap((pattern) =>
      sources.flatMap((source) => matchesInCode(source.text, pattern).map((match) => ({ source, offset: match.index + match[0].length - 1 }))),
    );
    const locations = places.slice(0, MOST_BREAKPOINTS).map(({ source, offset }) => locationOf(source, offset));
    await this.debug.letProgramRun();
    for (const location of locations) if (!names.every(isSeen)) ids.push(await this.debug.breakAt({ location }, 1, read));
    this.breakpoints.push(...ids);
  }

  /** Sets breakpoints for the routes that start at a pause, and says whether there are any. @param {Probe[]} probes */
  async expectPauses(probes) {
    const starts = probes.flatMap((probe) => routesTo(probe).map(([start]) => start)).filter(({ kind }) => kind === 'pause');
    for (const scriptId of new Set(starts.map(({ number }) => number)))
      await this.pauseFor(scriptId, [...new Set(starts.filter(({ number }) => number === scriptId).map(({ name }) => name))]);
    return this.breakpoints.some(Boolean);
  }

  /** Whether a route to it can be begun, now that a pause has shown its variable. @param {Probe} probe */
  hasPausedFor(probe) {
    return routesTo(probe).some(([{ number, name }]) => this.seen.has(`${number} ${name}`));
  }

  stopPausing() {
    this.debug.remove(this.breakpoints.splice(0));
  }
}

module.exports = { Routes };
