// However the program ends, its recording survives, and it ends as it would have without heapflame.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { binary } from '../support/heapflame.mjs';
import { IDLE, READY, holding, nodes, project, record, start, until, weightIn } from '../support/record.mjs';

const BUSY = 'for (;;);';
const GRACEFUL = `process.once('SIGTERM', () => setTimeout(() => { console.log('closed'); process.exit(4); }, 300));`;
// As in the signal-exit package: it acts only if nobody else listens.
const POLITE = `
  process.on('SIGTERM', function only(signal) {
    if (process.listenerCount(signal) !== 1) return;
    process.off(signal, only);
    console.log('closed');
    process.kill(process.pid, signal);
    console.log('still alive');
  });`;

/** The main thread is in a system call whose first argument is descriptor 0. */
const readsItsInput = (pid) => /^\d+ 0x0 /.test(readFileSync(`/proc/${pid}/syscall`, 'utf8'));

/** Linux merges a signal with an equal one that the process has not taken yet. */
const hasTakenSignals = (pid) => /^ShdPnd:\s+0+$/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

/** What a function and those that it calls have allocated, in a node of a .heapprofile. */
function bytesBy(name, { callFrame, selfSize, children }, isInside = callFrame.functionName === name) {
  return children.reduce((sum, child) => sum + bytesBy(name, child, isInside || undefined), isInside ? selfSize : 0);
}

const toHeapflame = (signal) => (running) => running.child.kill(signal);
const toGroup = (signal) => (running) => running.signalGroup(signal);
const toProgram = (signal) => (_, pid) => process.kill(pid, signal);

const endings = {
  'returns': { source: READY, status: 0 },
  'exits': { source: `${READY} process.exit(3);`, status: 3 },
  'throws': { source: `${READY} throw new Error('boom');`, status: 1, stderr: /boom/ },
  'rejects': { source: `${READY} Promise.reject(new Error('boom'));`, status: 1, stderr: /boom/ },
  'signals itself': { source: `${READY} process.kill(process.pid, 2); console.log('still alive');`, status: 130 },
  'is idle at SIGINT': { source: READY + IDLE, send: toGroup('SIGINT'), status: 130 },
  'is busy at SIGINT': { source: READY + BUSY, send: toGroup('SIGINT'), status: 130 },
  'is busy when heapflame gets SIGTERM': { source: READY + BUSY, send: toHeapflame('SIGTERM'), status: 143 },
  'is busy when it alone gets SIGHUP': { source: READY + BUSY, send: toProgram('SIGHUP'), status: 129 },
  'shuts down by its own handler': { source: GRACEFUL + READY + IDLE, send: toHeapflame('SIGTERM'), status: 4, stdout: 'closed\n' },
  'shuts down when its whole group is signalled': { source: GRACEFUL + READY + IDLE, send: toGroup('SIGTERM'), status: 4, stdout: 'closed\n' },
  'cleans up and signals itself again': { source: POLITE + READY + IDLE, send: toHeapflame('SIGTERM'), status: 143, stdout: 'closed\n' },
  'is busy after removing its handlers': {
    source: `${GRACEFUL} process.removeAllListeners('SIGTERM'); ${READY + BUSY}`, send: toHeapflame('SIGTERM'), status: 143 },
};

for (const node of nodes)
  describe(`with ${node}`, { concurrency: 2 }, () => {
    const args = ['-o', 'm.folded', '--', node, 'app.js'];

    for (const [name, { source, send, status, stdout = '', stderr }] of Object.entries(endings))
      test(`a program that ${name}`, async (t) => {
        const folder = project({ 'app.js': holding('build') + source });
        const running = record(t, folder, args);
        const [line, pid] = await running.prints(/ready (\d+)\n/);
        send?.(running, Number(pid));
        const done = await running.ended;
        assert.equal(done.status, status, done.stderr);
        assert.equal(done.stdout, line + stdout);
        assert.match(done.stderr, stderr ?? /^(heapflame: (?!warning).*\n)+$/);
        assert.ok(weightIn(folder, 'm.folded', 'build') > 5e6);
      });

    test('a program that is blocked in native code still ends', async (t) => {
      const running = record(t, project({ 'app.js': `${READY} require('fs').readFileSync(0);` }), args);
      const [, pid] = await running.prints(/ready (\d+)\n/);
      await until(() => readsItsInput(pid));
      running.child.kill('SIGTERM');
      assert.equal((await running.ended).status, 143);
    });

    test('a busy program whose handler never runs is killed by the third signal, with a recording', async (t) => {
      const folder = project({ 'app.js': holding('build') + GRACEFUL + READY + BUSY });
      const running = record(t, folder, args);
      await running.prints(/ready/);
      const checkpoints = () => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.checkpoint'));
      running.child.kill('SIGTERM');
      await until(() => hasTakenSignals(running.child.pid));
      await until(() => checkpoints().some((name) => bytesBy('build', JSON.parse(readFileSync(join(folder, name), 'utf8')).head) > 5e6));
      running.child.kill('SIGTERM');
      await running.prints(/one more Ctrl-C/);
      running.child.kill('SIGTERM');
      assert.equal((await running.ended).status, 143);
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5e6);
    });
  });

test("Ctrl-C on a terminal reaches the program's handler once", { skip: process.platform !== 'linux' }, async (t) => {
  const source = `let n = 0; process.on('SIGINT', () => { n++; setTimeout(() => process.exit(10 + n), 500); });`;
  const folder = project({ 'app.js': holding('build') + source + READY + IDLE });
  const command = 'exec "$HEAPFLAME" record -o m.folded -- "$NODE" app.js';
  const env = { ...process.env, SHELL: '/bin/sh', HEAPFLAME: binary, NODE: process.execPath };
  const terminal = start(t, 'script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: folder, env });
  await terminal.prints(/ready/);
  terminal.child.stdin.write('\x03');
  assert.equal((await terminal.ended).status, 11);
  assert.ok(weightIn(folder, 'm.folded', 'build') > 5e6);
});
