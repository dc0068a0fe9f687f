// why, show and strings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json, run } from '../support/heapflame.mjs';
import { SECRET, takeShopSnapshot } from '../support/shop.mjs';
import { runProgram, snapshot, sum } from '../support/snapshots.mjs';

const shop = takeShopSnapshot();
const why = (...args) => json(['why', shop, ...args]);
const paths = (...args) => why(...args).paths.map((row) => row.path);
const show = (...args) => json(['show', shop, ...args]);
const objectsOf = (name) => json(['objects', shop, '--class', name]).objects;

test('many objects are grouped by path, with their count and bytes', () => {
  const answer = why('Session');
  assert.deepEqual(answer.paths.map((row) => row.count), [2000, 3]);
  assert.match(answer.paths[0].path, /^app\.js.*sessions/);
  assert.match(answer.paths[1].path, /^app\.js.*guests/);
  assert.equal(sum(answer.paths, 'retained_bytes'), sum(objectsOf('Session'), 'retained_bytes'));
  assert.equal(answer.paths[0].steps.at(-1).location, 'app.js:3');
  assert.equal(paths('Session', '--limit', 1).length, 1);
});

test('one object gets each of its independent paths', () => {
  assert.deepEqual(paths('Settings').map((path) => path.match(/(\w+)\.settings/)[1]).sort(), ['backup', 'primary']);
});

test('--avoid says what would still hold it', () => {
  const [only, ...others] = paths('Settings', '--avoid', '^primary$');
  assert.match(only, /backup/);
  assert.deepEqual(others, []);
  assert.equal(why('Settings', '--avoid', '^(primary|backup)$').unheld_count, 1);
  const sessions = why('Session', '--avoid', '^sessions$');
  assert.deepEqual([sessions.unheld_count, sum(sessions.paths, 'count')], [2000, 3]);
});

test('a weak reference is no path', () => {
  assert.deepEqual(paths('Draft').map((path) => /drafts\[0\]/.test(path)), [true]);
});

test("a WeakMap's value names both the map and the key, and needs both", () => {
  const [route, ...others] = why('Trace').paths;
  assert.match(route.path, /traces/);
  assert.match(route.key_path, /sockets/);
  assert.deepEqual(others, []);
  for (const name of ['^traces$', '^sockets$']) assert.equal(why('Trace', '--avoid', name).unheld_count, 1, name);
});

test('a chain of any length is one step, and so is an alternating one', () => {
  for (const [name, repeat] of [['Edit', 5999], ['Question', 499]]) {
    const last = objectsOf(name).reduce((a, b) => (a.distance > b.distance ? a : b));
    const { steps } = why(`@${last.id}`).paths[0];
    assert.deepEqual(steps.map((step) => step.repeat).filter((count) => count > 1), [repeat]);
    assert.ok(steps.length <= 4);
    assert.equal(steps.at(-1).id, last.id);
  }
});

test("the engine's plumbing is shown only with --internals", () => {
  const classes = (...options) => why('postings', ...options).paths[0].steps.slice(1).map((step) => step.class);
  assert.ok(!classes().some((name) => name.startsWith('system')));
  assert.ok(classes('--internals').some((name) => name.startsWith('system / Context')));
});

test('a target is an id, a class, a variable, a property or an export', () => {
  const [{ id }] = objectsOf('Settings');
  for (const target of [`@${id}`, 'Settings', 'settings', 'primary.settings']) {
    assert.equal(why(target).paths[0].steps.at(-1).id, id, target);
  }
  assert.equal(why('undo').paths[0].steps.at(-1).class, 'Edit');
  assert.match(paths('rendered')[0], /^lib\/pages\.mjs/);
});

test('an unknown target suggests near names', () => {
  assert.match(run(['why', shop, 'Sesion'], { status: 2 }).stderr, /Session/);
  assert.match(run(['why', shop, 'acounts'], { status: 2 }).stderr, /accounts/);
  assert.match(run(['why', shop, '@999999999'], { status: 2 }).stderr, /@999999999/);
});

