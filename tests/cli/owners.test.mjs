// The rules of the owner tree, and the other views of a snapshot.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { folded, json, run, weigh } from '../support/heapflame.mjs';
import { SECRET, takeShopSnapshot } from '../support/shop.mjs';
import { runProgram, snapshot, timeline } from '../support/snapshots.mjs';

const shop = takeShopSnapshot();

// Without the path and line that follow a frame's name.
const bare = (stacks) => stacks.map(([stack, bytes]) => [stack.replace(/ (\/|node:)[^;]*/g, ''), bytes]);
const owners = bare(folded([shop]));

// Checks the weight at and under a path, allowing for the objects' headers.
function assertHolds(path, bytes, stacks = owners) {
  const actual = weigh(stacks.filter(([stack]) => `${stack};`.startsWith(`${path};`)));
  assert.ok(actual >= bytes && actual <= bytes * 1.5 + 3000, `${path} holds ${actual}, not about ${bytes}`);
}

const depthUnder = (name) => Math.max(...owners.filter(([stack]) => stack.includes(name)).map(([stack]) => stack.split(';').length));

test('variables go under their file, in the app or in a package', () => {
  assertHolds('(app);app.js;sessions: Map', 2000 * 400);
  assertHolds('(packages);pool;index.js;idle: ArrayBuffer', 200_000);
  assert.ok(weigh(owners, '(node);') > 500_000);
});

test("an ES module's export and a global have their names", () => {
  assertHolds('(app);lib/pages.mjs;rendered: Array', 90_000);
  assertHolds('(global);.plugins: Array;[]: Plugin', 5 * 12);
});

test('ES modules are named by their paths, not by escaped URLs, beside CommonJS', () => {
  const { at } = runProgram({
    'my app/café.mjs': `import './plain data.mjs?v=1'; import './old.cjs';
      const menu = [text(50_000, 'a')]; globalThis.order = () => menu; snapshot();`,
    'my app/plain data.mjs': `export const rows = [text(60_000, 'b')];`,
    'my app/old.cjs': `exports.kept = [text(70_000, 'c')];`,
  });
  const stacks = bare(folded([at(1)]));
  assertHolds('(app);my app/café.mjs;menu: Array', 50_000, stacks);
  assertHolds('(app);my app/plain data.mjs;rows: Array', 60_000, stacks);
  assertHolds('(app);my app/old.cjs', 70_000, stacks);
});

test("a tree's node is under its parent, though an index has a shorter path to it", () => {
  const { at } = runProgram({ 'app.js': `
    class Leaf { constructor(parent, body) { this.parent = parent; this.body = body; } }
    const index = [], orphans = [], project = { tree: { trunk: {} } }, named = new Leaf(project.tree, text(30_000, 'n'));
    {
      const { tree } = project, { trunk } = tree;
      Object.assign(tree, { named });
      trunk.parent = tree;
      trunk.leaves = Array.from({ length: 50 }, (_, i) => new Leaf(trunk, text(1000, i)));
      index.push(...trunk.leaves);
      orphans.push(new Leaf(trunk, text(20_000, 'o')));
    }
    globalThis.all = () => [index, orphans, project, named];
    snapshot();` });
  const stacks = bare(folded([at(1)]));
  assertHolds('(app);app.js;project: Object;.tree: Object;.trunk: Object;.leaves: Array', 50_000, stacks);
  assertHolds('(app);app.js;orphans: Array', 20_000, stacks);
  assertHolds('(app);app.js;named: Leaf', 30_000, stacks);
});

test('siblings merge, and backing stores are part of their owner', () => {
  assertHolds('(app);app.js;sessions: Map;[]: Session;.token: string', 2000 * 200);
  assert.equal(weigh(owners, '(app)', 'system /') + weigh(owners, '(app)', '(object elements)'), 0);
});

test("a dictionary's keys merge, but an object of functions keeps its names", () => {
  assertHolds('(app);app.js;accounts: Object;[key]: Account', 100 * 160);
  assert.ok(weigh(owners, 'api: Object;.callG') > 0);
});

test('objects that have countless names between them merge as a dictionary does, and lose no byte', () => {
  const word = (i) => [...String(i)].map((digit) => 'abcdefghij'[digit]).join('');
  const { at } = runProgram({ 'app.js': `
    globalThis.rows = [${Array.from({ length: 12000 }, (_, i) => `{ field_${word(i)}: new Date() }`)}];
    snapshot();` });
  const stacks = bare(folded([at(1)]));
  const named = stacks.filter(([stack]) => /;\.field_\w+: Date$/.test(stack));
  assert.ok(named.length > 9000 && named.length <= 10_000, `${named.length} names`);
  assert.ok(weigh(stacks, '.rows: Array;[]: Object;[key]: Date') >= 2000 * 90);
  assert.equal(weigh(stacks), json(['summary', at(1)]).total_bytes);
});

