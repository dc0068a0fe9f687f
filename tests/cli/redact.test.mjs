// A redacted copy has none of the planted secrets, and gives the same answers as its original.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { corpus, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';
import { corpusHeaps, runProgram } from '../support/snapshots.mjs';

const secretsIn = (path) => [...new Set(readFileSync(path, 'latin1').match(/secret(?!s\b)[a-z]+|4111111111111111/gi))];
const stringsOf = (path) => JSON.parse(readFileSync(path)).strings;

const outputs = scratch();

function redacted(path, ...options) {
  const copy = join(outputs, `${readdirSync(outputs).length}.copy`);
  run(['redact', path, '-o', copy, ...options]);
  return copy;
}

for (const host of ['node', 'page']) {
  const folder = recording(corpus(`secrets/${host}.js`));
  const [profile, timeline] = ['heapprofile', 'heaptimeline'].map((ending) => join(folder, `profiles/app.${ending}`));
  const copies = join(scratch(), 'copies');
  const { stderr } = run(['redact', folder, profile, timeline, '-o', copies]);
  const copyOf = (path) => join(copies, basename(path));

  test(`${host}: no secret is in any copy, and the closing words say what remains`, () => {
    assert.equal(readdirSync(copies).length, 5);
    for (const name of readdirSync(copies)) assert.deepEqual(secretsIn(join(copies, name)), [], name);
    assert.match(stderr, /Wrote 5 files[^]*\d {2}strings[^]*\d {2}keys[^]*What remains/);
  });

  test(`${host}: the copies have the same leaks`, () => {
    const growth = (series) => json(['leaks', series], { status: 1 }).leaks.map((leak) => `${leak.cause} ${leak.bytes}`).sort();
    assert.deepEqual(growth(copies), growth(folder));
  });

  test(`${host}: stacks keep their weights`, () => {
    for (const [path, ...view] of [[profile], [timeline, '--view', 'allocations']]) {
      const [before, after] = [path, copyOf(path)].map((file) => folded([file, ...view]));
      assert.ok(weigh(before, 'step') > 0);
      assert.deepEqual([weigh(after), weigh(after, 'step')], [weigh(before), weigh(before, 'step')]);
    }
  });
}

test('every engine\'s snapshot keeps its objects, ids, sizes and dominators', () => {
  const table = (path) => json(['objects', path, '--limit', 2000]).objects.map((o) => [o.id, o.shallow_bytes, o.retained_bytes, o.dominator].join()).sort();
  const wholeHeaps = corpusHeaps.filter((path) => !/cut/.test(basename(path)));
  assert.ok(wholeHeaps.length > 3);
  for (const path of wholeHeaps) assert.deepEqual(table(redacted(path)), table(path), path);
});

test("Chromium's tables of scopes are kept, and --strict hides their variables", () => {
  const page = join(recording(corpus('secrets/page.js')), '1.heapsnapshot');
  const tables = (path) => {
    const { snapshot: { meta }, nodes, strings, scopes, scope_context_vars: variables, scope_uses: uses } = JSON.parse(readFileSync(path));
    return {
      fields: [meta.scope_fields, meta.scope_context_var_fields, meta.scope_use_fields],
      scopes: scopes.map((number, i) => (i % meta.scope_fields.length ? number : nodes[number + meta.node_fields.indexOf('id')])),
      variables: variables.map((name) => strings[name]),
      uses,
    };
  };
  const original = tables(page);
  assert.ok(original.variables.includes('detached') && original.scopes.includes(-2));
  assert.deepEqual(tables(redacted(page)), original);
  assert.ok(!tables(redacted(page, '--strict')).variables.includes('payload'));
});

