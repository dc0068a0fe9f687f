// node --expose-gc - SCRIPT < heapflame-calibration.js
// Fills a heap, writes V8's snapshot of it to standard output, and stops, so that heapflame can
// compare the snapshot with the process's memory. `teach` is for learning a layout, and `examine`
// for testing what was learned. `idle` only shows which libraries the binary loads.
'use strict';
const fs = require('fs');
const v8 = require('v8');
const vm = require('vm');

const collect = /** @type {(options?: {type: string}) => void} */ (globalThis.gc);

/** @type {unknown[]} */
const kept = [];
Object.assign(globalThis, { kept });

function stop() {
  process.kill(process.pid, 'SIGSTOP');
}

// A stream needs no path, and in another container's file system no path leads to our output.
function describeAndStop() {
  const snapshot = v8.getHeapSnapshot();
  for (let bytes; (bytes = snapshot.read()); ) fs.writeFileSync(1, bytes);
  stop();
}

/**
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
function times(length, make) {
  return Array.from({ length }, (_, index) => make(index));
}

/**
 * A closure over so many variables. From 75 on, V8 keeps their names in a hash table.
 * @param {number} count
 * @param {string} prefix
 */
function closureOver(count, prefix) {
  const names = times(count, (i) => prefix + i);
  return new Function(`${names.map((name) => `let ${name} = {};`).join('')} return () => [${names}];`)();
}

/**
 * Calls back from inside a function of C++ that holds several blocks of local handles.
 * @param {string} json what it is in the middle of
 * @param {() => void} callback
 */
function amidLocalHandles(json, callback) {
  const depth = 800;
  let isFirst = true;
  JSON.parse(`${'['.repeat(depth)}0${']'.repeat(depth - 1)},${json}]`, (_, value) => {
    if (isFirst) callback();
    isFirst = false;
    return value;
  });
}

class Lesson {
  static shared = {};
  #secret = {};
  /** @param {number} n */
  constructor(n) {
    this.inner = { n };
    this.text = `lesson ${n}`;
    this.fraction = n + 0.5;
  }
  get secret() {
    return this.#secret;
  }
  set secret(value) {
    this.#secret = value;
  }
}

/** @param {Lesson} lesson */
function hot(lesson) {
  return lesson.inner.n + lesson.fraction;
}

/**
 * Objects whose size grows with `n`, from which the rules for sizes are learned.
 * @param {number} n
 */
function containersOf(n) {
  const list = times(n, () => ({}));
  const pairs = list.map((key) => /** @type {[object, object]} */ ([key, {}]));
  const wide = {};
  /** @type {Record<string, object>} */
  const dictionary = { gone: {} };
  const sparse = [];
  for (let i = 0; i < n; i++) {
    Object.defineProperty(wide, `w${i}`, { value: {}, writable: true, enumerable: true, configurable: true });
    dictionary[`d${i}`] = {};
    sparse[i * 100000] = {};
  }
  delete dictionary.gone;
  return [
    [list, wide, dictionary, sparse, new Array(n).fill(0.5), (-7n) ** BigInt(n * 21)],
    [new Map(pairs), new Set(list), new WeakMap(pairs), new WeakSet(list)],
    [new ArrayBuffer(100 + n), new SharedArrayBuffer(n), new DataView(new ArrayBuffer(n))],
    [new Uint8Array(n), new Float64Array(100 + n)],
    [new Map(pairs).entries(), new Set(list).values(), list.values()],
  ];
}

/** @param {number} n */
function textsOf(n) {
  const narrow = times(n * 3, (i) => `x${i}`).join('');
  const wide = times(n * 3, (i) => `\u4e2d${i}`).join('');
  const thin = ['thin', n, 'key'].join('-');
  const pattern = new RegExp(`(?<first>a)${'(b)?'.repeat(n)}`);
  const matches = [pattern.exec('a'), pattern.exec('a')];
  return [narrow, wide, narrow + wide, narrow.slice(1), thin, { [thin]: 1 }, Object(narrow), Object(n), Symbol(`s${n}`), pattern, matches];
}

// Strict mode has no scope that eval can extend, and no arguments that alias parameters.
const sloppy = new Function('a', 'b', 'var seen = {}; eval("var extra = {}"); return [arguments, () => [seen, a, b]];');

/** @param {number} n */
function functionsOf(n) {
  const list = times(n, () => ({}));
  const pending = new Promise(() => {});
  const generator = (function* (held) {
    yield held;
    yield held;
  })({});
  const asyncGenerator = (async function* (held) {
    await pending;
    yield held;
  })({});
  const waiting = (async (held) => {
    await pending;
    return held;
  })({});
  return [
    [pending, pending.then(() => list), Promise.all([pending]), waiting],
    [generator, generator.next(), asyncGenerator, asyncGenerator.next()],
    new Function(`return function lazy() { ${times(n, (i) => `let v${i}; function inner${i}() { let w; return function () { return [v${i}, w]; }; }`).join('')} };`)(),
    [closureOver(n * 4, 'v'), sloppy(...list), Array.of.bind({}, ...list), String.raw`${n}`],
  ];
}

