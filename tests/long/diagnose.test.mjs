// `heapflame diagnose`, on programs that it starts and on ones that it attaches to.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { json, run } from '../support/heapflame.mjs';
import { IDLE, READY, diagnose, filesIn, nodes, project, record, start, until } from '../support/record.mjs';

const node = nodes.at(-1);
const LISTENING = /listening on ws:\/\/(127\.0\.0\.1:\d+)/;
const ANY_PORT = '127.0.0.1:0';

// Most requests are forgotten again. Those that are not found stay, by way of lines 3 and 7.
const SHOP = `const inflight = new Map();
function track(id) {
  inflight.set(id, { id, body: new Array(400).fill(id) });
}
function found(id) { track(id); inflight.delete(id); }
function notFound(id) {
  track(id);
}
let served = 0;
function serve() {
  for (let i = 0; i < 9; i++) found(-i);
  notFound(++served);
}
const state = () => (inflight.size === served && inflight.set === Map.prototype.set ? 'sound' : 'changed');
`;
const BUSY_SHOP = `${SHOP} setInterval(serve, 10);`;
const TELLS = `setInterval(() => state() === 'changed' && console.log('hooked'), 10);`;
const ANSWERS = `process.stdin.on('data', () => console.log(state(), require('inspector').url() ? 'open' : 'closed'));`;

async function verdictOf(t, folder, args, status) {
  const done = await diagnose(t, folder, ['--format', 'json', ...args]).ended;
  assert.equal(done.status, status, done.stderr);
  return { ...done, ...JSON.parse(done.stdout) };
}

function assertTraced([finding], file = 'app.js') {
  assert.deepEqual([finding.holder, finding.evidence, finding.grows_at.file], ['inflight', 'traced', file]);
  assert.deepEqual(finding.stack.slice(0, 2).map((call) => `${call.function}:${call.line}`), ['track:3', 'notFound:7']);
}

async function failureOf(t, files, args) {
  const folder = project(files);
  const { status, stdout, stderr } = await diagnose(t, folder, args).ended;
  assert.deepEqual([status, stdout], [2, ''], stderr);
  assert.deepEqual(filesIn(folder), Object.keys(files).sort());
  return stderr;
}

async function running(t, files, ...flags) {
  const folder = project(files);
  const program = start(t, node, [...flags, 'app.js'], { cwd: folder });
  await program.prints(/ready/);
  async function ask() {
    program.output.stdout = '';
    program.child.stdin.write('\n');
    return (await program.prints(/(sound|changed) (open|closed)/))[0];
  }
  return { folder, program, ask, pid: program.child.pid };
}

