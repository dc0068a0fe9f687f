// Standard input, read ahead by the main thread. Node has no poll(), and the MCP server asks whether input is waiting.
'use strict';

/** @type {AsyncIterator<Uint8Array> | undefined} */
let chunks;
/** @type {Promise<IteratorResult<Uint8Array>>} */
let next;
let hasArrived = false;

function readAhead() {
  chunks ??= process.stdin[Symbol.asyncIterator]();
  hasArrived = false;
  next = chunks.next().finally(() => (hasArrived = true));
  next.catch(() => {}); // takeInput reports it
}

function hasInput() {
  if (!chunks) readAhead();
  return hasArrived;
}

/** The next bytes, once hasInput has been called. There are none at the end. */
async function takeInput() {
  const { value = new Uint8Array() } = await next;
  readAhead();
  return value;
}

module.exports = { hasInput, takeInput };
