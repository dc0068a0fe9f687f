// `heapflame record` leaves the program as it was, and gives the cause when it cannot record.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { binary, folded, json, weigh } from '../support/heapflame.mjs';
import { IDLE, LEAK, filesIn, holding, knows, nodes, project, record, recorded, start, until, weightIn } from '../support/record.mjs';

const MB = 1e6;

for (const node of nodes)
  describe(`with ${node}`, { concurrency: 2 }, () => {
    const recordingOf = (...flags) => ['-o', 'm.folded', '--', node, ...flags, 'app.js'];

    test('a script that has ended keeps its file and lines', async (t) => {
      const source = '\nfunction makeUsers() { return Array.from({ length: 1e5 }, Object); }\nglobalThis.users = makeUsers();';
      const { folder } = await recorded(t, { 'app.js': source }, recordingOf());
      const { file, line } = json(['summary', join(folder, 'm.heapprofile')]).functions.find(({ name }) => name === 'makeUsers');
      assert.deepEqual([file.split('/').pop(), line], ['app.js', 2]);
    });

    test('NODE_OPTIONS from --env-file hold', async (t) => {
      const files = { 'app.js': `console.log(process.title); ${holding('build')}`, 'app.env': 'NODE_OPTIONS=--title=shop' };
      const { folder, stdout } = await recorded(t, files, recordingOf('--env-file=app.env'), { env: { NODE_OPTIONS: undefined } });
      assert.equal(stdout, 'shop\n');
      assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
    });

    test('a daemon can start Node after the recording has ended', async (t) => {
      const daemon = `until [ -e go ]; do sleep 0.05; done; "$0" -p 6*7 >said 2>&1; mv said ended`;
      const source = `require('child_process').spawn('sh', ['-c', ${JSON.stringify(daemon)}, process.execPath], { stdio: 'ignore' }).unref();`;
      const { folder } = await recorded(t, { 'app.js': source }, recordingOf(), { env: { TMPDIR: project() } });
      writeFileSync(join(folder, 'go'), '');
      await until(() => existsSync(join(folder, 'ended')));
      assert.equal(readFileSync(join(folder, 'ended'), 'utf8'), '42\n');
    });

    test("the program's own profiles are kept, and --heap-prof is said to conflict", async (t) => {
      const args = ['--near-heap-limit', '--interval', 1024, ...recordingOf('--cpu-prof', '--heap-prof')];
      const { folder, stderr } = await recorded(t, { 'app.js': holding('build') }, args);
      assert.equal(filesIn(folder, /^(CPU.*cpuprofile|Heap.*heapprofile)$/).length, 2);
      assert.match(stderr, /--heap-prof conflicts with --interval/);
    });

    test('a timeline keeps its stacks through collections', async (t) => {
      const source = `${holding('build', 3e4)} for (let i = 0; i < 3; i++) gc();`;
      const { folder } = await recorded(t, { 'app.js': source }, ['--timeline', ...recordingOf('--expose-gc')]);
      const held = weigh(folded([join(folder, 'm.heaptimeline'), '--view', 'owners']), 'buildResult');
      assert.ok(weightIn(folder, 'm.folded', 'build') > 0.8 * held);
    });

    test("a timeline goes on after the program's own inspector session, and says what was lost", async (t) => {
      const source = `const own = new (require('inspector').Session)(); own.connect(); own.disconnect(); ${holding('build', 2e4)}`;
      const { folder, stderr } = await recorded(t, { 'app.js': source }, ['--timeline', ...recordingOf()]);
      assert.match(stderr, /closed an inspector session of its own/);
      assert.ok(weightIn(folder, 'm.folded', 'build') > MB / 2);
    });

    test('a program under the permission model is not harmed', async (t) => {
      const flag = knows(node, '--experimental-permission') ? '--experimental-permission' : '--permission';
      const { stdout, stderr } = await recorded(t, {}, ['--', node, flag, '-p', '6*7'], { status: 2 });
      assert.equal(stdout, '42\n');
      assert.match(stderr, /--permission/);
    });

    if (knows(node, '--test-isolation'))
      test('tests that run in the runner itself are recorded', async (t) => {
        const args = recordingOf('--test', '--test-isolation', 'none');
        const { folder } = await recorded(t, { 'app.js': holding('build') }, args, { env: { NODE_TEST_CONTEXT: undefined } });
        assert.ok(weightIn(folder, 'm.folded', 'build') > 5 * MB);
      });
  });

