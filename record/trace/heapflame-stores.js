// Watches statements such as `table[key] = value` and `queue.last = item`. They call no method that
// could be wrapped, and a setter or a Proxy would change the object. So each statement that may be
// the one gets a breakpoint, whose condition tells the hooks which object is about to be written.
'use strict';
const { ignore } = require('./heapflame-remote.js');
const { isApps, locationOf, matchesInCode, takesBreakpoints, wordPattern } = require('./heapflame-scripts.js');

/**
 * @typedef {import('./heapflame-scripts.js').Source} Source
 * @typedef {object} Site A statement that writes to an object.
 * @property {Source} source
 * @property {number} offset
 * @property {string} target The expression of the object, such as `state.sessions`.
 * @property {string} key The expression of the key; it may be empty.
 * @property {number[]} rank The lowest is the likeliest.
 */

const MOST_SITES = 64; // for one probe
const MOST_MENTIONS = 1000; // in one script; a name that has more says little
const PAUSES_PER_SITE = 2;

// A `let` at the top level is no property of the global object, so the program cannot come across it.
const VARIABLE = 'heapflame$stores';

const NAME = '[A-Za-z_$][\\w$]*';
const ROOT = `this\\.#${NAME}|${NAME}`;
const MEMBER = `\\??\\.(${NAME})|\\[([\\w$]+)\\]`;
const CHAIN = `(?<![\\w$.#])(?!(?:const|let|var|return)\\b)(?:${ROOT})(?:\\??\\.${NAME}|\\[[\\w$]+\\]){0,8}`;
const ASSIGNS = '\\s*(?:\\+|\\|\\||\\?\\?)?=(?![=>])';
const KEYED_STORE = `(${CHAIN})\\[((?:[^[\\]\\n]|\\[[^[\\]\\n]{1,80}\\]){1,200})\\]${ASSIGNS}`;
const BORROWED_PUSH = `(?:ArrayPrototypePush|push\\.call|push\\.apply|Object\\.assign)\\(\\s*(${CHAIN})\\s*,`;

/**
 * Runs in the program. A condition calls `visit`, which says whether to pause: for a hook that
 * wants the stack's schedulers, or to have a breakpoint removed that has cost enough.
 */
function dispatcher() {
  'use strict';
  const MOST_VISITS = 3000; // each takes about 0.1 ms
  /** @type {number[]} */
  const visits = [];
  /** @type {Set<import('./heapflame-hooks.js').Hook>} */
  const hooks = new Set();

  /** The value of `a.b[c]`, given as `[a, 'b', c]`; undefined where it would take a getter. @param {any[]} chain */
  function valueOf([value, ...keys]) {
    for (const key of keys) {
      let property;
      for (let owner = value; Object(owner) === owner && Object(key) !== key && !property; owner = Reflect.getPrototypeOf(owner))
        property = Reflect.getOwnPropertyDescriptor(owner, key);
      value = property?.value;
    }
    return value;
  }

  /** A variable may not be initialized yet. @param {() => unknown[]} chain */
  function read(chain) {
    try {
      return valueOf(chain());
    } catch {
      return undefined;
    }
  }

  return {
    /** Gives the hooks, for one to join. The dispatcher outlasts a tracing, and the next has other sites. */
    open() {
      if (hooks.size === 0) visits.length = 0;
      return hooks;
    },
    /** @param {number} site @param {() => unknown[]} target @param {() => unknown[]} key */
    visit(site, target, key) {
      const object = read(target);
      let pauses = (visits[site] = (visits[site] ?? 0) + 1) > MOST_VISITS;
      for (const hook of hooks) if (hook.watches(object) && hook.beforeStore(read(key))) pauses = true;
      return pauses;
    },
  };
}

/** The argument of `visit` for an expression. One that is no mere chain of names is not run a second time. @param {string} expression */
function chainOf(expression) {
  const [, root, members] = new RegExp(`^(${ROOT}|"[\\w$]+"$)((?:${MEMBER})*)$`).exec(expression.trim()) ?? [];
  const keys = [...(members ?? '').matchAll(new RegExp(MEMBER, 'g'))].map(([, name, index]) => index ?? `"${name}"`);
  return `() => [${[root ?? '', ...keys].join()}]`;
}

/**
 * The statements of one script that may write to the object. Those that name it come first, and
 * then those that are near a mention of it, since they may have it under another name.
 * @param {Source} source
 * @param {string[]} names The object's, and then those of what holds it.
 * @param {string} property If only this one matters.
 * @returns {Site[]}
 */
