// diff and leaks on snapshots. ../long/leak-corpus.test.mjs has many more shapes of leak.
import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, json, run, scratch } from '../support/heapflame.mjs';
import { runProgram, snapshot, sum } from '../support/snapshots.mjs';

const server = `class Request { constructor(i) { this.body = text(1000, ['hunter', 2, i].join('')); } }
const inflight = new Map(), history = [], cache = [];
let table = null, recent = [], served = 0;
function track() { inflight.set(served, new Request(served++)); }
function serve(round) {
  for (let i = 0; i < 600; i++) track();
  history.push(new ArrayBuffer(200000));
  while (round > 1 && cache.length < 500) cache.push(text(2000, cache.length));
  if (round === 3) table = new ArrayBuffer(900000);
  recent = Array.from({ length: 300 }, (_, i) => text(1000, i));
  snapshot();
  if (round < 3) setTimeout(serve, 0, round + 1);
}
exports.state = () => [table, recent];
setTimeout(serve, 0, 1);`;

const { folder, at } = runProgram({ 'server.js': server });
const leaks = (...args) => json(['leaks', ...args], { status: 1 });
const holders = (answer) => answer.leaks.map((leak) => leak.holder);
const answer = leaks(folder);

test('two leaks are two findings, worst first, and their contents are none', () => {
  assert.equal(answer.verdict, 'leak');
  assert.deepEqual(holders(answer), ['inflight', 'history']);
  const [{ bytes, path, location }] = answer.leaks;
  assert.match(path, /server\.js.*inflight/);
  assert.match(location, /^server\.js/);
  assert.equal(bytes.length, 3);
  for (const i of [1, 2]) assert.ok(bytes[i] - bytes[i - 1] >= 600_000 && bytes[i] - bytes[i - 1] < 700_000, `${bytes}`);
});

test('a finding has no string contents, and its holder and path are targets', () => {
  assert.doesNotMatch(JSON.stringify(answer) + run(['leaks', folder], { status: 1 }).stdout, /hunter2/);
  for (const { holder, path } of answer.leaks) {
    for (const target of [holder, path]) {
      assert.ok(json(['why', at(3), target]).paths.some((row) => row.path.includes(holder)), target);
    }
  }
});

test('two snapshots make a suspect, and one is not enough', () => {
  assert.equal(leaks(at(1), at(2)).verdict, 'suspect');
  assert.match(run(['leaks', at(1), at(2)], { status: 1 }).stdout, /third/);
  assert.match(run(['leaks', at(1)], { status: 2 }).stderr, /two/);
});

test('--ignore leaves holders out, and a clean verdict gives its reasons', () => {
  assert.deepEqual(holders(leaks(folder, '--ignore', 'inflight')), ['history']);
  const clean = json(['leaks', folder, '--ignore', 'inflight', '--ignore', '^hist']);
  assert.deepEqual([clean.verdict, clean.leaks], ['clean', []]);
  const reason = (name) => clean.dismissed.map((row) => JSON.stringify(row)).find((row) => row.includes(name));
  assert.match(reason('cache'), /levelled off/);
  assert.match(reason('table'), /once/);
  assert.match(reason('recent'), /churn/);
});

test('--noise-floor sets how much growth is noise', () => {
  const coarse = leaks(folder, '--noise-floor', '500kB');
  assert.deepEqual([coarse.noise_floor_bytes, holders(coarse)], [500_000, ['inflight']]);
});

test('a folder is read in natural order, without its other files, and needs no command', () => {
  const other = scratch();
  ['heap-9', 'heap-10', 'heap-100'].forEach((name, i) => symlinkSync(at(i + 1), join(other, `${name}.heapsnapshot`)));
  writeFileSync(join(other, 'notes.txt'), 'not a snapshot');
  assert.deepEqual(json([other], { status: 1 }).total_bytes, answer.total_bytes);
  assert.deepEqual(json([at(1), at(2), at(3)], { status: 1 }), answer);
});

test('with stacks in the files, a leak has its allocation site', () => {
  const tracked = runProgram({ 'server.js': server }, ['--track-heap-objects']);
  assert.match(leaks(tracked.folder).leaks[0].allocated_at, /server\.js:\d/);
});

test('diff gives the change by holder and by class', () => {
  const diff = json(['diff', at(2), at(3)]);
  const [before, after] = [2, 3].map((number) => json(['summary', at(number)]).total_bytes);
  assert.deepEqual([diff.same_process, diff.delta_bytes], [true, after - before]);
  assert.deepEqual(diff.holders.slice(0, 3).map((row) => row.path.match(/table|inflight|history/)?.[0]), ['table', 'inflight', 'history']);
  assert.ok(Math.abs(sum(diff.holders, 'delta_bytes') / diff.delta_bytes - 1) < 0.01);
  const { delta_count, added, removed } = diff.classes.find((row) => row.name === 'Request');
  assert.deepEqual([delta_count, added, removed], [600, 600, 0]);
});

test('diff shows what vanished, and nothing between equal files', () => {
  const [chain] = json(['diff', snapshot('node20-1'), snapshot('node20-2')]).holders;
  assert.match(chain.path, /chain/);
  assert.ok(chain.old_bytes >= 32_000 && chain.new_bytes < 100);
  const same = json(['diff', at(1), at(1)]);
  assert.deepEqual([same.delta_bytes, same.holders, same.classes], [0, [], []]);
});

test('another run of the same program is compared by path and class alone', () => {
  const again = runProgram({ 'server.js': `globalThis.first = [{}, () => {}];\n${server}` });
  const diff = json(['diff', at(2), again.at(3)]);
  assert.equal(diff.same_process, false);
  const { delta_count, added, removed } = diff.classes.find((row) => row.name === 'Request');
  assert.deepEqual([delta_count, added, removed], [600, null, null]);
  const inflight = diff.holders.find((row) => row.path.includes('inflight'));
  assert.ok(inflight.old_bytes >= 1_200_000 && inflight.new_bytes >= 1_800_000);
});

test('a snapshot cannot be compared with a profile', () => {
  const profile = corpus('profiles/node20.heapprofile.gz');
  for (const command of ['diff', 'leaks']) {
    for (const files of [[at(1), profile], [profile, at(1)]]) assert.match(run([command, ...files], { status: 2 }).stderr, /profile/);
  }
});