describe('whatever the Node', { concurrency: 2 }, () => {
  const app = ['--', process.execPath, 'app.js'];

  test('a recording that cannot be written gets the cause', async (t) => {
    const args = ['-c', 'trap "" XFSZ; ulimit -f 100; exec "$@"', 'sh', binary, 'record', '--interval', 64, ...app];
    const { status, stderr } = await start(t, 'sh', args, { cwd: project({ 'app.js': holding('build') }) }).ended;
    assert.equal(status, 2);
    assert.match(stderr, /cannot write.*File too large/);
  });

  test('a folder whose name is not UTF-8 will do', async (t) => {
    const folder = project();
    const odd = Buffer.concat([Buffer.from(join(folder, 'caf')), Buffer.of(0xe9)]);
    mkdirSync(odd);
    symlinkSync(odd, join(folder, 'link'));
    const { status, stderr } = await record(t, join(folder, 'link'), ['-o', 'm.folded', '--', process.execPath, '-e', holding('build')]).ended;
    assert.equal(status, 0, stderr);
    assert.deepEqual(readdirSync(odd).sort(), ['m.folded', 'm.heapprofile']);
  });

  test('two recordings at once in one folder give two pages', async (t) => {
    const folder = project({ 'app.js': holding('build', 1e4) });
    await Promise.all([1, 2].map(() => start(t, binary, ['record', ...app], { cwd: folder }).ended));
    assert.deepEqual(filesIn(folder, /html/), ['memory-2.html', 'memory.html']);
  });

  test('each process gets a verdict, and the options of `leaks` reach it', async (t) => {
    const files = {
      'app.js': `${holding('big', 2e4)} require('child_process').fork('child.js'); ${IDLE}`,
      'child.js': `${LEAK} globalThis.pages = []; setInterval(() => pages.push(new Array(300).fill(0)), 10);`,
    };
    const args = ['--snapshots', 4, '--every', '1s', '--ignore', 'pages', '--noise-floor', '60kB', '--format', 'json', ...app];
    const { stdout } = await recorded(t, files, args, { status: 1 });
    const { leaks, series, noise_floor_bytes: floor } = JSON.parse(stdout);
    assert.deepEqual([leaks.map(({ holder }) => holder), series.length, floor], [['sessions'], 2, 60000]);
  });

  test('a series with missed snapshots has no verdict', async (t) => {
    const running = record(t, project({ 'app.js': "require('fs').readFileSync(0);" }), ['--snapshots', 3, '--every', '500ms', '--timeout', '1s', ...app]);
    const { status, stdout, stderr } = await running.ended;
    assert.equal(status, 2);
    assert.doesNotMatch(stdout, /No leak/);
    assert.match(stderr, /missed a snapshot: it was blocked in native code/);
  });

  test('the log of memory has each snapshot between its samples', async (t) => {
    const { folder } = await recorded(t, { 'app.js': IDLE }, ['--snapshots', 2, '--every', '600ms', ...app], { status: [0, 1] });
    const [version, header, ...rows] = readFileSync(join(folder, 'memory.memory.csv'), 'utf8').trim().split('\n');
    assert.equal(version, 'heapflame-memory,1');
    assert.equal(header, 'time_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes');
    const events = rows.filter((row) => !row.includes('sample'));
    assert.ok(events.length < rows.length);
    assert.match(events.join(' '), /^(\d+,snapshot-start(,\d{4,}){4} \d+,snapshot-end(,\d{4,}){4} ?){2}$/);
  });

  test("the log of memory has the last snapshot's end, however late the program gives it", async (t) => {
    const slow = `const { memoryUsage } = process;
      process.memoryUsage = () => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200), memoryUsage());
      ${IDLE}`;
    const { folder } = await recorded(t, { 'app.js': slow }, ['--snapshots', 2, '--every', '600ms', ...app], { status: [0, 1] });
    assert.equal(readFileSync(join(folder, 'memory.memory.csv'), 'utf8').match(/snapshot-end/g).length, 2);
  });

});