const shop = runProgram({
  'app.js': 'globalThis.orders = require("./shop/orders.js"); snapshot();',
  'shop/orders.js': `
    class Invoice { constructor(customer) { this.customer = customer; this.lines = new Array(9000).fill(0.5); } }
    const copy = (text) => Buffer.from(text).toString();
    const invoices = ['customer', 'a'.repeat(3000), 'a'.repeat(3000), 'a'.repeat(2999) + 'b', 'b'.repeat(3000)].map(copy).map((text) => new Invoice(text));
    const byLogin = Object.fromEntries(Array.from({ length: 100 }, (_, i) => ['login' + 'aeiou'[i % 5] + 'nrst'.repeat(1 + i / 5), {}]));
    const byNumber = { [555 * 1000003]: [0.5] };
    const byRoute = { 'GET /orders': [0.5], 'GET /admin': [0.5] };
    const byPin = { [48 * 100 + 21]: [0.5] };
    const letters = [...Buffer.from('QmFyYmVycyBqdXN0IHF1aXogd2hpZmZsZWQgZ2VtcyE', 'base64').toString()];
    const spelled = { joinedText: letters.reduce((text, letter) => text + letter), splitText: letters };
    exports.all = () => [invoices, byLogin, byNumber, byRoute, byPin, spelled];`,
}).at(1);

test('a text is kept as a property and replaced as a value', () => {
  const { nodes, strings, snapshot: { meta } } = JSON.parse(readFileSync(redacted(shop)));
  const values = nodes.flatMap((type, i) => (i % meta.node_fields.length === 0 && type === 2 ? [strings[nodes[i + 1]]] : []));
  assert.ok(strings.includes('customer') && values.length > 1000 && !values.includes('customer'));
});

test('the keys of a dictionary and of a sparse array are replaced', () => {
  const has = (path) => [/loginanrst/, /\b555001665\b/].map((key) => key.test(readFileSync(path, 'latin1')));
  assert.deepEqual([has(shop), has(redacted(shop))], [[true, true], [false, false]]);
});

// Each node's edges, as [type, name, node].
function edgesOf(path) {
  const { nodes, edges, strings, snapshot: { meta } } = JSON.parse(readFileSync(path));
  const width = meta.node_fields.length;
  let at = 0;
  return Array.from({ length: nodes.length / width }, (_, node) => Array.from({ length: nodes[node * width + 4] }, () => {
    const [type, name, to] = [meta.edge_types[0][edges[at++]], edges[at++], edges[at++] / width];
    return [type, /element|hidden/.test(type) ? name : strings[name], to];
  }));
}

test('references to one-letter strings spell nothing, and a small number is a key too', () => {
  const told = (path) => {
    const edges = edgesOf(path);
    const follow = (node, name) => edges[node].find((edge) => edge[1] === name)?.[2];
    const named = (name) => edges.flat().find((edge) => edge[0] === 'property' && edge[1] === name)[2];
    const joined = new Set();
    for (let rope = named('joinedText'); follow(rope, 'second'); rope = follow(rope, 'first')) joined.add(follow(rope, 'second'));
    const split = new Set(edges[named('splitText')].flatMap(([type, , to]) => (type === 'element' ? to : [])));
    return [joined.size, split.size, edges.flat().some(([type, index]) => type === 'element' && index === 4821)];
  };
  assert.deepEqual([told(shop), told(redacted(shop))], [[15, 21, true], [1, 1, false]]);
});

test('duplicates stay duplicates, and each call has its own tokens', () => {
  const wasted = (path) => json(['strings', path]).strings.map((row) => row.wasted_bytes).sort((a, b) => a - b);
  const [one, other] = [redacted(shop), redacted(shop)];
  assert.deepEqual(wasted(one), wasted(shop));
  const tokens = new Set(stringsOf(one).filter((text) => text.startsWith('~')));
  assert.ok(stringsOf(other).filter((text) => tokens.has(text)).length < tokens.size / 100);
});

test('--keep spares names, and no value', () => {
  const strings = stringsOf(redacted(shop, '--keep', '^GET /orders', '--keep', 'aaaa'));
  assert.deepEqual(strings.filter((text) => /^GET \/|aaaaaaaa/.test(text)), ['GET /orders']);
});

