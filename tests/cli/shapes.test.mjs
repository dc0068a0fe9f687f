// Nothing is quadratic: every command gets through each awkward shape of heap, long before a
// quadratic step could. HEAPFLAME_SHAPE_SIZE=1000000 gives the full sizes of docs/limits.md.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, scratch } from '../support/heapflame.mjs';
import { Snapshot, idOf } from '../support/synthetic.mjs';

const size = Number(process.env.HEAPFLAME_SHAPE_SIZE ?? (process.env.HEAPFLAME_SANITIZER ? 10_000 : 100_000));
// Of processor time, which a busy machine does not use up.
const mostSeconds = process.env.HEAPFLAME_SANITIZER ? 30 : Math.ceil(size / 15_000);

function chain(count, first, next) {
  let last = first;
  for (let i = 0; i < count; i++) last = next(last, i);
  return last;
}

function hold(s, holder, name, node) {
  s.edge(holder, 'property', name, node);
  return node;
}

// Each adds about n objects, some of class Item, and returns the hardest one to explain.
const shapes = {
  'a list': (s, n) => chain(n, s.global, (last) => hold(s, last, 'next', s.object('Item'))),

  'a doubly linked list held at both ends'(s, n) {
    const head = hold(s, s.global, 'head', s.object('Item'));
    const tail = chain(n, head, (previous) => hold(s, previous, 'next', s.object('Item', { previous })));
    return (head + hold(s, s.global, 'tail', tail)) >> 1;
  },

  'a ladder'(s, n) {
    const rung = ([left, right]) => {
      const next = [hold(s, left, 'left', s.object('Item')), hold(s, right, 'right', s.object('Item'))];
      return [hold(s, next[1], 'across', next[0]), hold(s, next[0], 'across', next[1])];
    };
    return chain(n / 2, [s.global, s.global], rung)[0];
  },

  'a list whose end shares its objects with the start'(s, n) {
    const end = shapes['a list'](s, n / 2);
    return chain(n / 2, 0, (_, i) => {
      const item = s.object('Item');
      s.edge(end, 'element', i, item);
      s.edge(s.global, 'element', i, item);
      return item;
    });
  },

  'one node with all the edges'(s, n) {
    const [array, item] = [hold(s, s.global, 'all', s.object('Array')), s.object('Item')];
    for (let i = 0; i < 10 * n; i++) s.edge(array, 'element', i, item);
    return array;
  },

  'a class and a property for each object'(s, n) {
    for (let i = 0; i < n; i++) hold(s, s.global, `name${i}`, s.object(`Class${i}`));
    return hold(s, s.global, 'item', s.object('Item'));
  },

  'a list in which no step repeats': (s, n) =>
    chain(n, s.global, (last, i) => hold(s, last, `name${i}`, s.object(i % 2 ? `Class${i}` : 'Item'))),

  'one long string, as a text and as a name'(s, n) {
    const long = 'a [b] \\ '.repeat(12.5 * n);
    hold(s, s.global, long, s.object('Item', { named: s.object(long) }));
    return hold(s, s.global, 'text', s.node('string', long, long.length));
  },

  'a deep rope'(s, n) {
    const join = (first, i) => s.internal('concatenated string', '', { first, second: s.node('string', `${i % 9}`) });
    const rope = chain(n / 2, s.node('string', 'start'), join);
    hold(s, s.global, 'item', s.object('Item', { rope }));
    return rope;
  },

  'nested scopes, each with a closure'(s, n) {
    const shared = s.internal('code', 'inner', { script_or_debug_info: s.internal('code', '/app/main.js') });
    return chain(n / 3, s.internal('hidden', 'system / NativeContext'), (previous, i) => {
      const context = s.link(s.internal('object', 'system / Context', { previous }), 'context', { item: s.object('Item') });
      s.edge(s.global, 'element', i, s.place(s.internal('closure', 'inner', { shared, context }), i));
      return context;
    });
  },

  'closures that share one wide scope'(s, n) {
    const context = s.node('object', 'system / Context');
    const shared = s.internal('code', 'inner', { script_or_debug_info: s.internal('code', '/app/main.js') });
    for (let i = 0; i < n / 2; i++) {
      s.edge(context, 'context', `name${i}`, s.object('Item'));
      s.edge(s.global, 'element', i, s.place(s.internal('closure', 'inner', { shared, context }), i));
    }
    return s.link(context, 'internal', { previous: s.node('hidden', 'system / NativeContext') });
  },

  'a WeakMap whose every value is the next key'(s, n) {
    const table = s.node('array', '');
    hold(s, s.global, 'weak', s.internal('object', 'WeakMap', { table }));
    return chain(n / 2, hold(s, s.global, 'key', s.object('Item')), (key) => {
      const value = s.object('Item');
      s.weakPair(table, key, value);
      return value;
    });
  },

  'one object that all the others refer to'(s, n) {
    const shared = s.object('Item');
    for (let i = 0; i < n; i++) s.edge(s.global, 'element', i, s.object('Item', { shared }));
    return shared;
  },

  'thousands of holders that all grow'(s, n) {
    return chain(20_000, 0, (_, i) => {
      const [holder, item] = [hold(s, s.global, `name${i}`, s.object('Array')), s.node('object', 'Item', 100 * n)];
      s.edge(holder, 'element', 0, item);
      return item;
    });
  },

  'a module for every few objects'(s, n) {
    const cache = hold(s, s.global, 'cache', s.object('Object'));
    const realm = s.node('hidden', 'system / NativeContext');
    return chain(n / 8, s.global, (parent, i) => {
      const path = `/app/node_modules/package${i}/index.js`;
      const filename = s.node('string', path);
      const shared = s.internal('code', 'main', { script_or_debug_info: s.internal('code', path, { name: filename }) });
      const context = s.link(s.internal('object', 'system / Context', { previous: realm }), 'context', { item: s.object('Item') });
      const exports = s.place(s.internal('closure', 'main', { shared, context }), 0, i);
      return hold(s, cache, path, s.object('Module', { id: filename, filename, exports, parent }));
    });
  },

  'a deep tree of detached elements'(s, n) {
    hold(s, s.global, 'item', s.object('Item'));
    return chain(n, s.global, (parent, i) => {
      const child = s.node('native', '<div>', 80, { detachedness: i ? 0 : 2 });
      s.edge(parent, 'element', 1, child);
      return s.link(child, 'element', { 2: parent });
    });
  },

  'a list that nothing holds': (s, n) => chain(n, s.object('Item'), (next) => s.object('Item', { next })),
};

