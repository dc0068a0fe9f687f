// What a user may type to select objects.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { corpus, json, run } from '../support/heapflame.mjs';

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
    for (const { id } of objects.filter((object) => !/^\(|^system /.test(object.class))) {
      const [{ path, steps }] = json(['why', file, `@${id}`, '--limit', 1]).paths;
      assert.equal(json(['why', file, path, '--limit', 1]).paths[0].steps.at(-1).class, steps.at(-1).class, path);
    }
  }
});