describe('a program that it starts', { concurrency: 3 }, () => {
  test('is taken to the branch that leaks, is unchanged, and leaves its evidence', async (t) => {
    const source = `${BUSY_SHOP} process.on('SIGTERM', () => { console.log(state()); process.exit(); });`;
    const folder = project({ 'app.js': source, 'heapflame-diagnosis/earlier': '' });
    const { leaks, stderr, warnings } = await verdictOf(t, folder, ['--', process.execPath, 'app.js'], 1);
    assertTraced(leaks);
    assert.match(leaks[0].rate, /^gains \d+ entr\w+ and [\d.]+ kB a second$/);
    assert.match(stderr, /^sound$/m);
    assert.deepEqual(warnings, []);

    const kept = join(folder, 'heapflame-diagnosis-2');
    const snapshots = [1, 2, 3].map((number) => `heap.${number}.heapsnapshot`);
    assert.deepEqual(filesIn(kept), ['.gitignore', 'diagnosis.json', ...snapshots, 'heap.memory.csv', 'report.html', 'trace.json']);
    assert.equal(statSync(kept).mode & 0o777, 0o700);
    assert.match(readFileSync(join(kept, 'report.html'), 'utf8'), /notFound/);
    assertTraced(json(['leaks', kept], { status: 1 }).leaks);
  });

  test('is clean though a cache fills as it starts', async (t) => {
    const source = `
      const cache = new Map();
      let next = 0;
      setInterval(() => { cache.set(++next, new Array(2000).fill(next)); cache.delete(next - 400); }, 10);`;
    const { verdict } = await verdictOf(t, project({ 'app.js': source }), ['--', node, 'app.js'], 0);
    assert.equal(verdict, 'clean');
  });

  test('is driven by --work, which may fail until it listens, and its child gets the verdict', async (t) => {
    const folder = project({
      'app.js': `require('child_process').fork('child.js');`,
      'child.js': `${SHOP}
        const server = require('net').createServer((client) => { for (let i = 0; i < 50; i++) serve(); client.end(); });
        const timer = setInterval(() => require('fs').existsSync('tried') && server.listen('socket', () => clearInterval(timer)), 500);`,
    });
    const work = `touch tried; sleep 0.5; test -e socket && '${node}' -e 'net.connect("socket").resume()'`;
    const { leaks, series, warnings } = await verdictOf(t, folder, ['--work', work, '--', node, 'app.js'], 1);
    assertTraced(leaks, 'child.js');
    assert.deepEqual([series.map(({ verdict }) => verdict), warnings], [['leak', 'clean'], []]);
  });

  test('keeps the verdict of a child that leaked and then died', async (t) => {
    const folder = project({
      'app.js': `require('child_process').fork('child.js'); setInterval(() => new Array(1e4).fill(0), 10);`,
      'child.js': `${BUSY_SHOP}
        const { readdirSync } = require('fs');
        const isThird = (name) => name.endsWith(process.pid + '.0.3.heapsnapshot');
        setInterval(() => readdirSync('.', { recursive: true }).some(isThird) && process.exit(), 100);`,
    });
    const { leaks, warnings } = await verdictOf(t, folder, ['--', node, 'app.js'], 1);
    assert.equal(leaks[0].holder, 'inflight');
    assert.match(warnings.join(), /ended .* before the verdict was sure/);
  });

  test('runs on unhooked if heapflame is killed during tracing', async (t) => {
    const source = `${BUSY_SHOP + TELLS} const parent = process.ppid; setInterval(() => process.ppid !== parent && console.log(state()), 10);`;
    const diagnosis = diagnose(t, project({ 'app.js': source }), ['--', node, 'app.js'], { TMPDIR: project() });
    await diagnosis.prints(/hooked/);
    diagnosis.child.kill('SIGKILL');
    assert.ok(await diagnosis.prints(/^sound$/m));
  });

  test('has no verdict if it ends or fails too soon, or is no Node program', async (t) => {
    assert.match(await failureOf(t, {}, ['--', node, '-e', '0']), /no verdict: the program ended too soon[^]*heapflame peak -- \S+ -e 0/);
    assert.match(await failureOf(t, {}, ['--', node, '-e', 'process.exit(7)']), /no verdict: the program failed, with status 7/);
    assert.match(await failureOf(t, {}, ['--', 'true']), /ran no Node program/);
  });

  test('is not run if the usage is wrong', () => {
    const cwd = project();
    const complaint = (...args) => run(['diagnose', ...args, '--', 'touch', 'ran'], { cwd, status: 2 }).stderr;
    assert.match(run(['diagnose'], { cwd, status: 2 }).stderr, /nothing to diagnose/);
    assert.match(complaint('-o', 'x.svg'), /writes no \.svg file/);
    assert.match(complaint('-o', 'missing/x.json'), /missing.*cannot write/);
    assert.match(complaint('--trace', '--no-trace'), /only one of/);
    assert.match(complaint('--duration', '0'), /1s or more/);
    assert.match(complaint('--pid', process.pid), /only one of/);
    assert.deepEqual(filesIn(cwd), []);
  });
});

