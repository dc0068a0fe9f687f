// What heapflame evaluates in a program's main thread to examine memory outside the heap. It may load library/,
// and takes itself out again if heapflame does not.
'use strict';

const KEY = Symbol.for('heapflame-outside');
/** Those on which tests/long/outside-stress.test.mjs runs. */
const SAMPLED_VERSIONS = [20, 22, 24, 26];
const FIRST_WITH_MAGLEV = 23;
const MOST_STACKS = 2000;
/** The outermost file of a stack that no JavaScript is in. A Worker's ends at V8's code instead. */
const THREAD_START = /\/(libc|libpthread|ld-musl)[.-][^/]*$/;
/** The preload wraps `Worker`. */
const OUR_SCRIPT = /\/heapflame-\w+\.js$/;

/** @typedef {{ name: string, file: string, line?: number }} Frame A native one has no line. */
/** @typedef {{ site: string, bytes: number, isOtherThread: boolean, script: Frame[] }} Sample */
/** @typedef {{ trim(): void, bytesInUse(): number, start(subject: number): void, stop(): string }} Library */

/** @type {any} */
const node = globalThis.process;
const version = parseInt(node.versions.node);
/** @param {string} name @returns {any} */
const load = (name) => node.getBuiltinModule?.(name) ?? node.mainModule?.require(name);

/** V8 knows an ES module by its URL. @param {string} file @returns {string} */
const pathOf = (file) => (file.startsWith('file:///') ? load('url').fileURLToPath(file) : file);

/**
 * Each sample is a line "S", followed by a line "J" for each JavaScript frame. The first sample of a site also has a line
 * "N" for each native frame. Frames come innermost first.
 * @param {string} text
 */
function parseSamples(text) {
  /** @type {Sample[]} */
  const samples = [];
  /** @type {Map<string, Frame[]>} */
  const natives = new Map();
  for (const line of text.split('\n')) {
    const [type, name = '', file = '', number = ''] = line.split('\t');
    if (type === 'S') samples.push({ site: name, bytes: Number(file), isOtherThread: number === '1', script: [] });
    const sample = samples.at(-1);
    if (sample && type === 'J' && !OUR_SCRIPT.test(file)) sample.script.unshift(file.startsWith('wasm:') ? { name, file } : { name, file: pathOf(file), line: Number(number) || 0 });
    if (sample && type === 'N') {
      const frame = { name: name.replace(/(?<=\w)\(.*/, '') || `${file.replace(/.*\//, '')}+0x${number}`, file };
      natives.set(sample.site, [frame, ...(natives.get(sample.site) ?? [])]);
    }
  }
  return { samples, natives };
}

/** @param {Frame[]} frames */
const addonOf = (frames) => frames.find(({ file }) => file.endsWith('.node'))?.file;

/**
 * For each addon, the JavaScript stack that queues its work for other threads. If several lines of the app do, none can be blamed.
 * @param {Sample[]} samples @param {Map<string, Frame[]>} natives
 */
function queueingStacks(samples, natives) {
  /** @param {Frame[]} script */
  const appLine = (script) => JSON.stringify(script.findLast(({ file }) => !/^node:|\/node_modules\//.test(file)));
  /** @type {Map<string | undefined, Frame[]>} */
  const stacks = new Map();
  for (const { site, script } of samples.filter(({ bytes, script }) => !bytes && script.length)) {
    const addon = addonOf(natives.get(site) ?? []);
    const known = stacks.get(addon) ?? script;
    if (addon) stacks.set(addon, known.length && appLine(known) === appLine(script) ? known : []);
  }
  return stacks;
}

/** The bytes of each stack, outermost frame first. @param {string} text */
function stacksOf(text) {
  const { samples, natives } = parseSamples(text);
  // A sample that did not wait for its JavaScript stack borrows one from a sample with the same native stack.
  const scripts = new Map(samples.filter(({ script }) => script.length).map(({ site, script }) => [site, script]));
  const queueing = queueingStacks(samples, natives);
  /** @type {Map<string, { bytes: number, frames: Frame[] }>} */
  const stacks = new Map();
  for (const { site, bytes, script, isOtherThread } of samples.filter(({ bytes }) => bytes)) {
    const native = natives.get(site) ?? [];
    const isInPool = isOtherThread && THREAD_START.test(native[0]?.file ?? '');
    const borrowed = isOtherThread ? (isInPool ? queueing.get(addonOf(native)) : []) : scripts.get(site);
    const frames = [...(script.length ? script : (borrowed ?? [])), ...native];
    const key = JSON.stringify(frames);
    stacks.set(key, { bytes: bytes + (stacks.get(key)?.bytes ?? 0), frames });
  }
  return [...stacks.values()].sort((a, b) => b.bytes - a.bytes).slice(0, MOST_STACKS);
}

/** Node may forbid addons, or the folder may forbid code. @param {string} path @returns {Library | undefined} */
function loadLibrary(path) {
  const addon = { exports: /** @type {Library} */ ({}) };
  try {
    node.dlopen(addon, path);
    return addon.exports;
  } catch {
    return undefined;
  }
}

/** @param {string} path The library's, or empty to do without. @param {number} limitMs After which it leaves by itself. */
function enter(path, limitMs) {
  const v8 = load('v8');
  node[KEY]?.leave();
  const library = path && v8 ? loadLibrary(path) : undefined;
  const timer = setTimeout(leave, limitMs).unref();
  // V8's profiler gives wrong lines in the code of its Maglev compiler.
  const hasMaglev = version >= FIRST_WITH_MAGLEV && !/--(no-?maglev|jitless)/.test(node.execArgv.join(' '));
  let isSampling = false;

  /** @param {unknown} trims */
  function measure(trims) {
    if (trims) library?.trim();
    return { malloc: library?.bytesInUse(), heap: v8?.getHeapStatistics().total_physical_size, external: node.memoryUsage().external };
  }

  /** Says whether sampling is possible, and whether the code that is compiled already must be discarded first. */
  function prepare() {
    if (!library || !SAMPLED_VERSIONS.includes(version)) return { canSample: false };
    isSampling = true;
    if (hasMaglev) v8.setFlagsFromString('--no-maglev');
    // Discarding goes by way of coverage, which would lose the program's own counts.
    return { canSample: true, mustDiscard: hasMaglev && !node.env.NODE_V8_COVERAGE };
  }

  function leave() {
    clearTimeout(timer);
    node.off('exit', leave);
    delete node[KEY];
    const text = library?.stop() ?? '';
    if (isSampling && hasMaglev) v8.setFlagsFromString('--maglev');
    isSampling = false;
    return text;
  }

  node.on('exit', leave); // V8 must not end while its profiler runs
  const start = (/** @type {number} */ subject) => (library?.start(subject), {});
  const finish = () => ({ stacks: stacksOf(leave()) });
  Object.defineProperty(node, KEY, { value: { measure, prepare, start, finish, leave }, configurable: true });
  return {};
}

module.exports = { enter };
