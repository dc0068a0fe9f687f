// Every figure that Chrome DevTools also shows, against its own engine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { json, root, run, scratch } from '../support/heapflame.mjs';
import { DATA_KEYS, grow, seeded, snapshotText } from '../support/random-heap.mjs';
import { corpusHeaps, snapshot } from '../support/snapshots.mjs';

execFileSync(join(root, 'scripts/peers/install.sh'));
const { load, views } = await import(join(root, 'build/peers/devtools-views.mjs'));

// DevTools fails on a header's wrong counts, and keeps ids and sizes modulo 2^32.
const suitsDevTools = (path) => !/hermes|in-process|julia|huge/.test(basename(path));
const SYSTEM_DISTANCE = 100_000_000; // from here on, DevTools shows a dash

// Compares rows in any order, and shows only the first few that differ.
function assertSameRows(ours, theirs, what) {
  const balance = new Map();
  for (const [rows, step] of [[ours, 1], [theirs, -1]]) {
    for (const row of rows) {
      const key = row.join(' | ').toWellFormed().replace(DATA_KEYS, '[key]');
      balance.set(key, (balance.get(key) ?? 0) + step);
    }
  }
  const only = (sign) => [...balance].filter(([, count]) => Math.sign(count) === sign).slice(0, 3);
  assert.deepEqual({ what, ours: only(1), theirs: only(-1) }, { what, ours: [], theirs: [] });
}

async function compare(path) {
  const engine = await load(path);
  assertSameRows(
    json(['objects', path]).objects.map((o) => [o.id, o.class, o.shallow_bytes, o.retained_bytes, o.dominator, o.distance]),
    [...views.objects(engine)].map((o) =>
      [o.id, o.class, o.shallow, o.retained, o.dominator, o.distance < SYSTEM_DISTANCE ? o.distance : null]),
    `objects of ${path}`,
  );
  const { total_bytes, categories: ours, classes } = json(['summary', path]);
  const [{ total, native, v8heap }] = views.stats(engine);
  assert.deepEqual(
    [path, total_bytes, ours.native, ours.typed_arrays, ours.code, ours.strings, ours.js_arrays, ours.system],
    [path, total, native.total, native.typedArrays, v8heap.code, v8heap.strings, v8heap.jsArrays, v8heap.system],
  );
  assertSameRows(
    classes.map((row) => [row.name, row.count, row.shallow_bytes, row.retained_bytes]),
    [...views.classes(engine)].map((row) => [row.name, row.count, row.shallow, row.retained]),
    `classes of ${path}`,
  );
  return engine;
}

// A diff lines classes up by name, so those that differ only in a hidden key are one row.
function mergeHidden(rows) {
  const merged = new Map();
  for (const [index, [label, ...numbers]] of rows.entries()) {
    const name = label.replace(DATA_KEYS, '[key]');
    const key = name.includes('[key]') ? name : index;
    merged.set(key, [name, ...numbers.map((number, i) => number + (merged.get(key)?.[i + 1] ?? 0))]);
  }
  return merged.values();
}

function compareDiff(paths, engines) {
  const columns = (row) => [row.name, row.added, row.removed, row.added_bytes, row.removed_bytes];
  // DevTools shows a class that has vanished under its old label, but compares by the one in its key.
  const relabelled = (row) => ({ ...row, name: row.key.replace(/^(\d+,\d+,\d+)?,/, '') });
  const diff = json(['diff', ...paths]);
  assert.equal(diff.same_process, true);
  assertSameRows(mergeHidden(diff.classes.filter((row) => row.added || row.removed).map(columns)),
    mergeHidden([...views.diff(...engines)].map(relabelled).map(columns)), `diff of ${paths}`);
}

for (const path of corpusHeaps.filter(suitsDevTools)) {
  test(`objects, statistics and classes of ${basename(path)} are DevTools'`, () => compare(path));
}

test("the diff of a real process is DevTools' Comparison", async () => {
  const paths = [snapshot('node20-1'), snapshot('node20-2')];
  compareDiff(paths, await Promise.all(paths.map(load)));
});

test('DevTools finds the same sizes in a redacted copy', async () => {
  for (const original of [snapshot('node20-2'), snapshot('chromium-2')]) {
    const copy = join(scratch(), 'copy.heapsnapshot');
    run(['redact', original, '-o', copy]);
    const sizes = async (path) => [...views.objects(await load(path))].map((o) => [o.id, o.shallow, o.retained, o.dominator]);
    assertSameRows(await sizes(copy), await sizes(original), original);
  }
});

test("random heaps and their diffs are DevTools'", async () => {
  const folder = scratch();
  for (let seed = 1; seed <= 25; seed++) {
    const below = seeded(seed);
    const paths = ['old', 'new'].map((age) => join(folder, `seed-${seed}-${age}.heapsnapshot`));
    const nodes = grow([], 30 + below(200), below);
    writeFileSync(paths[0], snapshotText(nodes));
    writeFileSync(paths[1], snapshotText(grow(nodes, 20, below).filter((node, i) => i === 0 || below(6))));
    compareDiff(paths, await Promise.all(paths.map(compare)));
  }
});
