// `peak` gives the size of a job's peak, and says what held it in the job's own words.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { binary } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { filesIn, project, start } from '../support/record.mjs';

const MB = 1e6;
const readsDirectly = process.platform === 'linux' && process.arch === 'x64';

// A thread that ends is always looked at, so these jobs end at their peak, and no clock matters. A last
// Buffer makes sure of that.
const END = '(globalThis.last = Buffer.alloc(3e6), process.exit())';

const LOCAL = `function importRows(count) {
  const rows = [];
  for (let id = 0; id < count; id++) rows.push({ id, cells: new Array(100).fill(id) });
  process.exit(rows.length === count ? 3 : 4);
}
importRows(Number(process.argv[2] ?? 25000));`;

const KEPT_AND_DROPPED = `const droppedRow = (id) => new Array(100).fill(id);
const keptRow = (id) => new Array(100).fill(id);
globalThis.rows = [];
for (let id = 0; id < 50000; id++) droppedRow(id), rows.push(keptRow(id));
`;

// Its climb makes V8 enlarge the young generation, most of which the last copy may leave out.
const YOUNG_AT_THE_END = `class Late { cells = new Array(50).fill(0); }
const kept = Array.from({ length: 300000 }, (_, id) => ({ id, text: \`row \${id}\` }));
for (let i = 0; i < 3e6; i++) globalThis.pair = [i, i];
globalThis.all = [kept, Array.from({ length: 20000 }, () => new Late())];
${END};`;

const GATHERING = `const never = new Promise((resolve) => (globalThis.finish = resolve));
const readShard = async (shard) => (shard ? Array.from({ length: 50000 }, (_, id) => ({ id, shard })) : never);
async function other() { await Promise.all([]); }
async function summarize() {
  await other();
  return (await Promise.all([0, 1, 2, 3, 4, 5].map(readShard))).length;
}
summarize();
setImmediate(() => (globalThis.last = Buffer.alloc(3e6)));`;

const BEHIND_TIMERS = `const wait = (id) => new Promise((resolve) => setTimeout(resolve, 1e6 + id));
const download = async (id) => (id < 100 ? { id, body: Buffer.alloc(300_000) } : wait(id));
Promise.all(Array.from({ length: 130 }, (_, id) => download(id))).then(console.log);
setImmediate(() => ${END});`;

const STREAM = `globalThis.upload = new (require('stream').Writable)({ write() {} });
for (let i = 0; i < 300; i++) upload.write(Buffer.alloc(100_000, i));`;

const heapflame = (t, folder, command, ...args) => start(t, binary, [command, ...args], { cwd: folder }).ended;

async function peak(t, files, { options = [], node = process.execPath, args = ['app.js'], folder = project(files) } = {}) {
  const done = await heapflame(t, folder, 'peak', '-o', 'peak.json', ...options, '--', node, ...args);
  assert.ok(existsSync(join(folder, 'peak.json')), done.stderr);
  return { folder, ...done, result: JSON.parse(readFileSync(join(folder, 'peak.json'), 'utf8')) };
}

const assertNear = (bytes, expected) => assert.ok(bytes > expected && bytes < expected + 10 * MB, `${bytes} bytes`);

