// Reads a busy program directly, at whatever moments the reads happen to come, on each Node.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, corpus, json, root, run, scratch } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';

const tool = join(dirname(binary), 'tests/count_often');
const env = { PATH: process.env.PATH, XDG_CACHE_HOME: join(root, 'build/cache') };

// Each line is a thread's id, its Items, and whether it listens for SIGUSR1.
const ONE_READ = ['0 20000 1', '1 3000 0'];

async function readOften(t, { node, program, counter, reads }, options) {
  const app = spawn(node, [program], { stdio: ['pipe', 'pipe', 'inherit'], ...options });
  t.after(() => app.kill('SIGKILL'));
  await once(app.stdout, 'data');
  const done = spawnSync(counter, [app.pid, reads, 'Item'], { encoding: 'utf8', ...options });
  assert.equal(done.status, 0, done.stderr);
  app.stdin.end('end');
  assert.deepEqual(await once(app, 'exit'), [0, null]);
  const lines = done.stdout.trim().split('\n');
  const refusals = lines.filter((line) => line.startsWith('refused'));
  assert.deepEqual(lines.filter((line) => !refusals.includes(line)), Array(reads).fill(ONE_READ).flat());
  return refusals;
}

for (const [version, node] of Object.entries(nodes)) {
  test(`every read of a busy program on Node ${version} has the exact counts of both its threads`, async (t) => {
    const reads = 75;
    const refusals = await readOften(t, { node, program: corpus('live/busy.js'), counter: tool, reads }, { env });
    assert.ok(refusals.length < 0.2 * reads, refusals.join('\n'));
  });
}

test('an ordinary user can read a program of their own', async (t) => {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const [node, program, counter] = [nodes[24], corpus('live/busy.js'), tool].map((path, index) => {
    const copy = join(folder, ['node', 'busy.js', 'count'][index]);
    copyFileSync(path, copy);
    return copy;
  });
  const user = process.getuid() ? {} : { uid: 65534, gid: 65534 };
  const options = { ...user, cwd: folder, env: { XDG_CACHE_HOME: folder } };
  await readOften(t, { node, program, counter, reads: 5 }, options);
});

test('reads of an idle program are a series, though nothing in them differs', async (t) => {
  const folder = scratch();
  const app = spawn(nodes[24], ['-e', 'console.log("ready"), Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)']);
  t.after(() => app.kill('SIGKILL'));
  await once(app.stdout, 'data');
  run(['record', '--pid', app.pid, '--capture', 'direct', '--snapshots', 3, '--every', '0.2s', '-o', join(folder, 'reads.html')], { env });
  const { series } = json(['leaks', folder]);
  assert.deepEqual(series.map(({ files }) => files.length), [3]);
});

test("a program goes by its script, and not by an option's value or by code on its command line", async (t) => {
  const cwd = scratch();
  const code = 'console.log("ready"), setInterval(() => "hunter2", 1000)';
  writeFileSync(join(cwd, 'app.js'), code);
  for (const [args, name] of [
    [['-r', 'fs', '--import=node:os', 'app.js'], 'app.js'],
    [['--eval', code], 'node'],
    [[`--eval=${code}`, 'hunter2'], 'node'],
  ]) {
    const app = spawn(nodes[24], args, { cwd });
    t.after(() => app.kill('SIGKILL'));
    await once(app.stdout, 'data');
    const { stderr } = run(['record', '--pid', app.pid, '--capture', 'direct', '--snapshots', 1, '-o', join(scratch(), 'read.html')], { env });
    assert.equal(/taking snapshots in (.*); Ctrl-C/.exec(stderr)?.[1], name);
  }
});