test('a path that why prints leads back to the same objects', () => {
  for (const name of ['Session', 'Account', 'Trace', 'Settings', 'Draft', 'Plugin', 'Edit', 'Answer', 'palette', 'postings']) {
    const first = why(name).paths[0];
    const again = why(first.path).paths[0];
    assert.deepEqual([first.path, again.count, again.retained_bytes], [first.path, first.count, first.retained_bytes]);
  }
});

test('the names and paths that other commands print are targets', () => {
  for (const file of [shop, snapshot('chromium-2')]) {
    const rows = (command, key, limit) => json([command, file, '--limit', limit])[key];
    const printed = new Set([
      ...rows('overview', 'holders', 15).map((row) => row.path),
      ...rows('summary', 'classes', 12).map((row) => row.name),
      ...rows('strings', 'strings', 4).map((row) => row.holder),
      ...rows('objects', 'objects', 3).map((row) => `@${row.id}`),
      ...json(['diff', snapshot('hermes'), file]).holders.filter((row) => row.new_bytes).slice(0, 8).map((row) => row.path),
    ]);
    const refused = [...printed].filter((target) => run(['why', file, target, '--limit', 1], { status: [0, 2] }).status);
    assert.deepEqual(refused, []);
  }
});

function checkPlanted(path) {
  const [first] = json(['why', path, 'Leak']).paths;
  assert.match(first.path, /plant.*\.leaks\[\]/, path);
  assert.ok(first.count >= 100, path);
}

test('why finds what was planted in each runtime', () => {
  for (const name of ['node20-1', 'node24', 'chromium-2', 'bun-1', 'hermes']) checkPlanted(snapshot(name));
  const sparse = json(['objects', snapshot('node24'), '--class', 'Sparse']).objects;
  const indexes = sparse.map(({ id }) => json(['why', snapshot('node24'), `@${id}`, '--show-strings']).paths[0].path.match(/\[(\d+)\]/)[1]);
  assert.deepEqual(indexes.sort(), ['2147483648', '4294967294']);
});

test('and in other versions', () => {
  for (const name of ['node12', 'node16', 'node22', 'node26', 'deno']) checkPlanted(snapshot(name));
});

test('why Detached names the JavaScript that holds each tree', () => {
  const [first] = json(['why', snapshot('chromium-2'), 'Detached']).paths;
  assert.match(first.path, /detached\[\].*<ul>/);
  assert.equal(first.count, 12);
});

test('with stacks in the file, why and show say who allocated it', () => {
  const tracked = runProgram({
    'app.js': `class Order {}
      function takeOrder() { return new Order(); }
      function serve() { globalThis.orders = [takeOrder(), takeOrder()]; }
      serve();
      snapshot();`,
  }, ['--track-heap-objects']).at(1);
  assert.match(json(['why', tracked, 'Order']).paths[0].allocated_at, /takeOrder \(app\.js:2\)/);
  const stack = json(['show', tracked, 'Order']).allocation_stack.map((row) => row.function);
  assert.deepEqual(stack.slice(0, 2), ['takeOrder (app.js:2)', 'serve (app.js:3)']);
});

test('show gives fields, retainers, dominators and the place in the source', () => {
  const [object] = objectsOf('Settings');
  const shown = show(`@${object.id}`);
  assert.deepEqual([shown.class, shown.retained_bytes, shown.location], ['Settings', object.retained_bytes, 'app.js:10']);
  assert.ok(shown.fields.find((field) => field.name === 'bytes').retained_bytes >= 70_000);
  assert.deepEqual(shown.retainers.map((row) => row.name), ['settings', 'settings']);
  assert.equal(shown.dominators[0].id, object.dominator);
  assert.ok(!shown.fields.some((field) => field.name === 'map'));
  assert.ok(show(`@${object.id}`, '--internals').fields.some((field) => field.name === 'map'));
});