describe('with direct reads', { skip: !readsDirectly }, () => {
  test('a local variable goes by its function, and the status is the job\'s', async (t) => {
    const { folder, status, result } = await peak(t, { 'app.js': LOCAL });
    assert.equal(status, 3);
    assertNear(result.peak_bytes, 21 * MB);
    assert.ok(result.peak_rss_bytes > result.peak_bytes && result.at_seconds <= result.job_seconds);
    assert.deepEqual([result.capture, result.is_lower_bound], ['direct', false]);
    assert.equal(result.suspects[0].holder, 'a local variable of importRows() at app.js:1');
    assert.ok(result.functions.some(({ name, total }) => name === 'importRows' && total > 8 * MB));
    assert.deepEqual(filesIn(join(folder, 'heapflame-peak'), /^\w/), ['peak.heapprofile', 'peak.heapsnapshot', 'report.html']);
    assert.deepEqual(filesIn(folder), ['app.js', 'heapflame-peak', 'peak.json']);
  });

  for (const [version, node] of Object.entries(nodes))
    test(`the last copy has all of the youngest objects, on Node ${version}`, async (t) => {
      const { folder } = await peak(t, { 'app.js': YOUNG_AT_THE_END }, { node });
      const { stdout } = await heapflame(t, folder, 'summary', 'heapflame-peak/peak.heapsnapshot', '--format', 'json', '--limit', '0');
      assert.equal(JSON.parse(stdout).classes.find(({ name }) => name === 'Late').count, 20000);
    });

  for (const [version, node] of Object.entries(nodes))
    test(`the functions are those of what was alive in the copy, on Node ${version}`, async (t) => {
      // Node keeps a source of this length outside the heap. Without inlining, each function has its own samples.
      const { folder, result } = await peak(t, { 'app.mjs': `${KEPT_AND_DROPPED}// ${'x'.repeat(2 * MB)}` }, { node, args: ['--no-opt', '--no-maglev', 'app.mjs'] });
      const [first, ...others] = result.sites;
      assert.deepEqual([first.name, first.line], ['keptRow', 2]);
      assert.ok(Math.abs(first.weight - 41 * MB) < 18 * MB, `${first.weight} bytes`);
      assert.ok(!others.some(({ name, weight }) => name === 'droppedRow' && weight > 2 * MB));
      const { samples } = JSON.parse(readFileSync(join(folder, result.profile), 'utf8'));
      assert.deepEqual(samples, [], 'V8 was asked for the profile, at the price of a collection');
    });

  test('a local variable of a function that awaits goes by that function, and not by Node\'s timers', async (t) => {
    const source = `async function render() {
        const pages = Array.from({ length: 20000 }, (_, id) => new Array(100).fill(id));
        await new Promise((resolve) => setTimeout(resolve, 1e6));
        return pages;
      }
      render();
      ${END};`;
    const [first] = (await peak(t, { 'app.js': source })).result.suspects;
    assert.deepEqual([first.holder, first.details], ['a local variable of render() at app.js:1', []]);
  });

  test('the results of Promise.all go by the call that waits for them', async (t) => {
    const [first] = (await peak(t, { 'app.js': GATHERING })).result.suspects;
    assert.equal(first.holder, 'the results of Promise.all at app.js:6');
    assert.equal(first.app_code.function, 'summarize');
  });

  test('those results are found behind the timers that the other promises wait for', async (t) => {
    const [first] = (await peak(t, { 'app.js': BEHIND_TIMERS })).result.suspects;
    assert.deepEqual([first.holder, first.contents, first.is_shared], ['the results of Promise.all at app.js:3', '100 × Object', false]);
  });

  test('a Map that the job is iterating over has no other holder', async (t) => {
    const source = `const groups = new Map();
      function main() {
        for (let id = 0; id < 20000; id++) groups.set(id, new Array(100).fill(id));
        for (const group of groups) ${END};
      }
      main();`;
    const [first] = (await peak(t, { 'app.js': source })).result.suspects;
    assert.deepEqual([first.holder, first.is_shared], ['groups', false]);
  });

  test('the line that writes is given for a stream that only Node holds', async (t) => {
    const source = `function exportRows() {
        const out = require('fs').createWriteStream('/dev/null');
        for (let id = 0; id < 100000; id++) out.write('row ' + id);
      }
      exportRows();
      ${END};`;
    const [first] = (await peak(t, { 'app.js': source })).result.suspects;
    assert.match(first.holder, /^writes queued in a stream/);
    assert.deepEqual([first.app_code.function, first.app_code.line], ['exportRows', 3]);
  });

  test('Buffers count, and queued writes get their fix', async (t) => {
    const { result } = await peak(t, { 'app.js': STREAM });
    assertNear(result.peak_bytes, 30 * MB);
    assert.match(result.suspects[0].holder, /^writes queued in a stream, since nothing waits for 'drain'/);
    assert.match(result.suspects[0].fix, /drain/);
  });

  test('a large string that is dropped at once is in the figure, or makes it a lower bound', async (t) => {
    const { result } = await peak(t, { 'app.js': `(() => void Number('x'.repeat(60e6)))();` });
    assert.ok(result.peak_bytes > 60 * MB || result.is_lower_bound, `${result.peak_bytes} bytes`);
  });

  test('a job that runs out of memory gets a lower bound and its holder', async (t) => {
    // The worker's end makes sure of one copy with rows in it.
    const source = `const rows = [];
      const addRows = (count) => { while (count--) rows.push(new Array(100).fill(0)); };
      addRows(20000);
      new (require('worker_threads').Worker)('', { eval: true }).on('exit', () => addRows(Infinity));`;
    const { status, result } = await peak(t, { 'app.js': source }, { args: ['--max-old-space-size=48', 'app.js'] });
    assert.equal(status, 134);
    assert.ok(result.is_lower_bound);
    assert.match(result.death, /memory/);
    assert.equal(result.suspects[0].holder, 'rows');
  });

  test('each process and worker has its own peak, and the largest is explained', async (t) => {
    const { result } = await peak(t, {
      'app.js': `require('child_process').fork('child.js');`,
      'child.js': `new (require('worker_threads').Worker)('./worker.js');`,
      'worker.js': 'globalThis.pages = []; while (pages.length < 300) pages.push(Buffer.alloc(100_000));',
    });
    assert.match(result.threads[0].name, /^worker \d+ of child\.js/);
    assertNear(result.threads[0].peak_bytes, 30 * MB);
    assert.equal(result.threads.length, 3);
    assert.match(result.suspects[0].holder, /pages/);
  });

  test('processes that hold their data at the same time are added up', async (t) => {
    // A process is weighed whenever one of its threads ends. So the child is weighed full before the parent is, and after.
    const { result } = await peak(t, {
      'app.js': `globalThis.rows = Buffer.alloc(40e6, 1);
        const child = require('child_process').fork('child.js');
        child.on('message', () => new (require('worker_threads').Worker)('', { eval: true }).on('exit', () => child.disconnect()));`,
      'child.js': `globalThis.pages = Buffer.alloc(30e6, 1);
        process.on('message', () => {});
        new (require('worker_threads').Worker)('', { eval: true }).on('exit', () => process.send('full'));`,
    });
    const [parent, child] = result.threads;
    assertNear(parent.bytes, 40 * MB);
    assertNear(child.bytes, 30 * MB);
    assert.equal(result.peak_bytes, result.threads.reduce((sum, { bytes }) => sum + bytes, 0));
  });

  test('a job that is being traced has only samples, unless direct reads were asked for', async (t) => {
    const folder = project({ 'app.js': LOCAL });
    const traced = (...options) =>
      start(t, 'strace', ['-f', '-o', '/dev/null', '-e', 'trace=none', binary, 'peak', ...options, '--', process.execPath, 'app.js'], { cwd: folder }).ended;
    assert.match((await traced()).stdout, /^Peak: at least [^]*allocation samples[^]*1\. .* in importRows/);
    assert.match((await traced('--capture', 'direct')).stderr, /cannot be read directly: .* is tracing it/);
  });

  test('check passes the same job again, and fails a larger one', async (t) => {
    const folder = project({ 'app.js': LOCAL });
    for (const count of [25000, 25000, 40000]) await peak(t, {}, { folder, args: ['app.js', count] });
    const snapshot = (suffix) => `heapflame-peak${suffix}/peak.heapsnapshot`;
    assert.equal((await heapflame(t, folder, 'baseline', snapshot(''), '-o', 'baseline.json')).status, 0);
    const check = async (suffix) => (await heapflame(t, folder, 'check', snapshot(suffix), '--baseline', 'baseline.json', '--max-growth', '20%')).status;
    assert.deepEqual([await check('-2'), await check('-3')], [0, 1]);
  });
});

test('V8\'s snapshots give a lower bound', async (t) => {
  const { result } = await peak(t, { 'app.js': `${STREAM} const timer = setInterval(() => require('fs').readdirSync('.', { recursive: true }).some((name) => /heapsnapshot$/.test(name)) && clearInterval(timer), 10);` }, { options: ['--capture', 'v8'] });
  assert.deepEqual([result.capture, result.is_lower_bound], ['v8', true]);
  assert.ok(result.peak_bytes > 2 * MB);
});

test('a job that fails is said to have failed', async (t) => {
  const { status, stdout } = await heapflame(t, project({ 'app.js': LOCAL }), 'peak', '--', process.execPath, 'app.js', '100');
  assert.equal(status, 3);
  assert.match(stdout, /^Peak: .*\nThe job ended with status 3/);
});

test('a command that runs no Node is an error', async (t) => {
  const { status, stderr } = await heapflame(t, project(), 'peak', '--', 'true');
  assert.equal(status, 2);
  assert.match(stderr, /ran no Node program/);
});