test('a chain folds into one frame, and an alternating one into two', () => {
  assertHolds('(app);app.js;undo: Edit', 6000 * 32);
  assertHolds('(app);app.js;dialogue: Question;.answer: Answer', 500 * 32);
  assert.ok(depthUnder('undo: Edit') < 9 && depthUnder('dialogue: Question') < 10);
});

test("a WeakMap's value is the map's, and its key's only in the dominator view", () => {
  assertHolds('(app);app.js;traces: WeakMap', 50_000);
  assertHolds('(app);app.js;sockets: Array', 0);
  assert.ok(weigh(bare(folded([shop, '--view', 'dominators'])), 'sockets: Array', 'Trace') >= 50_000);
});

test('what two variables hold is counted once, and dominated by neither', () => {
  assert.deepEqual(['primary', 'backup'].map((name) => weigh(owners, `;${name}: Object`) >= 70_000).sort(), [false, true]);
  const dominators = folded([shop, '--view', 'dominators']);
  assert.ok(weigh(dominators, 'Settings') >= 70_000);
  assert.ok(weigh(dominators, 'primary: Object') + weigh(dominators, 'backup: Object') < 1000);
});

test('a shared scope belongs to none of its closures', () => {
  assert.ok(weigh(owners, '(scope of ', 'postings: ArrayBuffer') >= 300_000);
  assert.ok(weigh(owners, '.search()') + weigh(owners, '.size()') < 3000);
});

test('a file that was loaded several times belongs to what holds its copies', () => {
  assertHolds('(app);app.js;reloaded: Array', 3 * 40_000);
});

test("a slice's parent counts for the slice's holder", () => {
  assertHolds('(app);app.js;etags: Array', 4 * 100_000);
});

test("the engine's memory is in named frames under its holder", () => {
  for (const frame of ['(source text)', '(compiled code)', '(hidden classes)']) {
    assert.ok(weigh(owners, '(app);app.js;', frame) > 0, frame);
  }
});

test('a page has its document and its detached DOM, and garbage is unreachable', () => {
  const page = folded([snapshot('chromium-2')]);
  assert.ok(weigh(page, '(document)', '<p>') > 0);
  assert.ok(weigh(page, '.detached: Array', 'Detached <li>') > 0);
  assert.ok(weigh(folded([snapshot('hermes')]), '(unreachable)') > 0);
});

test('two runs of a program give its variables the same paths and sizes', () => {
  const data = (stacks) => stacks.filter(([stack]) => /^\(app\);app.js;\w+: /.test(stack) && !/code\)|classes\)|text\)/.test(stack)).sort();
  assert.deepEqual(data(bare(folded([takeShopSnapshot()]))), data(owners));
});

test('--focus goes down to one variable', () => {
  assert.equal(weigh(folded([shop, '--focus', '^guests: '])), weigh(owners, ';guests: Array'));
});

test('string contents and keys appear only with --show-strings', () => {
  const commands = [
    ['flame', shop],
    ['flame', shop, '--format', 'folded'],
    ['flame', shop, '--format', 'folded', '--view', 'dominators'],
    ['overview', shop, '--limit', 0],
    ['summary', shop, '--limit', 0],
    ['why', shop, 'Account', '--format', 'json'],
    ['why', shop, 'token', '--internals'],
    ['why', shop, 'RegExp', '--internals', '--limit', 0],
    ['diff', snapshot('node20-1'), shop, '--format', 'json'],
    ['leaks', snapshot('node20-1'), shop, '--format', 'json'],
  ];
  for (const args of commands) assert.ok(!run(args, { status: [0, 1] }).stdout.includes(SECRET), args.join(' '));
  assert.ok(weigh(folded([shop, '--show-strings']), SECRET) > 0);
});

test("a timeline's live bytes add up to its total, and allocated bytes include garbage", () => {
  const live = folded([timeline, '--view', 'allocations']);
  const allocated = bare(folded([timeline, '--view', 'allocations', '--metric', 'allocated']));
  assert.equal(weigh(live), json(['summary', timeline]).total_bytes);
  assert.ok(weigh(live, 'makeGarbage') < 1000 && weigh(allocated, 'makeGarbage') > 300 * 400);
  assert.equal(Math.round(weigh(allocated, 'work;viaA;makeKept;Kept') / weigh(allocated, 'work;viaB;makeKept;Kept')), 3);
});