test('show previews strings, and lists the entries of a Map, a Set and a WeakMap', () => {
  assert.ok(show('Session').fields.find((field) => field.name === 'token').preview.includes(SECRET));
  const { entries } = show('sessions');
  assert.equal(entries.length, 2000);
  assert.ok(entries.every(({ key, value }) => key.includes(SECRET) && value.includes('Session')));
  assert.deepEqual(show('tags').entries.map(({ value }) => value.match(/\w+/)[0]).sort(), ['green', 'red']);
  assert.deepEqual(show('traces').entries.map(({ key, value }) => [key, value]), [['Socket', 'Trace']]);
});

test("a Map's keys stay with their values where small integers have no edge", () => {
  const file = runProgram({
    'app.js': `class Key {} class Value {}
      globalThis.mixed = new Map([[1, new Value()], [new Key(), 2], ['name', new Value()]]);
      snapshot();`,
  }).at(1);
  const entries = json(['show', file, 'mixed']).entries.map(({ key, value }) => [/Key|name/.exec(key)?.[0], /Value/.exec(value)?.[0]]);
  assert.deepEqual(entries.map(String).sort(), [',Value', 'Key,', 'name,Value']);
});

test('strings ranks duplicates by waste, and names their holder', () => {
  const { strings } = json(['strings', shop]);
  const copies = strings.find((row) => row.text.startsWith('copy:'));
  assert.deepEqual([copies.count, copies.proven, copies.wasted_bytes], [50, true, (copies.bytes / 50) * 49]);
  assert.match(copies.holder, /copies/);
  assert.ok(strings.every((row, i) => row.count > 1 && (i === 0 || row.wasted_bytes <= strings[i - 1].wasted_bytes)));
});

test('strings finds slices that pin large parents', () => {
  const [first] = json(['strings', shop]).slices;
  assert.match(first.holder, /etags/);
  assert.ok(first.count === 4 && first.pinned_bytes >= 400_000);
});

test('--match lists single strings too, and cut text is equal only if proven or hashed alike', () => {
  const matching = (name, regex) => json(['strings', snapshot(name), '--match', regex]).strings.map((row) => [row.count, row.proven]);
  assert.deepEqual(matching('node24', '^CONS-left:l+CONS-right:r+$'), [[1, true]]);
  assert.deepEqual(matching('node24', '^LONG:x'), [[3, false]]);
  assert.deepEqual(matching('chromium-2', '^LONG:x').map(([count]) => count), [2, 1]);
  assert.match(run(['strings', snapshot('node24'), '--match', '^LONG:x']).stdout, /unproven/);
});

test('a rope and its pieces are counted once', () => {
  const { strings } = json(['strings', snapshot('node24'), '--match', '^CONS-(left:l|right:r)']);
  assert.deepEqual(strings.map((row) => row.count), [1]);
});

test('a group that lies along an alternating chain shows the chain', () => {
  for (const name of ['Question', 'Answer']) assert.ok(why(name).paths[0].steps.some((step) => step.repeat > 400), name);
});

test('a holder whose contents are shared says so, and leads to the other holder', () => {
  const { at } = runProgram({
    'app.js': `
      const queue = Array.from({ length: 200 }, (_, i) => ({ body: text(1000, i) }));
      const index = { byJob: new Set(queue) };
      const own = [text(100_000, 'a')];
      globalThis.keep = () => [queue, index, own];
      snapshot();`,
  });
  const [, id] = run(['why', at(1), 'app.js > queue: Array']).stdout.match(/It holds 2\d\d kB, but.*\n.*next: .* (@\d+)/);
  assert.match(run(['why', at(1), id]).stdout, /queue\[\d+\][^]*index\.byJob/);
  assert.doesNotMatch(run(['why', at(1), 'app.js > own: Array']).stdout, /It holds/);
});