const folder = scratch();
const [small, big] = [join(folder, 'small'), join(folder, 'big')];
const commands = (id) => [
  [big],
  ['summary', big],
  ['objects', big],
  ['strings', big],
  ['flame', big],
  ['flame', big, '--view', 'dominators'],
  ['why', big, 'Item'],
  ['why', big, id],
  ['show', big, id],
  ['diff', small, big],
  ['leaks', small, big],
  ['report', big],
  ['baseline', big],
  ['check', big, '--baseline', small, '--max-growth', '1%'],
  ['export', big],
];

async function runAll(t, lines, statuses = [0, 1]) {
  for (const words of lines)
    await t.test(words.join(' ').replaceAll(`${folder}/`, ''), () => {
      const script = `ulimit -t ${mostSeconds} && exec "$@"`;
      const done = spawnSync('sh', ['-c', script, 'sh', binary, ...words, '-o', join(folder, 'out')]);
      assert.ok(statuses.includes(done.status), `ended with ${done.status ?? done.signal}\n${done.stderr}`);
    });
}

for (const [name, build] of Object.entries(shapes)) {
  test(`every command gets through ${name}`, async (t) => {
    const write = (path, count) => {
      const snapshot = new Snapshot();
      const node = build(snapshot, count);
      writeFileSync(path, `${snapshot}`);
      return `@${idOf(node)}`;
    };
    write(small, size / 10);
    await runAll(t, commands(write(big, size)));
  });
}

const frames = (count, name) => Array.from({ length: count }, (_, i) => name(i));
const profiles = {
  'one deep stack': (n) => `${frames(n, (i) => `f${i}`).join(';')} ${n}\n`,
  'one deep recursion': (n) => `${frames(n, (i) => `f${i % 3}`).join(';')} ${n}\n`,
  'one caller of everything': (n) => frames(n, (i) => `main;f${i} ${n}\n`).join(''),
};
for (const [name, build] of Object.entries(profiles))
  test(`every command gets through a profile with ${name}`, async (t) => {
    writeFileSync(small, build(size / 10));
    writeFileSync(big, build(size));
    await runAll(t, [
      ['summary', big],
      ['flame', big, '--inverted'],
      ['flame', big, '--base', small],
      ['diff', small, big],
      ['leaks', small, big],
      ['report', big],
    ]);
  });

// A check needs bytes, which folded stacks do not have.
const heapProfiles = {
  'one deep stack': (n) => `${frames(n, (i) => openNode(i)).join('')}${']}'.repeat(n)}`,
  'one caller of everything': (n) => `${openNode(0)}${frames(n, (i) => `${openNode(i + 1)}]}`).join()}]}`,
};
const openNode = (i) =>
  `{"callFrame":{"functionName":"f${i}","url":"file:///app.js","lineNumber":${i},"columnNumber":0},"id":${i + 1},"selfSize":1000,"children":[`;
for (const [name, build] of Object.entries(heapProfiles))
  test(`baseline and check get through an allocation profile with ${name}`, async (t) => {
    writeFileSync(small, `{"head":${build(size / 100)}}`);
    writeFileSync(big, `{"head":${build(size / 10)}}`);
    await runAll(t, [['baseline', big]], [0]);
    await runAll(t, [['check', big, '--baseline', small, '--max-growth', '1%']], [1]);
  });
