// What a check needs of the heap that it looks at. thread.js and page.js each provide it.
'use strict';

/**
 * @typedef {object} Watched An object that is not kept alive by being watched.
 * @property {() => Promise<boolean>} isAlive
 * @property {(key: string) => Promise<unknown>} expose Puts it on a global object.
 * @property {number} [contextId] That global object's, where it is not the main one.
 *
 * @typedef {object} HeapAccess
 * @property {boolean} inThread
 * @property {(path: string) => Promise<unknown>} snapshot Writes into a file that exists.
 * @property {() => Promise<number | undefined>} contextId That of the realm which the test's code runs in, if it is not the main one.
 * @property {() => Promise<number>} usedBytes
 * @property {(make: () => Promise<unknown>) => Promise<Watched>} watch
 * @property {() => Promise<() => import('./targets.js').Target[]>} [followTargets] Only a page has other heaps beside its own.
 * @property {() => Promise<unknown>} close
 *
 * @typedef {import('../../record/trace/heapflame-remote.js').Connection} Connection
 * @typedef {Connection & HeapAccess} Heap
 */

/** @param {any} emitter @returns {Connection['on']} */
const listenTo = (emitter) => (event, listener) => {
  emitter.on(event, listener);
  return () => emitter.off(event, listener);
};

/**
 * The id of the realm, such as an iframe or Jest's sandbox, whose global object has this property.
 * The property is deleted. Gives undefined if no realm of this heap has it.
 * @param {Connection} connection
 * @param {string} key
 */
async function takeMark({ send, on }, key) {
  /** @type {number[]} */
  const ids = [];
  const stop = on('Runtime.executionContextCreated', ({ context }) => ids.push(context.id));
  await send('Runtime.enable').finally(stop);
  await send('Runtime.disable');
  const name = JSON.stringify(key);
  for (const contextId of ids) {
    const expression = `${name} in globalThis && delete globalThis[${name}]`;
    const reply = await send('Runtime.evaluate', { expression, contextId }).catch(() => undefined); // its frame may have gone
    if (reply?.result.value) return contextId;
  }
  return undefined;
}

module.exports = { listenTo, takeMark };
