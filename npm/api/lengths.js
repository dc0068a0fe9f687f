// Adds the lengths of a heap's large collections to its snapshot, where heapsnap/read/lengths.c reads them.
'use strict';
const { appendFileSync, statSync, truncateSync } = require('node:fs');
const { measureLengths } = require('../../record/trace/heapflame-lengths.js');

/** @param {import('./heap.js').Heap} heap @param {string} path The snapshot that it has just written, which ends with a brace. */
async function appendLengths(heap, path) {
  const lengths = await measureLengths(heap, await heap.contextId());
  truncateSync(path, statSync(path).size - 1);
  appendFileSync(path, `,\n"heapflame_lengths":${JSON.stringify(lengths)}}`);
}

module.exports = { appendLengths };
