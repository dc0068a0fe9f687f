// Reading snapshots of every runtime, and the commands overview, summary and objects.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { binary, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { corpusHeaps, snapshot, sum, timeline } from '../support/snapshots.mjs';

const folder = scratch();
const node24 = snapshot('node24');
const contents = gunzipSync(readFileSync(node24));

function save(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

function checkTotals(path) {
  const { snapshot: header, nodes, edges } = JSON.parse(gunzipSync(readFileSync(path)));
  const fields = header.meta.node_fields;
  const sizes = nodes.filter((_, i) => i % fields.length === fields.indexOf('self_size'));
  const total = sizes.reduce((a, b) => a + b, header.extra_native_bytes ?? 0);
  const summary = json(['summary', path]);
  assert.deepEqual(
    [path, summary.total_bytes, summary.node_count, summary.edge_count, summary.warnings],
    [path, total, sizes.length, edges.length / 3, []],
  );
  assert.equal(sum(summary.classes, 'shallow_bytes'), total - (header.extra_native_bytes ?? 0), path);
  for (const view of ['owners', 'dominators']) assert.equal(weigh(folded([path, '--view', view])), total, path);
}

for (const path of corpusHeaps) {
  test(`the summary and both views of ${basename(path)} add up to the file's sizes`, () => checkTotals(path));
}

test('gzip, zstd, standard input, indentation and sorted keys change nothing', () => {
  const wanted = json(['summary', node24]);
  const zstd = execFileSync('zstd', ['-1', '--stdout'], { input: contents, maxBuffer: 1 << 30 });
  const sorted = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(contents)).sort(([a], [b]) => a.localeCompare(b))), null, '\t');
  for (const bytes of [contents, zstd, sorted]) assert.deepEqual(json(['summary', save('no-ending', bytes)]), wanted);
  for (const input of [contents, zstd, readFileSync(node24)]) assert.deepEqual(json(['summary', '-'], { input }), wanted);
});

test('every command writes the same bytes on one thread as on two', () => {
  const pair = [snapshot('node20-1'), snapshot('node20-2')];
  const commands = [
    ['flame', node24],
    ['flame', node24, '--view', 'dominators'],
    ['flame', timeline, '--view', 'allocations'],
    ...[['overview', node24], ['summary', node24], ['objects', node24], ['strings', node24], ['why', node24, 'Object'],
      ['show', node24, 'planted'], ['diff', ...pair], ['leaks', ...pair]].map((args) => [...args, '--format', 'json']),
  ];
  for (const args of commands) {
    const [one, two] = [1, 2].map((threads) => run([...args, '--threads', threads]).stdout);
    assert.ok(one.length > 100 && one === two, args.join(' '));
  }
});

test('a damaged snapshot is refused with its name, the offset and the cause', () => {
  const offset = contents.indexOf(',', contents.indexOf('"edges":') + 500_000) + 1;
  const damaged = Buffer.from(contents).fill('x', offset, offset + 1);
  const { stdout, stderr } = run(['summary', save('damaged.heapsnapshot', damaged)], { status: 2 });
  assert.match(stderr, new RegExp(`damaged.heapsnapshot: byte ${offset}: .*"edges"`));
  assert.equal(stdout, '');
  const cut = save('cut.heapsnapshot', contents.subarray(0, offset));
  assert.match(run(['summary', cut], { status: 2 }).stderr, new RegExp(`cut.heapsnapshot: byte ${offset}: .*truncated`));
  assert.match(run(['summary', '-'], { input: readFileSync(node24).subarray(0, 50_000), status: 2 }).stderr, /truncated/);
});

test('a snapshot cut off in its strings keeps its total, with a warning', () => {
  const cut = json(['summary', save('late.heapsnapshot', contents.subarray(0, contents.length - 50_000))]);
  assert.equal(cut.total_bytes, json(['summary', node24]).total_bytes);
  assert.match(cut.warnings[0], /truncated/);
});

test('the overview is one screen, with the biggest holder first', () => {
  const { stdout, stderr } = run([node24]);
  assert.ok(stdout.split('\n').length <= 24, stdout);
  assert.equal(stderr, '');
  const { holders } = json([node24]);
  assert.match(holders[0].path, /plant/);
  assert.ok(holders.every((row, i) => i === 0 || row.bytes <= holders[i - 1].bytes));
});

test('constructors of one name are separate classes, and plain objects are named by shape', () => {
  const { classes } = json(['summary', node24]);
  const named = (name) => classes.filter((row) => row.name === name).map((row) => [row.count, row.location]);
  assert.deepEqual(named('Twin').sort(), [[2, 'plant.js:14'], [3, 'plant.js:13']]);
  assert.deepEqual(named('{alpha, beta, gamma}'), [[51, null]]);
});

test('text and Markdown say what they left out, and CSV has every row', () => {
  const count = json(['summary', node24]).classes.length;
  assert.equal(run(['summary', node24, '--format', 'csv']).stdout.trim().split('\n').length, count + 1);
  for (const format of ['text', 'markdown']) {
    assert.match(run(['summary', node24, '--format', format, '--limit', 5]).stdout, new RegExp(`${count - 5} more`));
  }
});

test('objects filters by class, name and detachment, largest first', () => {
  const objects = (...args) => json(['objects', ...args]).objects;
  const links = objects(node24, '--class', 'Link');
  assert.equal(links.length, 1000);
  assert.ok(links.every((link, i) => i === 0 || link.dominator === links[i - 1].id));
  assert.deepEqual(objects(node24, '--class', 'Link', '--limit', 3), links.slice(0, 3));
  assert.equal(objects(node24, '--name', '^DUP:d+$').length, 10);
  assert.deepEqual(objects(node24, '--class', 'Link', '--name', 'DUP'), []);
  const detached = objects(snapshot('chromium-2'), '--detached').map((object) => object.class);
  assert.deepEqual(['<ul>', '<li>', '<p>'].map((tag) => detached.filter((name) => name.includes(tag)).length), [12, 60, 0]);
  assert.deepEqual(objects(snapshot('node20-1'), '--detached'), [], "Node's own natives are not DOM");
});

test('a slow read shows progress on a terminal, and erases it', async () => {
  const plain = save('slow.heapsnapshot', contents);
  const slowly = `(head -c 1000000 "$FILE"; sleep 1; tail -c +1000001 "$FILE") | "$HEAPFLAME" summary -`;
  const env = { ...process.env, TERM: 'xterm', SHELL: '/bin/sh', FILE: plain, HEAPFLAME: binary };
  const output = async (command, args) => {
    const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'pipe'] });
    let text = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (text += chunk));
    assert.deepEqual(await once(child, 'close'), [0, null]);
    return text;
  };
  const [terminal, pipe] = await Promise.all([
    output('script', ['--quiet', '--return', '--command', slowly, '/dev/null']),
    output('sh', ['-c', slowly]),
  ]);
  const screens = terminal.split('\r\x1b[K');
  assert.match(screens[1], /^reading .*B/);
  assert.doesNotMatch(screens.at(-1), /reading/);
  assert.equal(pipe, run(['summary', '-'], { input: contents }).stdout);
});
