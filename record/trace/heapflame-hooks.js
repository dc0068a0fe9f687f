// The part of tracing that runs inside the traced program. heapflame-traps.js sends this function
// as text, so it may use nothing from outside itself.
'use strict';

/**
 * @typedef {{ url: string, line: number, column: number, name: string, awaits: boolean }} Frame
 *   Lines and columns count from 1. `awaits` marks an async function that waits for the frames above it.
 * @typedef {{ frames: Frame[], added: number, kept: number }} Stack
 * @typedef {{ stacks: Stack[], growth: number }} Catch
 *
 * @typedef {object} Settings
 * @property {number} leaseMs How long after it was last renewed the hook undoes itself; 0 for never.
 * @property {string} [ownFolder] Stacks end at its code, which differs from one call of the work to the next.
 *
 * @typedef {object} Hook
 * @property {() => { entries: number, awaitsPause: boolean, needsStores: boolean }} poll
 *   `entries` are those that are still there. With `needsStores`, only heapflame-stores.js can see what adds them.
 * @property {(hooks: Set<Hook>) => void} join Is one of these until it is undone.
 * @property {(object: unknown) => boolean} watches
 * @property {(key: unknown) => boolean} beforeStore Says whether to pause. The key is undefined if it is not known.
 * @property {() => void} settle Records no more, and waits to pause in the stacks that are ahead.
 * @property {() => Catch} finish Undoes the hook.
 * @property {() => void} renew
 */

/**
 * Records the stacks that add to `this`. Throws if it cannot be hooked.
 * @this {any}
 * @param {{ kind: string, name?: string, isNodes?: boolean }} probe `isNodes` marks a property that only Node's own code uses.
 * @param {Settings} settings
 * @returns {Hook}
 */
