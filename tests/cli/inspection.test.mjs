// What why, show and strings say is true of the objects that they name.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { corpus, json, run, scratch } from '../support/heapflame.mjs';
import { Snapshot, idOf } from '../support/synthetic.mjs';

const folder = scratch();
const write = (name, contents) => (writeFileSync(join(folder, name), contents), join(folder, name));
const program = write('app.js', `
  const flat = (text) => Buffer.from(text).toString();
  class Page {} class Branch {} class Link {} class Row {} class Pool {} class Config {} class Worker {}
  const pages = [], html = new WeakMap(), inFlight = new Set(), workers = new Set(), rows = [];
  const app = { services: { database: { client: { pool: new Pool() } } } };
  const flags = new Map([['yes', true], ['seven', 7]]);
  class Last {}
  const origin = [0.5], wrappers = new WeakMap();
  const visited = new WeakSet(), ranks = new WeakMap(), emptied = new WeakMap();
  let tree, list;
  const grow = (depth) => Object.assign(new Branch(), depth ? { left: grow(depth - 1), right: grow(depth - 1) } : {});
  (function fill() {
    for (const text of ['short', 'two\\nlines', 'a '.repeat(750), 'c'.repeat(50000)]) {
      pages.push(new Page());
      html.set(pages.at(-1), flat('<html>' + text));
    }
    for (const key of [...pages.slice(0, 2), {}, {}]) visited.add(key), ranks.set(key, key === pages[0] ? 1 : origin);
    emptied.set({}, {});
    const config = new Config();
    for (let i = 0; i < 50; i++) {
      inFlight.add({ pool: app.services.database.client.pool });
      workers.add(Object.assign(new Worker(), { config }));
      list = Object.assign(new Link(), { next: list });
      rows.push(new Row());
    }
    rows[0].extra = new Row();
    tree = grow(6);
    for (let i = 0, key = origin; i < 30; i++) wrappers.set(key, (key = i < 29 ? (() => () => i)() : new Last()));
    globalThis.copies = { many: [1, 2, 3].map(() => flat('Bearer abc')), few: [1, 2].map(() => flat('Bearer abc')), last: flat('Bearer abc') };
    globalThis.long = [1, 2].map((i) => flat('p'.repeat(3000) + i));
  })();
  globalThis.keep = () => [pages, html, inFlight, workers, rows, app, flags, tree, list, origin, wrappers];
  require('v8').writeHeapSnapshot('app.heapsnapshot');`);
execFileSync(process.execPath, ['--heap-snapshot-string-limit=2048', program], { cwd: folder, env: {} });
const snapshot = join(folder, 'app.heapsnapshot');
const ask = (command, ...args) => json([command, snapshot, ...args]);
const paths = (...args) => json(['why', snapshot, ...args]).paths.map(({ path, count }) => [path, count]);

test('the path of a group is true of all of it', () => {
  assert.deepEqual(paths('Branch')[0], ['app.js > tree (…): Branch', 127]);
  assert.deepEqual(paths('Link')[0], ['app.js > list (.next ×49): Link', 50]);
  assert.match(paths('Row')[0][0], /^app.js > rows\[\]( \(…\))?: Row$/);
});

test('a lasting holder comes before a shorter path through a passing request', () => {
  const [{ id }] = json(['objects', snapshot, '--class', 'Pool']).objects;
  assert.deepEqual(paths(`@${id}`, '--limit', 2), [['app.js > app.services.database.client.pool: Pool', 1], ['app.js > inFlight[].pool: Pool', 1]]);
  assert.equal(paths(`@${id}`, '--limit', 1).length, 1);
});

test('paths that read alike are given once, and not as the only one', () => {
  assert.deepEqual(paths('Config').filter(([path]) => path.includes('workers')), [['app.js > workers[].config: Config', 1]]);
  assert.doesNotMatch(run(['why', snapshot, 'Config']).stdout, /only path/);
  assert.equal(json(['why', snapshot, 'Config']).more_may_exist, true);
});

test('an --avoid that cuts nothing says so', () => {
  assert.match(run(['why', snapshot, 'Pool', '--avoid', '^nosuch$']).stderr, /--avoid matches no name/);
  assert.equal(run(['why', snapshot, 'Pool', '--avoid', '^inFlight$']).stderr, '');
});

test("--avoid knows a property by its dot, and the JSON has the text's conclusion", () => {
  const cut = ask('why', 'Pool', '--avoid', '^\\.pool$');
  assert.deepEqual([cut.unheld_count, cut.conclusion], [1, 'Nothing else holds it, so clearing that name would free it.']);
  assert.match(run(['why', snapshot, 'Pool', '--avoid', '^\\.inFlight$']).stderr, /--avoid matches no name/);
});

test("a WeakMap's entries are known however long their values are", () => {
  const { entries } = json(['show', snapshot, 'html']);
  assert.deepEqual(entries.map(({ key }) => key), ['Page', 'Page', 'Page', 'Page']);
  assert.equal(new Set(entries.map((entry) => entry.key_id)).size, 4);
  for (const { id } of entries) {
    const [first, ...others] = json(['why', snapshot, `@${id}`]).paths;
    assert.deepEqual([first.path, others], ['app.js > html.get(Page): string', []]);
    assert.match(first.key_path, /^app.js > pages\[\d\]: Page$/);
    for (const half of ['^pages$', '^html$', '^Page$']) assert.equal(json(['why', snapshot, `@${id}`, '--avoid', half]).unheld_count, 1, half);
  }
});

