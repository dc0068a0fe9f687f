// Asks a live program how long its large collections are. V8's snapshot shows a table's room but not
// the numbers in it, so a Set of ids can gain thousands of them and look the same.
'use strict';
const { closeSync, fstatSync, openSync, writeSync } = require('node:fs');

const objectGroup = 'heapflame-lengths';

/**
 * Runs in the program, on all of its objects, and calls no getter or method of theirs. Gives the
 * longest arrays, Maps, Sets and dictionaries, each followed by its length.
 * @this {object[]}
 */
function longestCollections() {
  'use strict';
  const SHORTEST = 256; // a shorter one soon needs a larger table, which a snapshot does show
  const MOST = 200;
  const { apply, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  const sizeGetters = [Map, Set].map(({ prototype }) => ({ prototype, get: getOwnPropertyDescriptor(prototype, 'size')?.get }));

  /** @type {Map<object | null, Function | undefined>} By prototype: the engine's own getter of `size`. */
  const known = new Map([[null, undefined], ...sizeGetters.map(({ prototype, get }) => /** @type {const} */ ([prototype, get]))]);
  /** @param {object | null} prototype */
  function sizeGetterOf(prototype) {
    let owner = prototype;
    while (owner && !known.has(owner)) owner = getPrototypeOf(owner);
    return known.set(prototype, known.get(owner)).get(prototype);
  }

  /** @param {object} object @returns {number} */
  function lengthOf(object) {
    if (Array.isArray(object)) return object.length;
    const prototype = getPrototypeOf(object);
    if (prototype === Object.prototype) return Object.keys(object).length;
    const getter = sizeGetterOf(prototype);
    return getter ? apply(getter, object, []) : 0;
  }

  /** @type {[object, number][]} */
  const found = [];
  for (let i = 0; i < this.length; i++) {
    try {
      const length = lengthOf(this[i]);
      if (length >= SHORTEST) found.push([this[i], length]);
    } catch {
      // The prototype of a subclass of Map is no Map itself.
    }
  }
  return found.sort((a, b) => b[1] - a[1]).slice(0, MOST).flatMap((pair) => pair);
}

/**
 * Adds the lengths to the snapshot that this session has just taken, where heapsnap/read/lengths.c
 * reads them. It yields each call of the inspector and is given the reply, so that one caller can
 * wait for replies and another, which has interrupted the program, need not.
 * @param {string} path
 * @param {number} [contextId] The realm to look at, if not the main one.
 * @returns {Generator<[method: string, params: object], void, any>}
 */
function* lengthCalls(path, contextId) {
  const { result: prototype } = yield ['Runtime.evaluate', { expression: 'Reflect.getPrototypeOf({})', contextId, objectGroup }];
  const { objects } = yield ['Runtime.queryObjects', { prototypeObjectId: prototype.objectId, objectGroup }];
  const { result: list } = yield ['Runtime.callFunctionOn', { objectId: objects.objectId, functionDeclaration: `${longestCollections}`, objectGroup }];
  const { result: items } = yield ['Runtime.getProperties', { objectId: list.objectId, ownProperties: true }];
  /** @type {Record<string, number>} */
  const lengths = {};
  for (let i = 0; items[i]?.value?.objectId; i += 2) {
    const { heapSnapshotObjectId: id } = yield ['HeapProfiler.getHeapObjectId', { objectId: items[i].value.objectId }];
    lengths[id] = items[i + 1].value.value;
  }
  // One write, over the closing brace.
  const file = openSync(path, 'r+');
  try {
    writeSync(file, `,\n"heapflame_lengths":${JSON.stringify(lengths)}}`, fstatSync(file).size - 1);
  } finally {
    closeSync(file);
  }
}

/** @param {import('./heapflame-remote.js').Connection} connection @param {string} path @param {number} [contextId] */
async function addLengths({ send }, path, contextId) {
  const calls = lengthCalls(path, contextId);
  try {
    for (let call = calls.next(); !call.done; ) call = calls.next(await send(...call.value));
  } finally {
    await send('Runtime.releaseObjectGroup', { objectGroup });
  }
}

/** The same with a session of this thread's, which replies before `post` returns. @param {import('node:inspector').Session} session @param {string} path */
function addLengthsNow(session, path) {
  const calls = lengthCalls(path);
  /** @type {unknown} */
  let reply;
  try {
    for (let call = calls.next(); !call.done; call = calls.next(reply)) session.post(...call.value, (_, result) => (reply = result));
  } finally {
    session.post('Runtime.releaseObjectGroup', { objectGroup });
  }
}

module.exports = { addLengths, addLengthsNow };
