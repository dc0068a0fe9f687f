// A name shows only on evidence that it is the program's own. docs/privacy.md gives the rule.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folded, json, run, scratch } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';

// The secrets come from a file, so that no source has them. Each reads as an identifier.
const secrets = {
  plain: 'jane.doe', word: 'zebedee', instance: 'bob_smith', parsed: 'Summer23', symbol: 'wilhelmina', method: 'ottoline',
  className: 'Throckmorton', tag: 'Featherstone', event: 'peregrine', getter: 'barnaby', global: 'letmein1', hot: 'cornelius',
  header: 'x-tenant-acme', repeated: 'hunter2', environment: 'ACME_LICENCE', seen: ['anneliese', 'bartholomew'],
  users: ['evangeline', 'fitzgerald', 'gwendolyn'], targetEvent: 'marguerite',
};

// The comment puts the code beyond the part of a source that V8 keeps in a snapshot.
const app = `/*${' '.repeat(1100)}*/
const { EventEmitter } = require('events');
const data = JSON.parse(require('fs').readFileSync('secrets.json'));
const rows = () => new Array(4000).fill(0.5);
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
class Registry {
  declaredField = rows();
  constructor() { this.assignedField = rows(); }
}
function setUp() {
  const Named = { [data.className]: class { constructor() { this.held = rows(); } } }[data.className];
  const kept = {
    literalKey: rows(), 'quoted-key': rows(), [Symbol('ownSymbol')]: rows(), [Symbol(data.symbol)]: rows(),
    registry: Object.assign(new Registry(), { [data.instance]: rows() }),
    byUser: { [data.plain]: rows(), [data.word]: rows(), length: rows() },
    parsed: JSON.parse('{"' + data.parsed + '":[' + rows() + ']}'),
    methods: { [data.method]: () => kept, get [data.getter]() { return kept; } },
    instances: many(20, () => new Named()),
    tagged: many(20, () => Object.assign(Object.create({ [Symbol.toStringTag]: data.tag }), { held: rows() })),
    headers: many(50, () => ({ [data.header]: rows(), status: 'ok' })),
    repeated: many(50, () => ({ [data.repeated]: rows(), status: 'ok' })),
    seenBy: many(50, () => Object.fromEntries(data.seen.map((user) => [user, rows()]))),
    totals: many(90, (i) => ({ [data.users[i % 3]]: rows(), day: 'Monday' })),
    records: JSON.parse(require('fs').readFileSync('records.json')),
    environment: { ...process.env },
    hot: { [data.hot]: rows() },
    byPin: { [48 * 100 + 21]: rows() },
    bus: new EventEmitter().setMaxListeners(0),
    target: new EventTarget(),
  };
  kept.laterKey = rows();
  return kept;
}
const kept = (globalThis.keptGlobal = setUp());
require('events').setMaxListeners(0, kept.target);
globalThis[data.global] = rows();
const listener = (held) => () => held;
const read = (object, key) => object[key];
for (let i = 0; i < 20000; i++) read(kept.hot, data.hot); // an inline cache now refers to the key
for (const number of [1, 2, 3]) {
  for (let i = 0; i < 60; i++) {
    kept.bus.on(data.event, listener(rows()));
    kept.target.addEventListener(data.targetEvent, listener(rows()));
  }
  gc();
  require('v8').writeHeapSnapshot(number + '.heapsnapshot');
}`;

function record(node, ...flags) {
  const folder = scratch();
  writeFileSync(join(folder, 'app.js'), app);
  writeFileSync(join(folder, 'secrets.json'), JSON.stringify(secrets));
  writeFileSync(join(folder, 'records.json'), JSON.stringify(Array.from({ length: 40 }, (_, id) => ({ id, unmentionedField: [id + 0.5], title: 'a' }))));
  execFileSync(node, ['--expose-gc', ...flags, 'app.js'], { cwd: folder, env: { [secrets.environment]: 'a long enough value' } });
  return folder;
}

const own = ['.keptGlobal', '.literalKey', '.quoted-key', '[ownSymbol]', '.laterKey', '.declaredField', '.assignedField', '.unmentionedField'];
const missing = (path) => {
  const text = folded([path]).join('\n');
  return own.filter((name) => !text.includes(`;${name}: `));
};

for (const major of [20, 26]) {
  const folder = record(nodes[major]);
  const last = join(folder, '3.heapsnapshot');

  test(`Node ${major}: no name that is data is in anything that is made to be shared`, () => {
    const words = [...Object.values(secrets).flat(), '[4821]'];
    assert.deepEqual(words.filter((word) => word !== '[4821]' && !readFileSync(last, 'latin1').includes(word)), []);
    for (const args of [
      ['flame', last, '--format', 'folded'], ['baseline', last], ['report', folder, '-o', '-'], ['redact', last, '-o', '-'],
      ['leaks', folder, '--limit', 0], ['summary', last, '--limit', 0, '--format', 'markdown'], ['why', last, 'byPin > []', '--limit', 1],
    ]) {
      const { stdout } = run(args, { status: [0, 1] });
      assert.ok(stdout.length > 20);
      assert.deepEqual(words.filter((word) => stdout.includes(word)), [], args[0]);
    }
  });

  test(`Node ${major}: the program's own names show, in a redacted copy too`, () => {
    run(['redact', last, '-o', join(folder, 'copy')]);
    assert.deepEqual([missing(last), missing(join(folder, 'copy'))], [[], []]);
  });

  test(`Node ${major}: a word of the program's is a key among keys`, () => {
    const under = folded([last]).flatMap(([stack]) => stack.match(/;\.byUser: Object;([^;]*): Array$/)?.[1] ?? []);
    assert.deepEqual(under, ['[key]']);
  });

  test(`Node ${major}: bytecode is evidence where the source is gone`, () => {
    rmSync(join(folder, 'app.js'));
    assert.deepEqual(missing(join(folder, '1.heapsnapshot')), []);
  });
}

test('the source is evidence where V8 has discarded the bytecode', () => {
  const folder = record(process.execPath, '--stress-flush-code');
  const last = join(folder, '3.heapsnapshot');
  assert.deepEqual(missing(last), []);
  const baseline = join(folder, 'baseline.json');
  run(['baseline', last, '-o', baseline]);
  rmSync(join(folder, 'app.js'));
  assert.ok(missing(last).includes('.assignedField'));

  // The baseline has names that are hidden now, and no holder may seem to have grown for it.
  writeFileSync(join(folder, 'budgets.json'), JSON.stringify({ limits: ['*', '[key]', 'registry > *'].map((holder) => ({ holder, max_growth: '1kB' })) }));
  assert.ok(json(['check', last, '--baseline', baseline, '--budgets', join(folder, 'budgets.json')]).passed);
});

test('a function that was compiled from data is judged word by word', () => {
  const readable = ['Connect(App)', 'Window [JSGlobalProxy]', 'std::vector<int>::at(long)', '[Symbol.iterator]'];
  const folder = scratch();
  execFileSync(process.execPath, ['-e', `
    const named = (name) => Function(\`return { \${JSON.stringify(name)}() {} }\`)()[name];
    globalThis.kept = ${JSON.stringify([...readable, 'Connect(alice@example.com)', 'Alice Smith'])}.map(named);
    v8.writeHeapSnapshot('1.heapsnapshot');`], { cwd: folder, env: {} });
  const functions = folded([join(folder, '1.heapsnapshot')]).flatMap(([stack]) => stack.match(/;\.kept: Array;\[\]: ([^;]*)\(\)[^;]*$/)?.[1] ?? []);
  assert.deepEqual(new Set(functions), new Set([...readable, '[key]']));
});
