// Every process of a program is seen or the verdict is withheld, and each is left as it was.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root } from '../support/heapflame.mjs';
import { nodes, withNode } from '../support/nodes.mjs';
import { IDLE, READY, diagnose, filesIn, holding, project, record, recorded, start, weightIn } from '../support/record.mjs';

const node = nodes[24];
const deno = join(root, `node_modules/@deno/linux-${process.arch}-glibc/deno`);
const BUSY = 'setInterval(() => JSON.stringify(new Array(2e4).fill({ a: 1 })), 10);';
const isRoot = process.getuid() === 0;
const isRunning = (pid) => existsSync(`/proc/${pid}`) && !/zombie/.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

async function withoutVerdict(t, files, args) {
  const folder = project(files);
  const { status, stdout, stderr } = await diagnose(t, folder, args).ended;
  assert.deepEqual([status, stdout], [2, ''], stderr);
  return { folder, stderr };
}

async function running(t, files, ...flags) {
  const folder = project(files);
  const program = start(t, node, [...flags, 'app.js'], { cwd: folder });
  await program.prints(/ready/);
  return { folder, program, pid: program.child.pid };
}

describe('the family is recorded', { concurrency: 2 }, () => {
  const child = { 'child.js': holding('inChild') };
  const starts = {
    'spawn with its own NODE_OPTIONS': `require('child_process').spawn(process.execPath, ['child.js'], { env: { NODE_OPTIONS: '--no-warnings' } });`,
    'execFileSync with no environment': `require('child_process').execFileSync(process.execPath, ['child.js'], { env: {} });`,
    'a worker with its own env': `new (require('worker_threads').Worker)('./child.js', { env: { ROLE: 'x' } });`,
    'a worker with its own flags': `new (require('worker_threads').Worker)('./child.js', { execArgv: [] });`,
  };
  for (const version of [20, 26])
    for (const [name, source] of Object.entries(starts))
      test(`through ${name}, on Node ${version}`, async (t) => {
        const { folder } = await recorded(t, { ...child, 'app.js': source }, ['-o', 'm.folded', '--', nodes[version], 'app.js']);
        assert.ok(weightIn(folder, 'm.folded', 'inChild') > 5e6);
      });

  test("through npm's node-options", async (t) => {
    const files = { ...child, 'package.json': '{"scripts":{"start":"node child.js"}}', '.npmrc': 'node-options=--no-warnings\nupdate-notifier=false' };
    const { folder } = await recorded(t, files, ['-o', 'm.folded', '--', 'npm', 'start'], { env: withNode(node) });
    assert.ok(weightIn(folder, 'm.folded', 'inChild') > 5e6);
  });

  test('through a shell that replaces NODE_OPTIONS, by the process tree', async (t) => {
    const command = ['sh', '-c', `NODE_OPTIONS= '${node}' child.js; true`];
    const { folder } = await recorded(t, { 'child.js': holding('inChild') + IDLE }, ['-o', 'm.folded', '--snapshots', 1, '--every', 0, '--', ...command]);
    assert.equal(filesIn(folder, /heapsnapshot/).length, 1);
  });

  test('in two pid namespaces, where both are process 1', { skip: !isRoot && 'it needs root' }, async (t) => {
    const each = `unshare --pid --fork '${node}' child.js`;
    const { folder } = await recorded(t, child, ['-o', 'm.folded', '--', 'sh', '-c', `${each} & ${each}; wait`]);
    assert.equal(filesIn(folder, /heapprofile/).length, 2);
  });

  test("as a cluster's workers through --pid, and all the inspectors are closed again", async (t) => {
    const source = `
      const cluster = require('cluster');
      const url = () => require('inspector').url() ?? 'closed';
      if (cluster.isWorker) process.on('message', () => process.send(url())).send('up');
      else (async () => {
        const free = require('net').createServer().listen(0, '127.0.0.1');
        await require('events').once(free, 'listening');
        cluster.setupPrimary({ inspectPort: free.address().port }); // the same for both, as by default
        free.close();
        const workers = [cluster.fork(), cluster.fork()];
        const replies = () => Promise.all(workers.map((worker) => require('events').once(worker, 'message')));
        await replies();
        process.stdin.on('data', async () => (workers.forEach((worker) => worker.send('')), console.log('inspectors:', url(), ...(await replies()).map(([reply]) => reply))));
        ${READY}
      })();`;
    const { folder, program, pid } = await running(t, { 'app.js': source }, '--inspect-port=0');
    const { status, stderr } = await record(t, folder, ['--pid', pid, '--duration', 0, '-o', 'm.heapprofile']).ended;
    assert.equal(status, 0, stderr);
    assert.equal(filesIn(folder, /heapprofile/).length, 3);
    program.child.stdin.write('\n');
    assert.equal((await program.prints(/inspectors: (.*)\n/))[1], 'closed closed closed');
  });

  test("as Deno's workers", async (t) => {
    const files = { 'app.js': `new Worker(import.meta.resolve('./child.js'), { type: 'module' }); ${IDLE}`, 'child.js': `${holding('inChild')} console.log('ready'); ${IDLE}` };
    const folder = project(files);
    const program = start(t, deno, ['run', '--allow-read', '--inspect=127.0.0.1:0', 'app.js'], { cwd: folder });
    const [, address] = await program.prints(/ws:\/\/([\d.:]+)[^]*ready|ready[^]*ws:\/\/([\d.:]+)/).then((match) => match.filter(Boolean));
    const { status, stderr } = await record(t, folder, ['--inspect', address, '--snapshots', 1, '-o', 'm.folded']).ended;
    assert.equal(status, 0, stderr);
    assert.equal(filesIn(folder, /heapsnapshot/).length, 2);
  });
});

