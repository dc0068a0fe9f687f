// Checks the arguments of the package's functions.
'use strict';
const { inspect, types } = require('node:util');

const GENERATOR = 'heapflame was given a generator, whose body does not run until it is iterated.\nPass a function that does the work when it is called.';

/** @param {unknown} value */
const isPath = (value) => typeof value === 'string' && value !== '';

/** @param {string | RegExp} pattern */
const sourceOf = (pattern) => (typeof pattern === 'string' ? pattern : pattern.source);

/** `new RegExp([].join('|'))` and `cache|` match every holder, and would hide every leak. @param {string} source */
function matchesEmptyText(source) {
  try {
    return new RegExp(source).test('');
  } catch {
    return false; // heapflame says what is wrong with it
  }
}

/** @param {any} value */
const isPattern = (value) => (isPath(value) || (types.isRegExp(value) && !value.ignoreCase)) && !matchesEmptyText(sourceOf(value));

/** @type {Record<string, [expected: string, accepts: (value: any) => boolean]>} */
const OPTIONS = {
  page: ['a page', (value) => Object(value) === value],
  sourceMaps: ['a folder, or an array of them', (value) => [value].flat().every(isPath)],
  keep: ['a folder', isPath],
  timeLimit: ['a number of milliseconds', (value) => typeof value === 'number' && value > 0],
  iterations: ['a whole number above 0', (value) => Number.isSafeInteger(value) && value > 0],
  ignore: ['a pattern that has no i flag and does not match empty text, or an array of them', (value) => [value].flat().every(isPattern)],
};

/** @param {unknown} work @param {object} options @param {string[]} allowed */
function validate(work, options, allowed) {
  if (typeof work !== 'function') throw new TypeError(`heapflame needs a function to call, not ${inspect(work, { depth: 0 })}`);
  if (types.isGeneratorFunction(work)) throw new TypeError(GENERATOR);
  for (const [name, value] of Object.entries(options)) {
    if (!allowed.includes(name)) throw new TypeError(`there is no option \`${name}\`, only ${allowed.join(', ')}`);
    const [expected, accepts] = OPTIONS[name];
    if (value !== undefined && !accepts(value)) throw new TypeError(`\`${name}\` must be ${expected}, not ${inspect(value)}`);
  }
}

module.exports = { GENERATOR, OPTIONS, sourceOf, validate };
