// A bound in the source is shown, and makes a cache that is filling no more than a suspect.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { json, root, run } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';

const { folder } = runProgram({ 'app.js': `const { LRUCache } = require(${JSON.stringify(join(root, 'node_modules/lru-cache'))});
const MAX = 5000, bytes = 0, weighed = [], filling = new Map(), broken = new Map(), warned = [], unpruned = [], rooms = new Map([['a', []]]);
const pages = new LRUCache({ max: 4000 });
const timed = new (class TimedCache extends Map { constructor(options) { super(); this.options = options; } })({ ttl: 9000 });
const parents = new LRUCache({ max: 4000 });
class Recent {
  constructor(limit) { this.limit = limit; this.items = []; }
  add(item) { this.items.push(item); while (this.items.length > this.limit) this.items.shift(); }
}
const recent = new Recent(3000);
exports.prune = () => { if (unpruned.length > MAX) unpruned.length = 0; };
function step(i, body) {
  filling.set(i, body());
  if (filling.size > MAX) filling.delete(filling.keys().next().value);
  broken.set(i, body());
  if (broken.size > 100) broken.delete(broken.keys().next());
  warned.push(body());
  if (warned.length > MAX) console.warn('many');
  unpruned.push(body());
  const history = rooms.get('a');
  history.push(body());
  if (history.length > 2000) history.shift();
  pages.set(i, body());
  timed.set(i, body());
  parents.get('a').children.push(body());
  recent.add(body());
  weighed.push(body());
  while (bytes > 1000) weighed.shift();
}
parents.set('a', { children: [] });
for (let round = 0, i = 0; round < 3; round++) {
  for (const end = i + 300; i < end; i++) step(i, () => ({ body: text(600, i) }));
  snapshot();
}` });

const ignoring = (...names) => names.flatMap((name) => ['--ignore', name]);
const { leaks } = json(['leaks', folder], { status: 1 });

function boundOf(name) {
  const { bound } = leaks.find((leak) => new RegExp(name).test(leak.holder));
  return bound && [bound.line, bound.most_entries, bound.entries, bound.is_exceeded];
}

test('a trim, an option and a constructor argument are each found, with their line and number', () => {
  assert.deepEqual(boundOf('^filling'), [14, 5000, 900, false]);
  assert.deepEqual(boundOf('^rooms'), [22, 2000, 900, false]);
  assert.deepEqual(boundOf('^pages'), [3, 4000, 900, false]);
  assert.deepEqual(boundOf('^recent'), [10, 3000, 900, false]);
});

test('a warning, a trim that never runs, a cache without a limit, and the inside of an entry have no bound', () => {
  assert.deepEqual(['^warned', '^unpruned', '^timed', 'children'].map(boundOf), [null, null, null, null]);
});

test('a limit on bytes excuses nothing that is far heavier', () => assert.equal(boundOf('^weighed'), null));

test('a holder that is past its bound is a leak, and the others only suspects', () => {
  assert.deepEqual(boundOf('^broken'), [16, 100, 900, true]);
  const unbounded = ignoring('weighed', 'warned', 'unpruned', 'timed', 'children');
  assert.match(run(['leaks', folder, ...unbounded], { status: 1 }).stdout, /^Leak[^]*meant to be limited to 100 entries at app\.js:16, in step, but it has 900/);
  assert.match(run(['leaks', folder, ...unbounded, ...ignoring('broken')], { status: 1 }).stdout, /^Suspect[^]*limited to 5,000 entries at app\.js:14/);
});
