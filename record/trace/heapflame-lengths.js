// Asks a live program how long its large collections are. V8's snapshot shows a table's room but not
// the numbers in it, so a Set of ids can gain thousands of them and look the same.
'use strict';

const GROUP = 'heapflame-lengths';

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
 * Gives lengths by the ids of the snapshot that this session has just taken.
 * @param {import('./heapflame-remote.js').Connection} connection
 * @param {number} [contextId] The realm to look at, if not the main one.
 */
async function measureLengths({ send }, contextId) {
  const objectGroup = GROUP;
  try {
    const { result: prototype } = await send('Runtime.evaluate', { expression: 'Reflect.getPrototypeOf({})', contextId, objectGroup });
    const { objects } = await send('Runtime.queryObjects', { prototypeObjectId: prototype.objectId, objectGroup });
    const { result: list } = await send('Runtime.callFunctionOn', { objectId: objects.objectId, functionDeclaration: `${longestCollections}`, objectGroup });
    const { result: items } = await send('Runtime.getProperties', { objectId: list.objectId, ownProperties: true });
    /** @type {Record<string, number>} */
    const lengths = {};
    for (let i = 0; items[i]?.value.objectId; i += 2)
      lengths[(await send('HeapProfiler.getHeapObjectId', { objectId: items[i].value.objectId })).heapSnapshotObjectId] = items[i + 1].value.value;
    return lengths;
  } finally {
    await send('Runtime.releaseObjectGroup', { objectGroup });
  }
}

module.exports = { longestCollections, measureLengths };