test('weak collections list each live entry, and none whose key has died', () => {
  const entries = (name) => json(['show', snapshot, name]).entries ?? [];
  assert.deepEqual(entries('visited').map(({ value }) => value), ['Page', 'Page']);
  assert.deepEqual(entries('ranks').map(({ key, id }) => [key, id !== null]), [['Page', true], ['Page', false]]);
  assert.deepEqual(entries('emptied'), []);
});

test('a chain of WeakMap values, each the key of the next, is followed to its first key', () => {
  const [{ path, key_path: first, key_links: links }] = json(['why', snapshot, `@${json(['objects', snapshot, '--class', 'Last']).objects[0].id}`]).paths;
  assert.deepEqual([first, links], ['app.js > origin: Array', 29]);
  assert.doesNotMatch(path, /get\(\)/);
});

test('a value that V8 leaves out is not taken for a number', () => {
  assert.match(json(['show', snapshot, 'flags']).entries.find(({ key }) => key === '"yes"').value, /boolean/);
});

test('null and true are spelt out where V8 calls them oddballs', () => {
  const { fields } = json(['show', corpus('demo/3.heapsnapshot.gz'), 'inflight[].res', '--limit', 0]);
  assert.deepEqual(['socket', 'finished'].map((name) => fields.find((field) => field.name === name).preview), ['null', 'true']);
});

test('strings that a raised limit has cut are not proven equal', () => {
  assert.deepEqual(json(['strings', snapshot, '--match', '^p{2000}']).strings.map(({ count, proven }) => [count, proven]), [[2, false]]);
  assert.match(run(['strings', snapshot, '--limit', 0]).stdout, /^Duplicate strings may waste/);
});

test('copies of a text are given to each of their holders', () => {
  const row = ask('strings', '--match', '^Bearer abc$').strings[0];
  const counts = row.holders.map(({ holder, count }) => `${/many|few|last/.exec(holder)} ${count}`);
  assert.deepEqual(counts.filter((text) => !text.startsWith('null')), ['many 3', 'few 2', 'last 1']);
  assert.equal(row.holders.reduce((sum, { count }) => sum + count, 0), row.count);
});

test('--class finds what tree calls by that name', () => {
  const classes = (name, under) => ask('objects', '--class', name, '--under', under, '--limit', 0).objects.map((row) => row.class);
  assert.equal(classes('Object', 'inFlight').filter((name) => name === '{pool}').length, 50);
  assert.deepEqual(classes('string', 'copies.many'), Array(3).fill('(string)'));
});

test('objects and summary count a class alike', () => {
  const file = corpus('snapshots/node24.heapsnapshot.gz');
  const { classes } = json(['summary', file, '--limit', 0]);
  for (const name of ['(string)', 'TextEncoder', '(system)', '(array)']) {
    const counted = classes.filter((row) => row.name === name).reduce((sum, row) => sum + row.count, 0);
    assert.equal(json(['objects', file, '--class', name, '--limit', 0]).objects.length, counted, name);
  }
});

test('stacks that end where V8 cuts them get a caveat', () => {
  const caveat = (depth) => {
    const frame = (functionName, children) => ({ callFrame: { functionName, url: '', lineNumber: 0, columnNumber: 0, scriptId: '1' }, selfSize: 8, id: 1, children });
    let stack = [];
    for (let i = 0; i < depth; i++) stack = [frame(`f${i}`, stack)];
    return json(['summary', write('deep.heapprofile', JSON.stringify({ head: frame('(root)', stack), samples: [] }))]).caveat;
  };
  for (const depth of [16, 64, 128]) assert.match(caveat(depth), new RegExp(`${depth} frames`));
  assert.equal(caveat(17), null);
});

test('any skippable zstd frame is skipped, and bzip2 of any level is named', () => {
  const packed = execFileSync('zstd', ['-c', write('a.folded', 'a;b 5\n')]);
  const skipping = write('a.zst', Buffer.concat([Buffer.from('5e2a4d1800000000', 'hex'), packed]));
  assert.equal(run(['flame', skipping, '--format', 'folded']).stdout, readFileSync(join(folder, 'a.folded'), 'utf8'));
  assert.match(run(['summary', write('a.bz2', 'BZh11AY&SY....')], { status: 2 }).stderr, /bzip2 -d/);
});

test('a folded line has a limit of depth', () => {
  const deep = write('deep.folded.gz', gzipSync(`${'a;'.repeat(2_000_001)}b 1\n`));
  assert.match(run(['summary', deep], { status: 2 }).stderr, /line 1.*limit of 2,000,000 frames/);
});

test("show leaves out the arguments of the browser's long C++ templates", () => {
  const heap = new Snapshot();
  const [long, short] = [`blink::Table<${'blink::Member, '.repeat(60)}int>`, 'blink::List<int>'].map((name) => heap.node('native', name));
  const held = heap.object('Held');
  heap.link(heap.global, 'property', { long: heap.link(long, 'element', [held]), short: heap.link(short, 'element', [held]) });
  const { stdout } = run(['show', write('templates.heapsnapshot', `${heap}`), `@${idOf(held)}`]);
  assert.match(stdout, / blink::Table<…>$/m);
  assert.match(stdout, / blink::List<int>$/m);
});
