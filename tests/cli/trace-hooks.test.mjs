// The hooks that tracing puts on a program's objects: what they catch, and that they leave no mark.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { hook } from '../../record/trace/heapflame-hooks.js';

// As the tracer does, so that the hook's own frames are known by their URL.
const install = (holder, probe = { kind: 'container' }, leaseMs = 0) =>
  (0, eval)(`(${hook}\n//# sourceURL=heapflame:hook/0\n)`).call(holder, probe, { leaseMs });

const shape = (object) => ({ prototype: Object.getPrototypeOf(object), own: Object.getOwnPropertyDescriptors(object) });
const callers = ({ stacks }) => stacks.map(({ frames, added, kept }) => [frames[1].name, added, kept]);

const keys = Array.from({ length: 10 }, (_, id) => ({ id }));
const containers = {
  Map: [() => new Map(), (map, key) => map.set(key.id, key), (map, key) => map.delete(key.id)],
  Set: [() => new Set(), (set, key) => set.add(key), (set, key) => set.delete(key)],
  WeakMap: [() => new WeakMap(), (map, key) => map.set(key, 1), (map, key) => map.delete(key)],
  "another realm's Map": [() => runInNewContext('new Map()'), (map, key) => map.set(key, 1), (map, key) => map.delete(key)],
  array: [() => [], (array, key) => array.push(key), (array) => array.pop()],
};

for (const [name, [make, add, remove]] of Object.entries(containers))
  test(`${name}: the stack whose entries stay comes first, and the results are unchanged`, () => {
    const tidies = (holder, key) => [add(holder, key), remove(holder, key)];
    const forgets = (holder, key) => [add(holder, key)];
    const use = (holder) => keys.flatMap((key) => (key.id < 7 ? tidies : forgets)(holder, key)).map((result) => result === holder || result);
    const [plain, hooked] = [make(), make()];
    const prototype = Object.getPrototypeOf(hooked);
    const trap = install(hooked);
    assert.deepEqual(use(hooked), use(plain));
    assert.equal(JSON.stringify(hooked), JSON.stringify(plain));
    assert.deepEqual(callers(trap.finish()), [['forgets', 3, 3], ['tidies', 7, 0]]);
    assert.equal(Object.getPrototypeOf(hooked), prototype);
    assert.deepEqual(shape(hooked).own, shape(plain).own);
  });

test('a key that comes back counts for the stack that added it last', () => {
  const map = new Map();
  const trap = install(map);
  const add = () => map.set('key', 1);
  (function first() { add(); map.clear(); })();
  (function second() { add(); add(); })();
  assert.deepEqual(callers(trap.finish()), [['second', 1, 1], ['first', 1, 0]]);
});

test('a rare leak is caught among thousands of entries that leave', () => {
  const set = new Set();
  const trap = install(set);
  const add = (n) => set.add(n);
  const tidies = (n) => add(n).delete(n);
  const forgets = (n) => add(n);
  for (let n = 1; n <= 1000; n++) (n % 500 ? tidies : forgets)(n);
  assert.deepEqual(callers(trap.finish()), [['forgets', 2, 2], ['tidies', 998, 0]]);
});

test("the program's errors, own methods and stack settings come through", () => {
  const before = shape(Error);
  const map = new WeakMap();
  const own = (map.set = function (key, value) { return WeakMap.prototype.set.call(this, key, value); });
  const trap = install(map);
  assert.throws(() => map.set(1, 1), TypeError);
  map.set(keys[0], 1);
  assert.equal(trap.finish().stacks.length, 1);
  assert.deepEqual(shape(map).own, { set: { value: own, writable: true, enumerable: true, configurable: true } });
  assert.deepEqual(shape(Error), before);
});

test('what is frozen refuses a hook, and one that is frozen later still works', () => {
  for (const holder of [new Map(), []]) assert.throws(() => install(Object.freeze(holder)), /frozen/);
  const map = new Map();
  const trap = install(map);
  Object.freeze(map);
  trap.finish();
  assert.equal(map.set(1, 2).get(1), 2);
  assert.deepEqual(trap.finish().stacks, []);
});

test('a hook undoes itself once its lease is no longer renewed', (t) => {
  t.mock.timers.enable();
  const map = new Map();
  const trap = install(map, undefined, 3000);
  t.mock.timers.tick(2999);
  trap.renew();
  t.mock.timers.tick(2999);
  assert.deepEqual(Reflect.ownKeys(map), ['set']);
  t.mock.timers.tick(1);
  assert.deepEqual(Reflect.ownKeys(map), []);
});
