// What overview, summary, diff and leaks say about profiles.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, json, run, scratch } from '../support/heapflame.mjs';
import { heapprofile } from '../support/importing.mjs';

const folder = scratch();
let count = 0;

function save(text) {
  const path = join(folder, `${++count}`);
  writeFileSync(path, text);
  return path;
}

const profile = (...rows) => save(heapprofile(rows));
const changes = (older, newer) =>
  json(['diff', older, newer]).sites.map(({ name, file, line, delta }) => `${name} ${file}:${line} ${delta}`);

test('summary gives self and total weights, with recursion counted once', () => {
  const answer = json(['summary', profile([10, 'a x.js:1', 'b x.js:5', 'a x.js:1'], [3, 'a x.js:1', 'b x.js:5'])]);
  assert.deepEqual([answer.metric, answer.unit, answer.total], ['bytes', 'bytes', 13]);
  assert.deepEqual(answer.functions, [
    { name: 'a', file: 'x.js', line: 1, self: 10, total: 13 },
    { name: 'b', file: 'x.js', line: 5, self: 3, total: 13 },
  ]);
});

test('the overview charges a built-in to the code that called it', () => {
  const { stdout } = run([profile([9000, 'serve x.js:1', 'remember x.js:5', 'set'], [1000, '(PARSER)'])]);
  assert.match(stdout, /1\. 9\.0 kB \(90\.0%\) in remember \(x\.js:5\)\n +called from serve\n2\. .*\(PARSER\)/);
});

test('the next command keeps the options that the file was read with', () => {
  const { stdout } = run([corpus('stacks/shop.gperftools.gz'), '--metric', 'alloc_space']);
  assert.match(stdout, /next: heapflame flame --metric alloc_space \S+shop\.gperftools\.gz/);
});

test('diff matches functions whose lines, folders and bundle hashes have moved', () => {
  const older = profile([5, 'load /v1/a.js:10'], [6, ' /v1/a.js:12'], [7, ' /v1/a.js:22'], [8, ' /v1/main.3f2a9c1d.js:1']);
  const newer = profile([5, 'load /v2/a.js:20'], [6, ' /v2/a.js:22'], [9, ' /v2/a.js:32'], [8, ' /v2/main.77b0e5aa.js:2']);
  assert.deepEqual(changes(older, newer), ['(anonymous) /v2/a.js:32 2']);
});

test('diff keeps apart the anonymous functions of one build, though each was sampled once', () => {
  const older = profile([5, 'load a.js:1'], [6, ' a.js:12']);
  const newer = profile([5, 'load a.js:1'], [7, ' a.js:40']);
  assert.deepEqual(changes(older, newer), ['(anonymous) a.js:40 7', '(anonymous) a.js:12 -6']);
});

test('diff compares fractions with whole numbers, and refuses different measures', () => {
  assert.equal(json(['diff', save('a 2\n'), save('a 2.25\n')]).delta, 0.25);
  assert.equal(json(['diff', save('a 2.25\n'), save('a 2\n')]).delta, -0.25);
  assert.match(run(['diff', save('a 2\n'), profile([1, 'a'])], { status: 2 }).stderr, /measure different things/);
});

// One profile for each size in MB of the site `keep`, beside a site of one sample.
const series = (sizes, sampleBytes = 32768) =>
  sizes.map((size) => profile([size * 1e6, 'serve x.js:1', 'keep x.js:7', 'push'], [sampleBytes, 'other x.js:9']));

test('leaks names the site that keeps growing', () => {
  const { verdict, leaks } = json(['leaks', ...series([2, 4, 6])], { status: 1 });
  assert.equal(verdict, 'leak');
  assert.deepEqual(
    leaks.map(({ holder, path, location, bytes }) => [holder, path, location, bytes]),
    [['keep', 'serve > keep (x.js:7)', 'x.js:7', [2e6, 4e6, 6e6]]],
  );
  assert.equal(json(['leaks', ...series([2, 6])], { status: 1 }).verdict, 'suspect');
});

for (const [sizes, reason, sampleBytes] of [
  [[2, 8, 8, 8], /levelled off/],
  [[2, 2, 2, 8], /grew once/],
  [[2, 20, 5, 9], /churn/],
  [[2, 3, 4], /sampling noise explains/, 524288],
])
  test(`leaks says no to ${sizes.join(' > ')} MB, with the reason`, () => {
    const { stdout } = run(['leaks', ...series(sizes, sampleBytes)]);
    assert.match(stdout, /^No leak/);
    assert.match(stdout, reason);
  });

test('leaks takes the steps of a coarsely sampled site for steady growth, and one step for none', () => {
  const coarse = (...sizes) => series(sizes, 524288);
  assert.equal(json(['leaks', ...coarse(1, 1, 3, 3, 2.5, 6, 6, 6, 9, 9, 9, 12)], { status: 1 }).verdict, 'leak');
  assert.equal(json(['leaks', ...coarse(1, 1, 1, 1, 1, 1, 1, 1, 12, 12, 12, 12)]).verdict, 'clean');
});

test('leaks sees through allocations that move to a caller when V8 inlines', () => {
  const moving = (...pairs) =>
    pairs.map(([inner, outer]) => profile([inner * 1e6, 'loop x.js:1', 'keep x.js:7'], [outer * 1e6, 'loop x.js:1'], [32768, 'f']));
  const { leaks } = json(['leaks', ...moving([7, 0], [14, 0], [21, 0], [21, 7])], { status: 1 });
  assert.deepEqual(leaks.map(({ holder, bytes }) => [holder, bytes]), [['keep', [7e6, 14e6, 21e6, 28e6]]]);
  assert.equal(json(['leaks', ...moving([6, 0], [6, 0], [3, 3], [0, 6])]).verdict, 'clean');
  assert.equal(json(['leaks', ...moving([0, 1], [40, 2], [40, 3], [40, 4])], { status: 1 }).leaks[0].holder, 'loop');
});

test('leaks follows --ignore and --noise-floor', () => {
  assert.equal(json(['leaks', ...series([2, 4, 6]), '--ignore', '^keep$']).verdict, 'clean');
  assert.match(run(['leaks', ...series([2, 4, 6]), '--ignore', '^keep$']).stdout, /match --ignore: keep/);
  run(['leaks', ...series([2, 4, 6]), '--ignore', '\\.js'], { status: 1 });
  assert.equal(json(['leaks', ...series([2, 4, 6]), '--noise-floor', '5MB']).verdict, 'clean');
});

test('leaks refuses profiles of time', () => {
  const path = corpus('stacks/node.cpuprofile.gz');
  assert.match(run(['leaks', path, path], { status: 2 }).stderr, /says nothing of leaks/);
});
