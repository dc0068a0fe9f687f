// `diagnose` of a test suite, under each real runner. It is paced by test files, so nothing here depends on the clock.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { binary } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { project, runners } from '../support/runners.mjs';

const FILE_COUNT = 8;

function diagnose(files, testFile, command, extension = 'js') {
  const { folder, write } = project();
  write(files);
  for (let i = 0; i < FILE_COUNT; i++) write({ [`test/${i}.test.${extension}`]: testFile });
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(binary, ['diagnose', '--format=json', '--', nodes[24], ...command], { cwd: folder, env, encoding: 'utf8' });
  return { status, log: stderr, ...(stdout && JSON.parse(stdout)) };
}

const metrics = `const samples = Array.from({ length: 5000 }, (_, i) => ({ i }));
const timer = setInterval(function flush() { samples.length; }, 1e6).unref();
exports.stop = () => clearInterval(timer);`;

test("under Jest, finished test files are blamed on the timer that keeps them, at the timer's line", () => {
  const { verdict, leaks, log } = diagnose({ 'metrics.js': metrics }, "require('../metrics'); test('runs', () => {});", [...runners.Jest, '--runInBand']);
  assert.equal(verdict, 'leak', log);
  assert.deepEqual(leaks.map(({ cause, holder, grows_at }) => [cause, holder, grows_at.file, grows_at.line]), [['realms', 'Timeout > flush', 'metrics.js', 2]]);
  assert.match(log, /Tests: +8 passed/);
});

test('a Jest suite that cleans up is clean, and a context that a test makes is no test file', () => {
  const testFile = "afterAll(require('../metrics').stop); test('runs', async () => void require('vm').createContext());";
  const { verdict, log } = diagnose({ 'metrics.js': metrics }, testFile, [...runners.Jest, '--runInBand']);
  assert.equal(verdict, 'clean', log);
  assert.deepEqual(log.match(/(?<=before test file )\d+/g), ['2', '3', '4', '6']);
});

const store = `export const history = [];
export const dispatch = () => history.push(Array.from({ length: 5000 }, (_, i) => ({ i })));`;
const dispatching = (runner) => `import { test } from '${runner}'; import { dispatch } from '../store.mjs'; test('runs', () => void dispatch());`;

for (const [runner, command] of [
  ['vitest', [...runners['Vitest threads'], '--no-isolate', '--maxWorkers=1']],
  ['node:test', ['--test', '--test-isolation=none']],
]) {
  test(`under ${runner} without isolation, a module that all files share is blamed`, () => {
    const { verdict, leaks, log } = diagnose({ 'store.mjs': store }, dispatching(runner), command, 'mjs');
    assert.equal(verdict, 'leak', log);
    assert.match(leaks.map(({ holder }) => holder).join(), /^history$/);
  });
}

test('where each file has a process of its own, it says so and gives no verdict', () => {
  const { status, log } = diagnose({ 'store.mjs': store }, dispatching('node:test'), ['--test', '--test-concurrency=1'], 'mjs');
  assert.equal(status, 2);
  assert.match(log, /each of the 8 test files ran in a process or thread of its own/);
  assert.doesNotMatch(log, /snapshot 1/);
});