describe('there is no "No leak"', { concurrency: 3 }, () => {
  test('when a child runs out of memory', async (t) => {
    const files = {
      'app.js': `require('child_process').spawn('sh', ['-c', 'ulimit -c 0; exec "$0" --max-old-space-size=64 child.js', process.execPath]); ${BUSY}`,
      'child.js': 'const jobs = []; setInterval(() => jobs.push(new Array(12000).fill(1.5)), 10);',
    };
    const { status, stdout, stderr } = await diagnose(t, project(files), ['--', node, 'app.js']).ended;
    assert.notEqual(status, 0);
    assert.match(stdout + stderr, /child\.js, process \d+, (ran|aborted, as Node does when it runs) out of memory/);
  });

  test('when a worker runs out of memory', async (t) => {
    const worker = `new (require('worker_threads').Worker)('for (const all = []; ; ) all.push({})', { eval: true, resourceLimits: { maxOldGenerationSizeMb: 16 } })`;
    const { stderr } = await withoutVerdict(t, { 'app.js': `${worker}.on('error', () => {}); ${BUSY}` }, ['--', node, 'app.js']);
    assert.match(stderr, /no verdict: worker 2 of app\.js, process \d+, ran out of memory/);
  });

  test('when a child runs JavaScript that cannot be seen', async (t) => {
    const files = { 'app.js': `require('child_process').spawn(${JSON.stringify(deno)}, ['eval', '${IDLE}']); ${BUSY}` };
    assert.match((await withoutVerdict(t, files, ['--duration', '8s', '--', node, 'app.js'])).stderr, /deno, process \d+, could not be seen: it is not Node/);
  });

  test('when the work has begun to fail', async (t) => {
    const args = ['--duration', '6s', '--work', 'sleep 0.1; test ! -e tried && touch tried', '--', node, '-e', BUSY];
    assert.match((await withoutVerdict(t, {}, args)).stderr, /no verdict: --work failed each time/);
  });

  test('when nobody has called a server', async (t) => {
    const source = `require('http').createServer().listen('socket'); setInterval(() => new Array(5000).fill(0), 250);`;
    assert.match((await withoutVerdict(t, {}, ['--', node, '-e', source])).stderr, /no verdict: the program is a server, and no request came/);
  });
});