test('--from and --to keep the objects whose ids were given out between them', () => {
  const { snapshot: header, nodes, samples } = JSON.parse(gunzipSync(readFileSync(timeline)));
  const fields = header.meta.node_fields;
  const bytesBetween = (from, to) => {
    let bytes = 0;
    for (let row = 0; row < nodes.length; row += fields.length) {
      const id = nodes[row + fields.indexOf('id')];
      const seconds = samples[samples.findIndex((lastId, i) => i % 2 === 1 && lastId >= id) - 1] / 1e6;
      if (id % 2 === 1 && seconds >= from && seconds <= to) bytes += nodes[row + fields.indexOf('self_size')];
    }
    assert.ok(bytes > 0);
    return bytes;
  };
  const drawn = (...range) => weigh(folded([timeline, '--view', 'allocations', ...range]));
  assert.equal(drawn('--to', '200ms'), bytesBetween(0, 0.2));
  assert.equal(drawn('--from', '0.2', '--to', '0.6s'), bytesBetween(0.2, 0.6));
  assert.equal(drawn('--from', '600ms'), bytesBetween(0.6, Infinity));
  run(['flame', timeline, '--from', 2, '--to', 1], { status: 2 });
  run(['flame', timeline, '--view', 'owners', '--from', 1], { status: 2 });
});

test('a snapshot without stacks says how to record them', () => {
  assert.match(run(['flame', shop, '--view', 'allocations'], { status: 2 }).stderr, /--track-heap-objects/);
});

test('the biggest holder is a part of an object with its own kind folded in, but not of a list', () => {
  const { at } = runProgram({
    'app.js': `
      class Client { constructor(parent) { this.parent = parent; } }
      const client = new Client(new Client(new Client()));
      client.responses = [text(900_000, 'a')];
      class Link { constructor(next, i) { this.next = next; this.body = text(4000, i); } }
      let head;
      for (let i = 0; i < 200; i++) head = new Link(head, i);
      globalThis.keep = () => [client, head];
      snapshot();`,
  });
  const paths = json([at(1)]).holders.slice(0, 2).map((row) => row.path);
  assert.deepEqual(paths, ['app.js > client: Client > .responses: Array', 'app.js > head: Link']);
});

test("a block's variables are named where their slots are certain, and never wrongly", () => {
  const { at } = runProgram({
    'app.js': `
      const rows = (count) => new Array(count).fill(0.5);
      { const early = rows(1e4); let unset; const late = rows(2e4); globalThis.exact = () => [early, unset, late]; }
      { const before = rows(3e4), mark = () => {}; let count = 1; const after = rows(4e4); globalThis.shifted = () => [before, mark, count++, after]; }
      for (const item of [rows(5e4)]) globalThis.loop = () => item;
      snapshot();`,
  });
  const stacks = folded([at(1)]);
  const sizes = ['early', 'late', 'before', 'item', 'count', 'after'].map((name) => Math.round(weigh(stacks, `;${name}: Array`) / 8e4));
  assert.deepEqual(sizes, [1, 2, 3, 5, 0, 0]);
});

test("the app's own Module is no file", () => {
  const { at } = runProgram({
    'app.js': `
      class Module { constructor(filename) { this.filename = filename; this.rows = new Array(1e4).fill(0.5); } }
      const compiled = [new Module('/src/a.js'), new Module('/src/b.js')];
      exports.all = () => compiled;
      snapshot();`,
  });
  assert.ok(weigh(folded([at(1)]), ';compiled: Array;[]: Module') > 160_000);
});

test("a snapshot from Windows names its files with slashes, as any other system's does", () => {
  const { at, folder } = runProgram({
    'app.js': `const store = require('./lib/store.js'); globalThis.all = () => store; snapshot();`,
    'lib/store.js': `const rows = [text(50_000, 'a')]; exports.get = () => rows;`,
  });
  const onWindows = (path) => JSON.stringify(`C:${path.replaceAll('/', '\\')}`);
  const copy = join(folder, 'windows.heapsnapshot');
  writeFileSync(copy, readFileSync(at(1), 'utf8').replace(/"(\/[^"\n]*\.c?js)"/g, (_, path) => onWindows(path)));
  assert.match(run(['why', copy, 'lib/store.js > rows: Array']).stdout, /1\. lib\/store\.js > rows/);
  assert.match(run(['why', copy, 'lib\\store.js > rows']).stdout, /1\. lib\/store\.js > rows/);
  assert.match(run(['tree', copy, '(app)', '--min-percent', 0]).stdout, /lib\/store\.js/);
});
