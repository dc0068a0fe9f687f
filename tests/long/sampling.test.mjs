// Verdicts from allocation samples: `diagnose --capture sampling`, `watch`, and `leaks` on what they keep.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { binary } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { LEAK, READY, diagnose, holding, project, record, start, until } from '../support/record.mjs';

const node = nodes[24];
// A leak that is quick to collect, so that its polls come often.
const FEW_LARGE_OBJECTS = 'const kept = []; setInterval(function keep() { kept.push(new Array(5000).fill(0.5)); }, 20);';
const watch = (t, cwd, args) => start(t, binary, ['watch', ...args], { cwd });
const ask = (cwd, ...args) => spawnSync(binary, args, { cwd, encoding: 'utf8' });
const pollsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.heapprofile'));

async function serve(t, folder, port = 0) {
  const program = start(t, node, [`--inspect=127.0.0.1:${port}`, 'app.js'], { cwd: folder });
  await program.prints(/ready/);
  return { program, port: (await program.prints(/ws:\/\/[\d.]+:(\d+)/))[1] };
}

describe('samples', { concurrency: 2 }, () => {
  test("name a worker's leak, and the kept polls give the same answer", async (t) => {
    const folder = project({ 'app.js': `new (require('worker_threads').Worker)('./worker.js');`, 'worker.js': LEAK });
    const args = ['--capture', 'sampling', '--duration', '40s', '-o', 'answer.json', '--', node, 'app.js'];
    const { status, stderr } = await diagnose(t, folder, args).ended;
    assert.equal(status, 1, stderr);
    const answer = JSON.parse(readFileSync(join(folder, 'answer.json'), 'utf8'));
    assert.deepEqual([answer.verdict, answer.capture, answer.leaks.length], ['leak', 'sampling', 1]);
    assert.equal(answer.leaks[0].app_code.file, 'worker.js');

    const later = JSON.parse(ask(folder, 'leaks', 'heapflame-diagnosis', '--format', 'json').stdout);
    assert.deepEqual(later.leaks, answer.leaks);
    const two = ask(folder, 'leaks', ...answer.series[0].files.slice(1));
    assert.equal(two.status, 2);
    assert.match(two.stderr, /it takes three polls/);
  });

  test('of separate attachments give no "No leak"', async (t) => {
    const folder = project({ 'app.js': LEAK + READY });
    const { port } = await serve(t, folder);
    const names = ['1.heapprofile', '2.heapprofile', '3.heapprofile'];
    for (const name of names) await record(t, folder, ['--inspect', port, '--duration', '1s', '--interval', '4kB', '-o', name]).ended;
    const { status, stderr } = ask(folder, 'leaks', '--noise-floor', '1GB', ...names);
    assert.equal(status, 2);
    assert.match(stderr, /each of these profiles started from nothing/);
  });

  test('are taken by watch across a restart, and a kill leaves its folder readable', async (t) => {
    const folder = project({ 'app.js': FEW_LARGE_OBJECTS + READY });
    const kept = join(folder, 'heapflame-watch');
    const first = await serve(t, folder);
    const watching = watch(t, folder, ['--inspect', first.port]);
    await until(() => existsSync(join(kept, 'report.html')) && existsSync(join(kept, 'heap.pb.gz')));
    first.program.child.kill('SIGKILL');
    await watching.prints(/is lost, and will be tried again/);
    const second = await serve(t, folder, first.port);
    await until(() => pollsIn(kept).filter((name) => name.startsWith('thread2.')).length >= 3);
    watching.child.kill('SIGKILL');
    await watching.ended;

    assert.equal(second.program.child.exitCode, null);
    assert.match(ask(folder, 'leaks', kept).stdout, /^(Leak|Suspect): /);
    assert.match(ask(folder, 'summary', join(kept, 'heap.pb.gz')).stdout, /app\.js/);
  });

  test('follow a process that its parent restarts, and not one that ran beside it', async (t) => {
    const folder = project({ 'app.js': LEAK + READY });
    const launch = async () => {
      const program = start(t, node, ['--inspect-port=0', 'app.js'], { cwd: folder });
      await program.prints(/ready/);
      return program;
    };
    const [first, sibling] = [await launch(), await launch()];
    const watching = watch(t, folder, ['--pid', first.child.pid]);
    await watching.prints(/looking for a leak/);
    watching.child.kill('SIGSTOP'); // so that the restart is in time, however slow the machine
    first.child.kill('SIGKILL');
    const second = await launch();
    watching.child.kill('SIGCONT');
    assert.equal(Number((await watching.prints(/restarted as process (\d+)/))[1]), second.child.pid);
    await second.prints(/Debugger attached/);
    assert.doesNotMatch(sibling.output.stderr, /Debugger/);
  });

  test("are not taken from a program's own heap profiler", async (t) => {
    const folder = project({ 'app.js': `${holding('load')} process.stdin.resume(); ${READY}` });
    const program = start(t, node, ['--heap-prof', '--heap-prof-name=own.heapprofile', '--inspect-port=0', 'app.js'], { cwd: folder });
    await program.prints(/ready/);
    for (const command of [['watch'], ['diagnose', '--capture', 'sampling']]) {
      const { status, stderr } = await start(t, binary, [...command, '--pid', program.child.pid], { cwd: folder }).ended;
      assert.equal(status, 2);
      assert.match(stderr, /something else samples its heap/);
    }
    const { status, stderr } = await record(t, folder, ['--pid', program.child.pid, '--duration', 0, '-o', 'ours.heapprofile']).ended;
    assert.equal(status, 0, stderr);
    assert.match(stderr, /already samples its own heap/);
    program.child.stdin.end();
    await program.ended;
    assert.match(ask(folder, 'summary', 'own.heapprofile').stdout, /load/);
  });

  test('are too few for "No leak" after a short watch, which leaves no folder', async (t) => {
    const folder = project({ 'app.js': 'setInterval(() => {}, 1000);' });
    const { status, stderr } = await watch(t, folder, ['--duration', '2s', '--', node, 'app.js']).ended;
    assert.equal(status, 2);
    assert.match(stderr, /there is no verdict/);
    assert.deepEqual(readdirSync(folder), ['app.js']);
  });
});
