// The core files of programs that ran out of heap, as inputs.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, folded, json, root, run, scratch, weigh } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { reasons } from '../support/skips.mjs';

const home = scratch();
const withCache = (folder) => ({ env: { ...process.env, XDG_CACHE_HOME: folder } });
const cached = withCache(join(root, 'build/cache'));
const skip =
  (/[|/]/.test(readFileSync('/proc/sys/kernel/core_pattern', 'utf8')) ||
    spawnSync('sh', ['-c', 'ulimit -c unlimited']).status !== 0) &&
  reasons.noCoreFiles;

function crash(t, node, way) {
  const cwd = mkdtempSync(join(home, 'crash-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  const command = [node, '--max-old-space-size=40', corpus('live/exhaustion.js'), way];
  assert.equal(spawnSync('sh', ['-c', 'ulimit -c unlimited; exec "$@"', 'sh', ...command], { cwd }).signal, 'SIGABRT');
  return join(cwd, readdirSync(cwd)[0]);
}

const holders = {
  variable: ['byId'],
  local: ['(call stack)', 'importOrders', 'Array'],
  handles: ['(call stack)'],
  microtasks: ['(microtasks)'],
};

for (const [version, node] of Object.entries(nodes)) {
  for (const [way, holder] of Object.entries(holders)) {
    test(`a core of Node ${version} shows the holder in ${way}`, { skip }, (t) => {
      const stacks = folded([crash(t, node, way), '--binary', node], cached);
      const [held, total] = [weigh(stacks, ...holder), weigh(stacks)];
      assert.ok(held > 20e6, `${held} of ${total} bytes`);
    });
  }
}

test('a core is an input like any other', { skip }, async (t) => {
  const node = nodes[20];
  const core = crash(t, node, 'variable');
  const { classes } = json(['summary', core, '--binary', node], cached);

  await t.test('export converts it to a private snapshot with the same classes', () => {
    run(['export', core, '--binary', node, '-o', `${core}.heapsnapshot`], cached);
    assert.deepEqual(json(['summary', `${core}.heapsnapshot`]).classes, classes);
    assert.equal(statSync(`${core}.heapsnapshot`).mode & 0o777, 0o600);
  });

  await t.test('redact hides its strings', () => {
    run(['redact', core, '--binary', node, '-o', `${core}.redacted`], cached);
    assert.match(readFileSync(`${core}.heapsnapshot`, 'latin1'), /"order 123"/);
    assert.doesNotMatch(readFileSync(`${core}.redacted`, 'latin1'), /order 123/);
  });

  await t.test('it may be compressed, and needs no binary once that is known', () => {
    execFileSync('zstd', ['-1', '-q', core]);
    assert.deepEqual(json(['summary', `${core}.zst`], cached).classes, classes);
  });

  await t.test('the binary that it names is never run', () => {
    const cache = join(home, 'empty');
    const { stderr } = run(['summary', core], { ...withCache(cache), status: 2 });
    assert.ok(stderr.includes(node) && stderr.includes('--binary'), stderr);
    assert.ok(!existsSync(cache) || !readdirSync(cache, { recursive: true }).some((name) => statSync(join(cache, name)).isFile()));
  });

  await t.test('another build is refused', () => {
    const { stderr } = run(['summary', core, '--binary', nodes[22]], { ...cached, status: 2 });
    assert.match(stderr, /is not the build of Node that wrote this core/);
  });

  await t.test('no output replaces it', () => {
    const { stderr } = run(['flame', `${core}.heapsnapshot`, '-o', core], { status: 2 });
    assert.match(stderr, /is a core file, and would be overwritten/);
  });

  await t.test('one that is cut off says how to get a whole one', () => {
    truncateSync(core, 10e6);
    assert.match(run(['summary', core], { ...cached, status: 2 }).stderr, /cut off after 10.0 MB[^]*ulimit -c unlimited/);
  });
});