function sitesIn(source, names, property) {
  const { text } = source;
  const [, symbol] = /^<symbol (.*)>$/.exec(property) ?? [];
  const words = [symbol ?? property, ...names].filter((word) => word && text.includes(word));
  if (words.length === 0 && !isApps(source.script)) return [];
  const mentions = words.slice(0, 1).flatMap((word) => matchesInCode(text, wordPattern(word)).map(({ index }) => index)).slice(0, MOST_MENTIONS);
  const named = names.length > 0 ? new RegExp(`(^|[.#])${wordPattern(names[0])}(\\[[\\w$]+\\])*$`) : undefined;

  const patterns = [KEYED_STORE, BORROWED_PUSH];
  if (property && !symbol) patterns.push(`(${CHAIN})\\.(?=${wordPattern(property)})()[\\w$]+${ASSIGNS}`);
  return patterns.flatMap((pattern) =>
    matchesInCode(text, pattern).map(({ index: offset, 1: target, 2: written }) => {
      const key = written === '' ? `"${property}"` : (written ?? '');
      const hasProperty = written === '' || (symbol !== undefined && key.toLowerCase().includes(symbol.toLowerCase()));
      const distance = mentions.reduce((least, mention) => Math.min(least, Math.abs(mention - offset)), Infinity);
      return { source, offset, target, key, rank: [hasProperty ? 0 : 1, named?.test(target) ? 0 : 1, -words.length, distance] };
    }),
  );
}

/** @param {Site} a @param {Site} b */
const likeliestFirst = (a, b) => a.rank.map((value, i) => value - b.rank[i]).find(Boolean) ?? 0;

class Stores {
  /** @param {import('./heapflame-debugger.js').Debugger} debug */
  constructor(debug) {
    this.debug = debug;
    /** @type {Set<number | undefined>} The realms that have a dispatcher. */
    this.realms = new Set();
    /** @type {Set<string>} */
    this.sites = new Set();
  }

  /** @param {number} [contextId] The main realm's, if it is left out. */
  async addDispatcher(contextId) {
    if (this.realms.has(contextId)) return;
    this.realms.add(contextId);
    await this.debug.remote.evaluate(`let ${VARIABLE};`, contextId).catch(ignore); // an earlier tracing may have declared it
    await this.debug.remote.evaluate(`${VARIABLE} ??= (${dispatcher})()\n//# sourceURL=heapflame:stores`, contextId).catch(ignore);
  }

  /** The debugger would move on to the next place where it can stop, which may be after the store. @param {import('./heapflame-scripts.js').Location} location */
  async locationBefore(location) {
    const LONGEST_PREFIX = 80;
    const start = { ...location, columnNumber: Math.max(location.columnNumber - LONGEST_PREFIX, 0) };
    const end = { ...location, columnNumber: location.columnNumber + 1 };
    const reply = await this.debug.send('Debugger.getPossibleBreakpoints', { start, end }).catch(ignore);
    const { lineNumber, columnNumber } = reply?.locations.findLast((/** @type {any} */ { type }) => type !== 'return') ?? location;
    return { scriptId: location.scriptId, lineNumber, columnNumber };
  }

  /** @param {string} place @param {string} target @param {string} key @returns {string | undefined} Nothing if the place is watched already. */
  conditionAt(place, target, key) {
    if (this.sites.has(place)) return undefined;
    return `${VARIABLE}.visit(${this.sites.add(place).size}, ${chainOf(target)}, ${chainOf(key)})\n//# sourceURL=heapflame:condition`;
  }

  /** Node's emitters store in a script that takes no breakpoint, but a call of one of its functions can have one. */
  async watchEmitters() {
    for (const method of ['addListener', 'prependListener']) {
      const found = await this.debug.remote.evaluate(`Object.getPrototypeOf(Object.getPrototypeOf(process)).${method}`).catch(ignore);
      const condition = found?.objectId && this.conditionAt(method, 'this._events', 'type');
      if (condition) await this.debug.breakAt({ objectId: found.objectId, condition }, PAUSES_PER_SITE);
    }
  }

  /** Tells the hook of the stores to its object from now on. @param {string} hookId @param {string[]} names @param {string} property */
  async watch(hookId, names, property) {
    const { debug } = this;
    const sources = (await debug.scripts.sources()).filter(({ script }) => takesBreakpoints(script));
    const sites = sources.flatMap((source) => sitesIn(source, names, property)).sort(likeliestFirst).slice(0, MOST_SITES);
    for (const contextId of [undefined, ...sites.map(({ source }) => source.script.executionContextId)]) await this.addDispatcher(contextId);
    await debug.remote.call(hookId, `function () { this.join(${VARIABLE}.open()); }`);
    if (names[0] === '_events') await this.watchEmitters();
    const locations = sites.map(({ source, offset }) => locationOf(source, offset));
    await debug.letProgramRun();
    for (const [i, site] of sites.entries()) {
      const condition = !debug.signal?.aborted && this.conditionAt(`${site.source.script.scriptId}:${site.offset}`, site.target, site.key);
      if (condition) await debug.breakAt({ location: await this.locationBefore(locations[i]), condition }, PAUSES_PER_SITE);
    }
  }
}

module.exports = { Stores };
