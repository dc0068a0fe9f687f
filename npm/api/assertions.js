// The package's functions. index.d.ts and docs/testing.md describe them.
'use strict';
const { runCheck } = require('./check.js');
const { findHolder } = require('./collected.js');
const { examineEveryHeap } = require('./every-heap.js');
const { OPTIONS, validate } = require('./options.js');

class LeakError extends Error {
  /** @param {string} message @param {unknown} result */
  constructor(message, result) {
    super(message);
    // Not enumerable, since runners print the properties that are.
    Object.defineProperty(this, 'result', { value: result });
  }
}
LeakError.prototype.name = 'LeakError';

/** @type {typeof import('../index.js').findLeaks} */
async function findLeaks(work, options = {}) {
  validate(work, options, Object.keys(OPTIONS));
  return runCheck(options, async (check) => (await examineEveryHeap(check, work)).result);
}

/** @type {typeof import('../index.js').expectNoLeak} */
async function expectNoLeak(work, options = {}) {
  validate(work, options, Object.keys(OPTIONS));
  const failure = await runCheck(options, async (check) => {
    const { result, describe } = await examineEveryHeap(check, work);
    return result.verdict !== 'clean' && { result, text: describe() };
  });
  if (failure) throw new LeakError(failure.text, failure.result);
}

/** @type {typeof import('../index.js').expectCollected} */
async function expectCollected(make, options = {}) {
  validate(make, options, ['page', 'sourceMaps', 'keep', 'timeLimit']);
  const failure = await runCheck(options, (check) => findHolder(check, make));
  if (failure) throw new LeakError(`The object was not collected.\n\n${failure.text}`, failure.result);
}

module.exports = { expectNoLeak, expectCollected, findLeaks, LeakError };
