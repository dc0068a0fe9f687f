// The installed npm package, on each version of Node and with each engine.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { corpus } from '../support/heapflame.mjs';
import { nodes, withNode } from '../support/nodes.mjs';
import { FAILING_ASSERTION, assertDraws, call, installTarball, newFolder, onEngine } from '../support/packages.mjs';

const { heapflame, project } = installTarball();
const summary = ['summary', corpus('demo/3.heapsnapshot.gz')];
const expected = call(heapflame, summary, { env: onEngine('native') });
const PROGRAM = 'globalThis.kept = (function signIn() { return Array.from({ length: 50000 }, (_, id) => ({ id })); })()';
writeFileSync(join(project, 'check.js'), FAILING_ASSERTION);

for (const [version, node] of Object.entries(nodes))
  for (const engine of ['native', 'wasm'])
    test(`on Node ${version}, the ${engine} engine reads a snapshot, records a program and serves the API`, () => {
      const env = withNode(node, onEngine(engine));
      assert.equal(call(heapflame, summary, { env }), expected);

      const cwd = newFolder();
      call(heapflame, ['record', '-o', 'run.svg', '--', 'node', '-e', PROGRAM], { cwd, env });
      assertDraws(readFileSync(join(cwd, 'run.svg'), 'utf8'), 'signIn');

      assert.match(call(node, ['check.js'], { cwd: project, env }), /carts \(Map\)[^]*check\.js:3/);
    });

// For a large file the WebAssembly engine sets flags of V8, and a wrong set of them crashes Node.
const large = join(newFolder(), 'large.heapsnapshot');
writeFileSync(large, Buffer.concat([gunzipSync(readFileSync(summary[1])), Buffer.alloc(300e6, ' ')]));
const table = (file, env) => call(heapflame, ['summary', file, '--format', 'csv'], { env });

for (const [version, node] of Object.entries(nodes))
  test(`on Node ${version}, the wasm engine reads a large snapshot`, () => {
    assert.equal(table(large, withNode(node, onEngine('wasm'))), table(summary[1], onEngine('native')));
  });
