// What a user may type to select objects.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { binary, corpus, json, run } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';

const demo = corpus('demo/3.heapsnapshot.gz');

test('a path with a wrong step selects nothing, and the step gets near names', () => {
  assert.match(run(['why', demo, 'nosuch.js > gone: Map'], { status: 2 }).stderr, /Did you mean/);
  assert.match(run(['why', demo, 'servr.js > inflight: Map'], { status: 2 }).stderr, /Did you mean server\.js\?/);
  for (const target of ['server.js > gone: Map', 'server.js > inflight: Set', 'server.js > inflight (.gone ×9): Map']) {
    run(['why', demo, target], { status: 2 });
  }
});

test("each object's path leads to objects of its class", () => {
  for (const file of [demo, corpus('snapshots/chromium-2.heapsnapshot.gz')]) {
    const { objects } = json(['objects', file, '--limit', 12]);
    let checked = 0;
    for (const { id } of objects.filter((object) => !/^\(|^system /.test(object.class))) {
      const [{ path, steps }] = json(['why', file, `@${id}`, '--limit', 1]).paths;
      if (/(^|> )\([a-z ]+\)$/.test(path)) continue; // a group, such as (global), stands for what is in it
      assert.equal(json(['why', file, path, '--limit', 1]).paths[0].steps.at(-1).class, steps.at(-1).class, path);
      checked++;
    }
    assert.ok(checked >= 3, `only ${checked} paths of ${file} were checked`);
  }
});

// One process answers all the questions, so that the file is read once.
async function server(t, file) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: binary, args: ['mcp'], env: process.env }));
  t.after(() => client.close());
  return async (name, target) => {
    const options = { file, target, limit: 1, format: 'json' };
    const { isError, content } = await client.callTool({ name, arguments: options }, undefined, { timeout: 600_000 });
    return isError ? null : JSON.parse(content[0].text);
  };
}

const spread = (rows, count) => rows.filter((_, i) => i % Math.ceil(rows.length / count) === 0);
const everything = ['--limit', 0];

for (const [name, first, file] of [
  ['a server', corpus('demo/1.heapsnapshot.gz'), demo],
  ['a page with hidden names', ...[1, 3].map((number) => join(recording(corpus('secrets/page.js')), `${number}.heapsnapshot`))],
]) {
  test(`${name}: a frame's target selects just that frame`, async (t) => {
    const ask = await server(t, file);
    const wrong = [];
    for (const { target, bytes } of spread(json(['tree', file, '--depth', 12, ...everything]).descendants, 150))
      if ((await ask('tree', target))?.bytes !== bytes) wrong.push(target);
    assert.deepEqual(wrong, []);
  });

  test(`${name}: every holder, class and path in an answer is a target`, async (t) => {
    const ask = await server(t, file);
    const { leaks } = json(['leaks', first, file, ...everything], { status: 1 });
    const printed = [
      ...leaks.flatMap(({ holder, path, target }) => [holder, path, target]),
      ...spread(json(['overview', file, ...everything]).holders, 40).map(({ path }) => path),
      ...spread(json(['diff', first, file, ...everything]).holders.filter(({ new_bytes: bytes }) => bytes), 30).map(({ path }) => path),
      ...spread(json(['summary', file, ...everything]).classes, 40).map((row) => row.name),
      ...json(['why', file, '(string)', '--limit', 400]).paths.map(({ path }) => path), // these lead through the engine's data too
      ...['Array', 'Function'].flatMap((target) => spread(json(['why', file, target, '--limit', 60]).paths, 20)).map(({ path }) => path),
    ];
    const wrong = [];
    for (const target of printed) if (!(await ask('objects', target))?.objects.length) wrong.push(target);
    assert.ok(printed.length > 100);
    assert.deepEqual(wrong, []);
  });
}