function hook(probe, settings) {
  'use strict';
  const { leaseMs, ownFolder } = settings;
  const MOST_ENTRIES = 400;
  const MOST_CAPTURES = 5000; // each takes about 0.1 ms
  const MOST_FRAMES = 60;
  const PAUSED_STACKS = 2;

  const holder = this;
  const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;
  let deadline = Infinity;
  /** @type {any} */
  let expiry;
  /** @type {'recording' | 'settling' | 'undone'} */
  let phase = 'recording';
  /** @type {(() => unknown)[]} */
  const undoSteps = [];
  /** @type {Map<string, Stack>} */
  const stacks = new Map();
  /** @type {{ stack: Stack, remains: () => boolean }[]} */
  let entries = [];
  /** @type {Set<Stack | undefined>} */
  let toPause = new Set();
  let captures = 0;
  let size = () => 0;
  let onPoll = () => {};
  let needsStores = () => false;
  /** @type {Hook['beforeStore']} */
  let beforeStore = () => false;

  // Recording

  /** @param {unknown} value */
  const isObject = (value) => Object(value) === value;

  /** A getter that does not keep the value alive. @param {any} value @returns {() => any} */
  const weakly = (value) => (isObject(value) ? WeakRef.prototype.deref.bind(new WeakRef(value)) : () => value);

  /** Gives the function that puts back what was there. @param {object} owner @param {PropertyKey} key @param {unknown} value */
  function replace(owner, key, value) {
    const before = getOwnPropertyDescriptor(owner, key);
    if (!defineProperty(owner, key, { value, writable: true, configurable: true })) throw new Error('it is frozen');
    return () => {
      if (getOwnPropertyDescriptor(owner, key)?.value !== value) return;
      if (before) defineProperty(owner, key, before);
      else deleteProperty(owner, key);
    };
  }

  /** @returns {Frame[]} */
  function captureFrames() {
    /** @param {any} site */
    const frameOf = (site) => ({
      url: site.getScriptNameOrSourceURL() ?? '',
      line: site.getLineNumber(),
      column: site.getColumnNumber(),
      name: site.getFunctionName() ?? '',
      awaits: site.isAsync(),
    });
    const restores = [
      replace(Error, 'stackTraceLimit', MOST_FRAMES),
      replace(Error, 'prepareStackTrace', (/** @type {Error} */ _, /** @type {unknown[]} */ sites) => sites.map(frameOf)),
    ];
    try {
      /** @type {any} */
      const carrier = {};
      Error.captureStackTrace(carrier);
      /** @type {Frame[]} */
      const frames = carrier.stack.filter((/** @type {Frame} */ frame) => frame.line && !frame.url.startsWith('heapflame:'));
      const end = ownFolder ? frames.findIndex(({ url }) => url.startsWith(ownFolder)) : -1;
      return end < 0 ? frames : frames.slice(0, end);
    } finally {
      for (const restore of restores) restore();
    }
  }

  const prune = () => (entries = entries.filter((entry) => entry.remains())).length;

  function isListening() {
    if (Date.now() > deadline) undo();
    if (phase === 'settling') return toPause.size > 0 && captures < MOST_CAPTURES;
    return phase === 'recording' && captures < MOST_CAPTURES && entries.length < MOST_ENTRIES;
  }

  /**
   * Notes that the current stack adds an entry, and says whether to pause in it. No failure here may reach the program.
   * @param {() => (() => boolean) | false} watch Gives the test of whether the entry is still there.
   */
  function record(watch) {
    try {
      const remains = isListening() && watch();
      if (!remains) return false;
      captures++;
      const frames = captureFrames();
      const key = frames.map(({ url, line, column }) => `${url}:${line}:${column}`).join();
      const stack = stacks.get(key) ?? { frames, added: 0, kept: 0 };
      if (phase === 'settling') return toPause.delete(stack);
      stacks.set(key, stack);
      stack.added++;
      if (entries.length === MOST_ENTRIES - 1) prune();
      entries.push({ stack, remains });
    } catch {
      undo();
    }
    return false;
  }

  /** The same from a wrapped method. Without a debugger, the statement does nothing. @param {Parameters<typeof record>[0]} watch */
  function note(watch) {
    if (record(watch)) debugger; // eslint-disable-line no-debugger
  }

  /**
   * Routes calls of a method through `around`.
   * @param {any} owner
   * @param {string} name
   * @param {(call: () => any, self: any, args: any[]) => any} around
   */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] !== 'function') return;
    /** @type {ProxyHandler<Function>} */
    const traps = { apply: (method, self, args) => around(() => apply(method, self, args), self, args) };
    undoSteps.push(replace(owner, name, new Proxy(owner[name], traps)), () => delete traps.apply);
  }

  /**
   * Notes an entry after each call of a method that returns.
   * @param {any} owner
   * @param {string} name
   * @param {(self: any, args: any[], result: any) => (() => boolean) | false} watch
   */
  const after = (owner, name, watch) =>
    wrap(owner, name, (call, self, args) => {
      const result = call();
      note(() => watch(self, args, result));
      return result;
    });

  // The tests for survival are made here, in scopes that hold nothing but weak references.

  /** @param {() => any} get @param {(value: any) => boolean} test */
  const aliveAnd = (get, test) => () => get() !== undefined && test(get());
  const always = () => true;
  const never = () => false;

  /** A key that is removed and added again counts once, for its latest stack. */
  const turns = { count: 0, objects: new WeakMap(), others: new Map() };
  /** @param {any} key @returns {Map<any, number>} */
  const turnsOf = (key) => /** @type {any} */ (isObject(key) ? turns.objects : turns.others);
  /** @param {number} turn @param {(key: any) => boolean} has */
  const inTurn = (turn, has) => (/** @type {any} */ key) => turnsOf(key).get(key) === turn && has(key);
  /** @param {any} key @param {(key: any) => boolean} has */
  function watchKey(key, has) {
    turnsOf(key).set(key, ++turns.count);
    return aliveAnd(weakly(key), inTurn(turns.count, has));
  }

  // Containers

  /** For `table[key] = value`. An entry whose key is not known counts as staying. @param {() => boolean} isNeeded */
  function watchKeys(isNeeded) {
    /** @param {any} key */
    const has = (key) => getOwnPropertyDescriptor(holder, key) !== undefined;
    needsStores = isNeeded;
    beforeStore = (key) => record(() => (key === undefined || isObject(key) ? always : !has(key) && watchKey(key, has)));
  }

  /** @param {unknown} value */
  const isElement = (value) => Array.prototype.lastIndexOf.call(holder, value) >= 0;
  /** @param {unknown} value */
  const watchElement = (value) => aliveAnd(weakly(value), isElement);

  function hookArray() {
    size = () => holder.length;
    for (const name of ['push', 'unshift']) after(holder, name, (_, args) => watchElement(args[0]));
    after(holder, 'splice', (_, args) => args.length > 2 && watchElement(args[2]));
    watchKeys(() => captures === 0 && size() > firstSize);
  }

  /** @param {any} type Map, Set, WeakMap or WeakSet. */
  function hookCollection(type) {
    /** @param {unknown} key */
    const has = (key) => type.prototype.has.call(holder, key);
    size = () => Reflect.get(type.prototype, 'size', holder) ?? 0;
    wrap(holder, 'add' in type.prototype ? 'add' : 'set', (call, _, [key]) => {
      const wasThere = has(key);
      const sizeBefore = size();
      const result = call();
      // A subclass may store under another key than it is given.
      if (!wasThere) note(() => (has(key) ? watchKey(key, has) : size() > sizeBefore && always));
      return result;
    });
  }

  /** Unlike `instanceof`, this holds across realms and for Node's own SafeMap. @param {any} type */
  function isCollection(type) {
    try {
      type.prototype.has.call(holder, holder);
      return true;
    } catch {
      return false;
    }
  }

  function hookContainer() {
    const type = [Map, Set, WeakMap, WeakSet].find(isCollection);
    if (type) hookCollection(type);
    else if (Array.isArray(holder)) hookArray();
    else watchKeys(always);
  }

  // A property that is pointed at one new object after another, such as the end of a linked list

  /** Node's lists of timers are written in scripts that take no breakpoint, and are hidden from the program. @param {PropertyKey} key */
  function addSetter(key) {
    const before = getOwnPropertyDescriptor(holder, key);
    if (!before?.writable || !before.configurable) throw new Error('it is not a plain property');
    let { value } = before;
    /** @param {unknown} next */
    function set(next) {
      if (beforeStore(key)) debugger; // eslint-disable-line no-debugger
      value = next;
    }
    defineProperty(holder, key, { get: () => value, set });
    undoSteps.push(() => defineProperty(holder, key, { ...before, value }));
  }

  function watchProperty() {
    const symbol = Object.getOwnPropertySymbols(holder).find((own) => `<symbol ${own.description}>` === probe.name);
    const key = symbol ?? String(probe.name);
    const seen = new WeakSet(); // unlinking an item writes its neighbour again
    /** @type {{ remains: () => boolean } | undefined} The latest store, whose value can be read only after it. */
    let latest;
    onPoll = () => {
      const value = probe.isNodes ? holder[key] : getOwnPropertyDescriptor(holder, key)?.value;
      const isNew = isObject(value) && !seen.has(value) && Boolean(seen.add(value));
      if (latest && typeof value !== 'string') latest.remains = isNew ? aliveAnd(weakly(value), always) : never;
      latest = undefined;
    };
    onPoll();
    beforeStore = (stored) => {
      if (stored !== key) return false;
      onPoll();
      const store = (latest = { remains: always });
      return record(() => () => store.remains());
    };
    if (probe.isNodes) addSetter(key);
    else needsStores = always;
  }

  // What a browser holds, with `holder` as the window

  /** @param {any} target */
  const isInPage = (target) => target.isConnected !== false;
  /** @param {() => any} target */
  const isOn = (target) => aliveAnd(target, isInPage);

  /** @type {Record<string, () => void>} */
  const browserHooks = {
    listeners() {
      const { prototype } = holder.EventTarget;
      after(prototype, 'addEventListener', (target, [, listener]) => watchKey(listener, isOn(weakly(target ?? holder))));
      wrap(prototype, 'removeEventListener', (call, _, [, listener]) => (turnsOf(listener).delete(listener), call()));
    },
    children() {
      /** @type {Parameters<typeof wrap>[2]} */
      const inserting = (call, _, [given]) => {
        const node = given instanceof holder.DocumentFragment ? given.firstChild : given;
        const result = call();
        if (isObject(node)) note(() => watchKey(node, isInPage));
        return result;
      };
      for (const name of ['appendChild', 'insertBefore']) wrap(holder.Node.prototype, name, inserting);
      for (const name of ['append', 'prepend', 'before', 'after']) wrap(holder.Element.prototype, name, inserting);
    },
    rules() {
      /** @param {any} rule */
      const isInSheet = (rule) => () => rule.parentStyleSheet !== null;
      after(holder.CSSStyleSheet.prototype, 'insertRule', (sheet, _, index) => isInSheet(sheet.cssRules[index]));
    },
    timers() {
      /** @param {() => any} callback */
      const waits = (callback) => aliveAnd(callback, always);
      for (const name of ['setInterval', 'setTimeout']) after(holder, name, (_, [callback], id) => watchKey(id, waits(weakly(callback))));
      for (const name of ['clearInterval', 'clearTimeout']) wrap(holder, name, (call, _, [id]) => (turns.others.delete(id), call()));
    },
    observers() {
      for (const name of ['ResizeObserver', 'MutationObserver', 'IntersectionObserver', 'PerformanceObserver'])
        after(holder[name]?.prototype, 'observe', (observer) => watchKey(observer, always));
    },
    console() {
      for (const name of ['log', 'info', 'debug', 'warn', 'error', 'dir', 'table', 'trace'])
        after(holder.console, name, (_, args) => args.some(isObject) && watchKey(args.find(isObject), always));
    },
  };

  // The hook's life

  function undo() {
    phase = 'undone';
    if (expiry) clearTimeout(expiry);
    while (undoSteps.length > 0) undoSteps.pop()?.();
  }

  function ranked() {
    onPoll();
    prune();
    for (const stack of stacks.values()) stack.kept = 0;
    for (const { stack } of entries) stack.kept++;
    return [...stacks.values()].sort((a, b) => b.kept - a.kept || b.added - a.added);
  }

  function renew() {
    if (!leaseMs || phase === 'undone') return;
    deadline = Date.now() + leaseMs;
    // A vm context may have no timers. Its hook expires when it is next reached.
    if (typeof setTimeout !== 'function') return;
    clearTimeout(expiry);
    expiry = setTimeout(undo, leaseMs);
    expiry.unref?.();
  }

  try {
    if (probe.kind === 'container') hookContainer();
    else if (probe.kind === 'property') watchProperty();
    else browserHooks[String(probe.name)]();
  } catch (error) {
    undo();
    throw error;
  }
  const firstSize = size();
  renew();

  return {
    renew,
    poll() {
      onPoll();
      const count = Math.max(prune(), Math.min(captures, size() - firstSize));
      return { entries: count, awaitsPause: toPause.size > 0, needsStores: phase === 'recording' && needsStores() };
    },
    join(hooks) {
      hooks.add(this);
      undoSteps.push(() => hooks.delete(this));
    },
    watches: (object) => object === holder,
    beforeStore,
    settle() {
      if (phase !== 'recording') return;
      phase = 'settling';
      captures = 0;
      const grew = size() > firstSize;
      toPause = new Set(ranked().slice(0, PAUSED_STACKS).filter((stack) => grew || stack.kept > 0));
    },
    finish() {
      undo();
      return { stacks: ranked(), growth: size() - firstSize };
    },
  };
}

module.exports = { hook };