test('--strict hides the program\'s names and files, and keeps the shape of its flamegraph', () => {
  const copy = redacted(shop, '--strict');
  assert.deepEqual(stringsOf(copy).filter((text) => /invoice|customer|orders|\bshop\b|byLogin/i.test(text)), []);
  assert.ok(['Array', 'EventEmitter', 'node:events'].every((name) => stringsOf(copy).includes(name)));
  assert.equal(weigh(folded([copy])), weigh(folded([shop])));
  assert.ok(folded([copy]).some(([stack, weight]) => /_[a-z]{6}\.js[^;]*;_[a-z]{6}: Array;\[\]: _[a-z]{6}\b/.test(stack) && weight > 300_000));
});

test('an address loses its home folder, query and password, and keeps the rest', () => {
  const expected = {
    '/home/alice/shop/app.js': '/home/_/shop/app.js',
    'file:///Users/alice/shop/src/users/list.mjs': 'file:///Users/_/shop/src/users/list.mjs',
    'C:\\Users\\Alice Smith\\shop\\app.js': 'C:\\Users\\_\\shop\\app.js',
    '/mnt/c/Users/alice/node_modules/.pnpm/ws@8.1.0/node_modules/ws/index.js': '/mnt/c/Users/_/node_modules/.pnpm/ws@8.1.0/node_modules/ws/index.js',
    'https://admin:hunter2@shop.example/app/[id]/main.3f9a1c2b7d.js?token=abc#top': 'https://shop.example/app/[id]/main._.js?q=_',
    'https://shop.example/inbox/alice@example.com': 'https://shop.example/_/_',
    'data:text/javascript,const key = 1': 'data:_',
    'node:internal/modules/cjs/loader': 'node:internal/modules/cjs/loader',
  };
  const frame = (url) => ({ callFrame: { functionName: 'keep', scriptId: '1', url, lineNumber: 1, columnNumber: 1 }, selfSize: 8, id: 2, children: [] });
  const profile = join(scratch(), 'a.heapprofile');
  writeFileSync(profile, JSON.stringify({ head: { ...frame(''), children: Object.keys(expected).map(frame) }, note: 'alice' }));
  const copy = JSON.parse(readFileSync(redacted(profile)));
  assert.deepEqual(copy.head.children.map(({ callFrame }) => callFrame.url.replace(/(?<![a-z])_[a-z]{6}/g, '_')), Object.values(expected));
  assert.equal(copy.note, undefined);
});

test('no recording is overwritten, and an earlier copy is', () => {
  const folder = scratch();
  const [input, other] = ['a', 'b'].map((name) => join(folder, `${name}.heapsnapshot`));
  for (const path of [input, other]) copyFileSync(shop, path);
  assert.match(run(['redact', input, '-o', input], { status: 2 }).stderr, /also an input/);
  assert.match(run(['redact', input, other, '-o', folder], { status: 2 }).stderr, /also an input/);
  assert.match(run(['redact', input, '-o', other], { status: 2 }).stderr, /is a heap snapshot/);
  assert.ok([input, other].every((path) => readFileSync(path).equals(readFileSync(shop))));
  run(['redact', input, '-o', redacted(shop)]);
});

test('what cannot be redacted is refused, and leaves no file', () => {
  const folder = scratch();
  const copy = join(folder, 'copy.heapsnapshot');
  const refusal = (input) => run(['redact', '-', '-o', copy], { input, status: 2 }).stderr;
  assert.match(refusal(readFileSync(shop).subarray(0, -5000)), /truncated/);
  assert.match(refusal('{"head":{"children":[{"id":'), /truncated|ends/);
  assert.match(refusal('main;work 12\n'), /not a V8 heap snapshot/);
  assert.match(run(['redact', shop], { status: 2 }).stderr, /Give -o FILE/);
  assert.match(run(['redact', shop, '-o', `${copy}.gz`], { status: 2 }).stderr, /does not compress/);
  assert.match(run(['redact', shop, shop, '-o', folder], { status: 2 }).stderr, /would both become/);
  assert.ok(!existsSync(copy));
});
