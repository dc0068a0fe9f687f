// Where memory piles up, from one snapshot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json, run } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';

const snapshotOf = (source) => runProgram({ 'app.js': source }).at(1);
const suspectsOf = (path) => json(['overview', path]).suspects;

test('a local variable goes by the function that is running, and leads the overview', () => {
  const path = snapshotOf(`function importOrders() {
  const rows = [];
  for (let i = 0; i < 5000; i++) rows.push({ note: text(1000, i) });
  snapshot();
  return rows.length;
}
importOrders();`);
  const [suspect, ...others] = suspectsOf(path);
  assert.deepEqual([suspect.path, suspect.location, others], ['importOrders() running > Array', 'app.js:1', []]);
  assert.ok([4999, 5000].includes(suspect.count), 'the last may be held by the stack itself');
  assert.match(run([path]).stdout, /Where memory piles up[^]*importOrders[^]*Biggest holders/);
  run(['why', path, suspect.target]);
});

test('timers are one pile, which goes by the function that they call', () => {
  const path = snapshotOf(`for (let i = 0; i < 5000; i++) {
  const state = text(1000, i);
  setInterval(function beat() { return state; }, 1e6).unref();
}
snapshot();`);
  assert.deepEqual(suspectsOf(path).map(({ path, count, location }) => [path, count, location]), [['Timeout > beat', 5000, 'app.js:3']]);
});

test('the pile is where few objects hold very many', () => {
  const path = snapshotOf(`const fill = (rooms, messages) =>
  Array.from({ length: rooms }, () => ({ history: Array.from({ length: messages }, (_, i) => text(1000, i)) }));
globalThis.few = fill(10, 500);
globalThis.many = fill(500, 12);
globalThis.only = [{ rows: fill(20, 20) }];
snapshot();`);
  const { suspects, holders } = json(['overview', path]);
  assert.deepEqual(suspects.map((suspect) => suspect.path), ['(global) > .many: Array', '(global) > .few: Array > []: Object > .history: Array']);
  assert.equal(holders.find((holder) => holder.path.includes('.only')).contents, '1 × Object');
});

test('a pile that another holder shares is marked, and counts only if it is most of the heap', () => {
  const rows = (count) => `globalThis.rows = Array.from({ length: ${count} }, (_, i) => ({ note: text(1000, i) }));
globalThis.index = { all: new Set(rows) };
snapshot();`;
  assert.deepEqual(suspectsOf(snapshotOf(rows(9000))).map((suspect) => suspect.is_shared), [true]);
  assert.deepEqual(suspectsOf(snapshotOf(rows(2500))), []);
});

test('a program that holds little has no suspects', () => {
  const path = snapshotOf('snapshot();');
  assert.deepEqual(suspectsOf(path), []);
  assert.doesNotMatch(run([path]).stdout, /piles up/);
});
