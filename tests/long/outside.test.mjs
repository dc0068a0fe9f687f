// `diagnose` on programs whose memory grows outside the heap.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { run } from '../support/heapflame.mjs';
import { REQUIRE_ADDON } from '../support/leaky-addon.mjs';
import { nodes } from '../support/nodes.mjs';
import { READY, diagnose, project, start } from '../support/record.mjs';

// By the clock, so that a busy machine does not slow the leak: 0.5 MB a second.
const LEAK = `${REQUIRE_ADDON}
function draw() {
  addon.churn();
  addon.keep();
}
let drawn = 0;
setInterval(() => { for (; drawn < performance.now() / 40; drawn++) draw(JSON.stringify(new Array(999).fill(drawn))); }, 20);
`;

async function findingOf(t, folder, args) {
  const done = await diagnose(t, folder, ['--format', 'json', ...args]).ended;
  assert.equal(done.status, 1, done.stderr + done.stdout);
  const { leaks, outside_heap: kinds } = JSON.parse(done.stdout);
  return { ...leaks[0], kind: kinds[0].kind };
}

describe('memory outside the heap', { concurrency: 2 }, () => {
  test('a slow leak in an addon gets its line, its package, its native frames and a flamegraph', async (t) => {
    const folder = project({ 'my app.mjs': `const require = process.getBuiltinModule('module').createRequire(import.meta.url); ${LEAK}` });
    const found = await findingOf(t, folder, ['--', nodes[24], 'my app.mjs']);
    assert.deepEqual([found.cause, found.kind, found.app_code.line, found.app_code.function], ['native', 'leak', 4, 'draw']);
    assert.equal(found.app_code.file, 'my app.mjs');
    assert.deepEqual([found.package.name, found.package.version, found.native_stack[0]], ['leaky', '1.2.3', 'keep_block']);
    const kept = join(folder, 'heapflame-diagnosis');
    assert.match(readFileSync(join(kept, 'report.html'), 'utf8'), /Outside the heap/);

    writeFileSync(join(kept, 'heap.outside.json'), '{"heapflame_outside":1,"collected":[{"time_ms":-1}]}');
    const { stderr } = run(['leaks', kept, '--ignore', 'outside the heap'], { status: 2 });
    assert.match(stderr, /heap.outside.json is left out: .*"time_ms" cannot be -1[^]*there is no verdict/);
  });

  test('a slow leak in a running process is found without --trace', async (t) => {
    const folder = project({ 'app.js': `${LEAK} ${READY}` });
    const program = start(t, nodes[22], ['--inspect-port=0', 'app.js'], { cwd: folder });
    await program.prints(/ready/);
    const found = await findingOf(t, folder, ['--pid', program.child.pid]);
    assert.deepEqual([found.cause, found.kind, found.app_code], ['native', 'leak', null]);
  });

  test('a running process is left as it was', async (t) => {
    const ANSWERS = `process.stdin.on('data', () => console.log('left:', Symbol.for('heapflame-outside') in process, process.listenerCount('exit') - before));`;
    const folder = project({ 'app.js': `${LEAK} const before = process.listenerCount('exit'); ${ANSWERS} ${READY}` });
    const program = start(t, nodes[26], ['--inspect-port=0', 'app.js'], { cwd: folder });
    await program.prints(/ready/);
    const found = await findingOf(t, folder, ['--pid', program.child.pid, '--trace']);
    assert.deepEqual([found.kind, found.app_code.line], ['leak', 4]);
    program.child.stdin.write('\n');
    assert.equal((await program.prints(/left: (.*)/))[1], 'false 0');
  });
});
