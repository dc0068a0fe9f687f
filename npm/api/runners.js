// Tells what a test runner keeps, such as captured output, from what the test's code does.
'use strict';

// Not jest-mock or @vitest/spy: whether a mock's calls are cleared is up to the test.
const RUNNER_FILE =
  /^(@jest\/[\w-]+|jest(?!-mock\/)(-[\w-]+)?|expect|vitest|@vitest\/(?!spy\/)[\w-]+|playwright(-core)?|@playwright\/test|puppeteer(-core)?|heapflame)\//;

/**
 * The holder's place would not do: under Jest, even the test's globals are inside the runner.
 * @param {import('../index.js').Finding} finding
 */
const isRunners = ({ grows_at: place, path }) =>
  (place !== null && /node_modules/.test(place.path) && RUNNER_FILE.test(place.file)) || /\binternal\/test_runner\//.test(path);

/** @param {string} text */
const exactly = (text) => `^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`;

/** Patterns for `--ignore`. @param {import('../index.js').LeakResult} result */
const runnersHolders = ({ leaks }) => leaks.filter(isRunners).map(({ path, holder }) => `${exactly(path)}|${exactly(holder)}`);

module.exports = { runnersHolders };