/** @param {number} n */
function othersOf(n) {
  const lesson = new Lesson(n);
  const token = {};
  const registry = new FinalizationRegistry(() => {});
  registry.register(lesson, [], token); // objects.c knows the holdings by their type
  for (let i = 0; i < 10000; i++) hot(lesson);
  return [lesson, token, registry, new WeakRef(lesson), new Proxy({}, {}), new Date(), new Error(`e${n}`)];
}

/**
 * An instance that exports a function, and has a table with room for `n` of them.
 * @param {number} n
 */
function wasmOf(n) {
  const start = [0, 97, 115, 109, 1, 0, 0, 0];
  const sections = { 1: [96, 0, 0], 3: [0], 4: [112, 0, n], 5: [0, 0], 7: [1, 102, 0, 0], 10: [2, 0, 11] };
  const bytes = Object.entries(sections).flatMap(([id, entry]) => [Number(id), entry.length + 1, 1, ...entry]);
  return new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from([...start, ...bytes])));
}

// Between two stops, only one kind of collection happens. collections.c knows these numbers.
function collectForEver() {
  for (;;) {
    for (let i = 0; i < 11; i++) {
      kept[0] = times(2000, () => ({}));
      collect({ type: 'minor' });
    }
    stop();
    for (let i = 0; i < 2; i++) collect();
    stop();
  }
}

/** @type {((task: () => void) => unknown)[]} */
const waysToQueue = [
  queueMicrotask,
  (task) => Promise.resolve().then(task),
  (task) => Promise.reject().catch(task),
  (task) => Promise.resolve({ then: task }),
];

async function teach() {
  // These take new blocks of global handles and leave them empty, so that the list of all blocks
  // differs from the list of those in use.
  times(1000, () => new v8.Serializer());
  collect();

  for (let n = 1; n <= 40; n++) kept.push(containersOf(n), textsOf(n), functionsOf(n), othersOf(n));
  kept.push(new Array(40001).fill(0), Buffer.alloc(2e6, 97).toString('latin1'), Buffer.alloc(4e6, 97).toString('utf16le'));
  kept.push(vm.createContext({ inner: {} }), vm.runInThisContext('let lexical = {}; const fixed = {}; var plain = {};'));
  if (typeof WebAssembly === 'object') kept.push([1, 2, 5].map(wasmOf));
  const module = 'import * as path from "node:path"; export const a = {}; export let b = {}; const c = {}, d = {}; export const f = () => [c, d, path];';
  kept.push(await import(`data:text/javascript,${module}`));

  // The queue of microtasks then has room for 64, and 37 wait in it. isolate.c looks for those.
  setImmediate(() => {
    const last = () => amidLocalHandles('0', () => [describeAndStop(), collectForEver()]);
    for (let i = 1; i <= 50; i++) waysToQueue[i % waysToQueue.length](i === 13 ? last : () => {});
  });
}

// Each of these has one holder, of a kind that a wrong layout would miss. gate.c requires them all.
class Witness {
  /** @param {string} holder */
  constructor(holder) {
    this.holder = holder;
  }
}

/** @param {number} id */
function orderOf(id) {
  const lines = times(id % 7, (i) => ({ sku: `sku-${id}-${i}`, price: i / 4, note: 'é€'.repeat(id % 11) }));
  const total = () => lines.reduce((sum, line) => sum + line.price, id);
  return { id, lines, total, sum: total(), tags: new Set(lines), [Symbol.for('key')]: BigInt(id) << 70n };
}

async function examine() {
  const { EventEmitter } = require('events');
  class Shop extends EventEmitter {
    #orders = new Map(times(300, (id) => [`order ${id}`, orderOf(id)]));
    notes = new WeakMap([...this.#orders.values()].map((order) => [order, new Witness('a WeakMap')]));
    recent = [...this.#orders.values()].flatMap((order) => order.lines.map((line) => new WeakRef(line)));
    byName = Object.fromEntries(this.#orders);
    byNumber = { 7e8: new Witness('a sparse element'), 4e9: new Witness('a large index') };
  }
  const shop = new Shop();
  const listening = new Witness('a closure');
  shop.on('sale', () => listening);
  kept.push(shop, closureOver(3, 'few'), closureOver(200, 'many'), new Array(70000).fill(1).concat(new Witness('a large array')));
  kept.push(vm.runInNewContext('let inner = held; held = 0; () => inner', { held: new Witness('another realm') }));
  const module = 'let held; export let shown; export function keep(a, b) { held = a; shown = b; return () => held; }';
  kept.push((await import(`data:text/javascript,${module}`)).keep(new Witness('a module'), new Set([new Witness('an export')])));

  setImmediate(() => {
    queueMicrotask(() => {
      const local = new Witness('the stack');
      amidLocalHandles(JSON.stringify(times(50, (i) => ({ parsed: [i, `${i}`] }))), describeAndStop);
      kept.push(local);
    });
    for (let i = 0; i < 100; i++) Promise.resolve(new Witness('a microtask')).then(() => {});
  });
}

const scripts = new Map([
  ['teach', teach],
  ['examine', examine],
  ['idle', stop],
]);
scripts.get(process.argv[2])?.();