describe('a program that it attaches to', { concurrency: 3 }, () => {
  test('is traced by its process id, and its inspector is closed again', async (t) => {
    const { folder, pid, ask } = await running(t, { 'app.js': BUSY_SHOP + ANSWERS + READY }, `--inspect-port=${ANY_PORT}`);
    assertTraced((await verdictOf(t, folder, ['--pid', pid, '--trace'], 1)).leaks);
    assert.equal(await ask(), 'sound closed');
  });

  test('may still open its inspector on any port afterwards', async (t) => {
    const { folder, program, pid } = await running(t, { 'app.js': `process.stdin.on('data', () => console.log('port', process.debugPort)); ${READY}` }, '--inspect-port=0');
    assert.equal((await record(t, folder, ['--pid', pid, '--duration', 0, '-o', 'm.heapprofile']).ended).status, 0);
    program.child.stdin.write('\n');
    assert.equal((await program.prints(/port (\d+)\n/))[1], '0');
  });

  test('is not hooked without --trace, and keeps an inspector that was open', async (t) => {
    const { folder, program, ask } = await running(t, { 'app.js': BUSY_SHOP + ANSWERS + READY }, `--inspect=${ANY_PORT}`);
    const { leaks, stderr } = await verdictOf(t, folder, ['--pid', program.child.pid], 1);
    assert.notEqual(leaks[0].evidence, 'traced');
    assert.match(stderr, /add --trace/);
    assert.equal(await ask(), 'sound open');
  });

  test('has its worker traced', async (t) => {
    const files = { 'app.js': `new (require('worker_threads').Worker)('./shop.js');`, 'shop.js': BUSY_SHOP + READY };
    const { folder, program } = await running(t, files, `--inspect=${ANY_PORT}`);
    const [, address] = await program.prints(LISTENING);
    assertTraced((await verdictOf(t, folder, ['--inspect', address, '--trace'], 1)).leaks, 'shop.js');
  });

  test('runs on, and closes its inspector, if heapflame is killed while the holder is hooked', async (t) => {
    const { folder, program, pid, ask } = await running(t, { 'app.js': BUSY_SHOP + TELLS + ANSWERS + READY }, `--inspect-port=${ANY_PORT}`);
    const diagnosis = diagnose(t, folder, ['--pid', pid, '--trace'], { TMPDIR: project() });
    await Promise.race([program.prints(/hooked/), diagnosis.ended.then(({ stderr }) => assert.fail(stderr))]);
    diagnosis.child.kill('SIGKILL');
    await until(async () => /closed/.test(await ask()));
  });

  test('gets "nothing ran" while it is idle, and the failure of --work', async (t) => {
    const { program } = await running(t, { 'app.js': IDLE + READY }, `--inspect=${ANY_PORT}`);
    const args = ['--inspect', (await program.prints(LISTENING))[1], '--duration', '2s'];
    assert.match(await failureOf(t, {}, args), /nothing ran: the program was idle/);
    assert.match(await failureOf(t, {}, [...args, '--work', 'exit 3']), /--work failed each time, the last with status 3/);
  });

  test('gets no signal unless it is Node', async (t) => {
    const other = start(t, 'sh', ['-c', 'trap "echo signalled" USR1; echo ready; read line; echo done']);
    await other.prints(/ready/);
    assert.match(await failureOf(t, {}, ['--pid', other.child.pid]), /is not Node/);
    assert.match((await record(t, project(), ['--pid', other.child.pid]).ended).stderr, /is not Node/);
    other.child.stdin.end('\n');
    assert.equal((await other.ended).stdout, 'ready\ndone\n');
    assert.match(await failureOf(t, {}, ['--pid', other.child.pid]), /there is no process/);
  });

  test('is not reached through a port that another process has', async (t) => {
    const owner = await running(t, { 'app.js': IDLE + READY }, `--inspect=${ANY_PORT}`);
    const [, address] = await owner.program.prints(LISTENING);
    const { pid } = await running(t, { 'app.js': IDLE + READY }, `--inspect-port=${address}`);
    assert.match(await failureOf(t, {}, ['--pid', pid, '--capture', 'v8']), /port \d+ is taken/);
    assert.doesNotMatch(owner.program.output.stderr, /Debugger attached/);
  });
});