describe('the program is left as it was', { concurrency: 2 }, () => {
  test('it sees its own NODE_OPTIONS, so an environment that it saves has nothing of ours', async (t) => {
    for (const [given, seen] of [[undefined, 'undefined'], ['--no-warnings', '--no-warnings']]) {
      const { stdout } = await recorded(t, {}, ['-o', 'm.folded', '--', node, '-p', 'process.env.NODE_OPTIONS'], { env: { NODE_OPTIONS: given } });
      assert.equal(stdout, `${seen}\n`);
    }
  });

  test('a descendant that ignores SIGTERM is ended too', async (t) => {
    const source = `process.on('SIGTERM', () => {}); ${READY + IDLE}`;
    const diagnosis = diagnose(t, project({ 'app.js': source }), ['--', 'sh', '-c', `'${node}' app.js; true`]);
    const [, pid] = await diagnosis.prints(/ready (\d+)\n/);
    diagnosis.child.kill('SIGTERM');
    await diagnosis.ended;
    assert.ok(!isRunning(pid));
  });

  test('the permission model holds behind a shell, in a script, and in a child', async (t) => {
    const words = [nodes[20], '--no-warnings', '--experimental-permission', '-p', '42'];
    const files = { 'run.sh': words.join(' '), 'app.js': `require('child_process').execSync('${words.join(' ')}', { stdio: 'inherit' })` };
    for (const command of [['sh', '-c', words.join(' ')], ['sh', 'run.sh'], [node, 'app.js']])
      assert.equal((await recorded(t, files, ['-o', 'm.folded', '--', ...command], { status: [0, 2] })).stdout, '42\n');
  });

  test('a descendant that runs as another user starts', { skip: !isRoot && 'it needs root' }, async (t) => {
    const source = `require('child_process').execFileSync(process.execPath, ['-p', '42'], { uid: 65534, cwd: '/', stdio: 'inherit' })`;
    const { stdout } = await recorded(t, {}, ['-o', 'm.folded', '--', '/usr/bin/node', '-e', source]);
    assert.equal(stdout, '42\n');
  });

  test('its own handler of SIGUSR1 is not run', async (t) => {
    const { folder, program, pid } = await running(t, { 'app.js': `process.on('SIGUSR1', () => process.exit(9)); ${READY} process.stdin.resume();` }, '--inspect-port=0');
    const { status, stderr } = await record(t, folder, ['--pid', pid, '--duration', 0]).ended;
    assert.equal(status, 2);
    assert.match(stderr, /its own handler for SIGUSR1/);
    assert.equal((await record(t, folder, ['--pid', pid, '-o', 'm.heapsnapshot']).ended).status, 0);
    program.child.stdin.end();
    assert.equal((await program.ended).status, 0);
  });

  test('an inspector whose URL we could not learn is not opened', async (t) => {
    const { folder, program, pid } = await running(t, { 'app.js': READY + IDLE }, '--inspect-port=0', '--inspect-publish-uid=stderr');
    assert.match((await record(t, folder, ['--pid', pid]).ended).stderr, /--inspect-publish-uid/);
    assert.doesNotMatch(program.output.stderr, /listening/);
  });

  test('a second heapflame is told of the first, which goes on', async (t) => {
    const { folder, pid } = await running(t, { 'app.js': READY + IDLE }, '--inspect-port=0');
    const first = record(t, folder, ['--pid', pid, '-o', 'first.heapprofile']);
    await first.prints(/sampling/);
    assert.match((await record(t, folder, ['--pid', pid]).ended).stderr, new RegExp(`another heapflame, process ${first.child.pid},`));
    first.child.kill('SIGINT');
    assert.equal((await first.ended).status, 0);
  });

  test('snapshots are ignored by Git from the start', async (t) => {
    const folder = project();
    execFileSync('git', ['init', '--quiet'], { cwd: folder });
    const diagnosis = diagnose(t, folder, ['--', node, '-e', BUSY], { TMPDIR: project() });
    await diagnosis.prints(/snapshot 2/);
    diagnosis.signalGroup('SIGKILL');
    await diagnosis.ended;
    assert.equal(filesIn(folder, /^\.heapflame-/).length, 1);
    assert.equal(execFileSync('git', ['status', '--porcelain'], { cwd: folder, encoding: 'utf8' }), '');
  });
});

describe("V8's snapshot of a large heap", { concurrency: 2 }, () => {
  const large = { 'app.js': holding('build', 8e5) + BUSY + READY };

  test('gives way to a direct read or to samples where it would stall a program that we did not start', async (t) => {
    const { folder, program } = await running(t, large, '--inspect=127.0.0.1:0');
    const [, address] = await program.prints(/ws:\/\/([\d.:]+)/);
    const diagnosis = diagnose(t, folder, ['--inspect', address]);
    await diagnosis.prints(/would stop app\.js for about \d+ s, so its heap is read directly/);
    diagnosis.child.kill('SIGINT');
    await diagnosis.ended;

    // Through a tunnel, it is not known to be a process of this machine.
    const tunnel = start(t, node, ['-e', `const server = net.createServer((a) => a.on('error', () => {}).pipe(net.connect(${address.split(':')[1]}, '127.0.0.1')).on('error', () => {}).pipe(a))
      .listen(0, '127.0.0.1', () => console.log('port', server.address().port))`]);
    const remote = diagnose(t, folder, ['--inspect', (await tunnel.prints(/port (\d+)\n/))[1]]);
    await remote.prints(/V8's snapshot would harm the program[^]*sampling allocations/);
    remote.child.kill('SIGINT');
    await remote.ended;
  });

  test('is not taken where it may kill, even with --snapshots', async (t) => {
    const limited = ['sh', '-c', `ulimit -d 1000000; exec '${node}' app.js`];
    const source = holding('build', 8e5);
    const { folder, stderr } = await recorded(t, { 'app.js': source }, ['-o', 'm.folded', '--snapshots', 1, '--every', '1h', '--', ...limited]);
    assert.match(stderr, /read directly/);
    assert.ok(weightIn(folder, 'm.folded', 'buildResult') > 3e7);
  });
});
