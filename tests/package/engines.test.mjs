// The npm package's WebAssembly engine, against its native one.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { corpus, root } from '../support/heapflame.mjs';
import { FAILING_ASSERTION, LEAKING_PROGRAM, call, installTarball, newFolder, onEngine } from '../support/packages.mjs';
import { corpusHeaps, snapshot, timeline } from '../support/snapshots.mjs';

const { heapflame, folder, project } = installTarball();
const env = onEngine('wasm');
const [first, , last] = [1, 2, 3].map((number) => corpus(`demo/${number}.heapsnapshot.gz`));
const plain = gunzipSync(readFileSync(last));

// All that a command leaves: its status, its streams and the files that it writes.
function outcome(engine, args, input) {
  const cwd = join(project, 'work');
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd);
  const { status, stdout, stderr } = spawnSync(heapflame, args, { cwd, input, env: onEngine(engine), encoding: 'latin1', maxBuffer: 1 << 30 });
  const contents = (name) => (name.endsWith('.db') ? call('sqlite3', [name, '.sha3sum --schema'], { cwd }) : readFileSync(join(cwd, name), 'latin1'));
  return { status, stderr, stdout, ...Object.fromEntries(readdirSync(cwd).map((name) => [name, contents(name)])) };
}

function assertAgree(args, { status = 0, input } = {}) {
  const [native, wasm] = ['native', 'wasm'].map((engine) => outcome(engine, args, input));
  const command = `heapflame ${args.join(' ')}`;
  assert.equal(native.status, status, `${command}\n${native.stderr}`);
  assert.equal(wasm.stderr, native.stderr, command);
  assert.deepEqual(Object.keys(wasm), Object.keys(native), command);
  for (const part in native) assert.ok(wasm[part] === native[part], `${command} differs in ${part}`);
}

const everything = ['--format', 'json', '--limit', '0'];
const questions = {
  overview: [[last], [corpus('profiles/node26.heapprofile.gz')]],
  flame: [
    [last, '-o', 'heap.svg'],
    [last, '--base', first, '--format', 'speedscope'],
    [timeline, '--view', 'allocations', '--hide', '^\\(', '-o', 'heap.pb.gz'],
  ],
  report: [[corpus('demo'), '-o', 'leak.html']],
  leaks: [[corpus('demo'), '--format', 'json']],
  why: [[last, 'ServerResponse'], [snapshot('chromium-2'), 'Detached', '--format', 'markdown']],
  tree: [[last, '--depth', '3', '--format', 'json']],
  summary: [[last, '--format', 'csv', '--limit', '0']],
  objects: [[last, '--name', '(?i)^incoming\\w+', ...everything]],
  show: [[last, 'inflight']],
  strings: [[last, ...everything]],
  diff: [[first, last, ...everything]],
  baseline: [[first, last]],
  check: [[last, '--baseline', first, '--max-growth', '1%', '--format', 'junit']],
  export: [[snapshot('node12'), '-o', 'heap.db']],
};
const FINDS_SOMETHING = ['leaks', 'check'];
const TESTED_APART = ['record', 'diagnose', 'peak', 'watch', 'mcp', 'redact'];

test('no command is left out here', () => {
  const commands = readdirSync(join(root, 'cli/commands')).flatMap((name) => /(.*)\.c$/.exec(name)?.[1] ?? []);
  assert.deepEqual([...Object.keys(questions), ...TESTED_APART].sort(), commands.sort());
});

for (const [command, cases] of Object.entries(questions))
  test(`${command} is the same to the byte`, () => {
    for (const args of cases) assertAgree([command, ...args], { status: Number(FINDS_SOMETHING.includes(command)) });
  });

test('every snapshot of the corpus has the same owners', () => {
  for (const path of corpusHeaps.filter((path) => !/julia-cut|huge-buffers/.test(path))) assertAgree(['flame', path, '--format', 'folded']);
});

test('sizes past 32 bits, and a salvage, are the same', () => {
  assertAgree(['summary', snapshot('node22-huge-buffers'), ...everything]);
  assertAgree([snapshot('node22-huge-buffers')]);
  assertAgree(['summary', '-'], { input: plain.subarray(0, -1000) });
});

test("other profilers' files are the same", () => {
  for (const name of readdirSync(corpus('stacks')).filter((name) => name.endsWith('.gz') && !name.includes('.map')))
    assertAgree(['summary', corpus(`stacks/${name}`), ...everything]);
});

test('zstd and UTF-16 are read from a pipe', () => {
  assertAgree(['summary', '-', '--limit', '3'], { input: spawnSync('zstd', { input: plain, maxBuffer: 1 << 30 }).stdout });
  assertAgree(['summary', '-'], { input: Buffer.from(`\ufeff${plain}`, 'utf16le') });
});

test('errors are the same', () => {
  for (const args of [['summary', 'absent'], ['summary', '.'], ['flame', last, '-o', 'no/such/folder.svg'], ['why', last, 'inflihgt'], ['flame', last, '-o'], ['flame', '--formt']])
    assertAgree(args, { status: 2 });
  assertAgree(['summary', '-'], { status: 2, input: plain.subarray(0, 50000) });
});

test('a heap too large for 32 bits is refused at its header, with advice', () => {
  const path = join(newFolder(), 'vast.heapsnapshot');
  const header = plain.toString('latin1', 0, 5000).replace(/"node_count":\d+,"edge_count":\d+/, '"node_count":70000000,"edge_count":250000000');
  writeFileSync(path, header);
  truncateSync(path, 7e9); // the rest is a hole
  assert.match(call(heapflame, ['summary', path], { env, status: 2 }), /70,000,000 objects need over .* WebAssembly has only 4 GiB\n.*Linux/);
});

test('a system without a native binary gets WebAssembly unasked', () => {
  const other = installTarball();
  rmSync(join(other.folder, `bin/${process.platform}-${process.arch}`), { recursive: true });
  assert.match(call(other.heapflame, [last], { env: onEngine(undefined) }), /inflight/);
  assert.match(call(other.heapflame, [last], { env: onEngine('native'), status: 2 }), /no native binary/);
});

test('the module makes no call that its host leaves unanswered', () => {
  const host = readdirSync(join(folder, 'wasm/host')).map((name) => readFileSync(join(folder, 'wasm/host', name), 'utf8')).join('');
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(join(folder, 'bin/heapflame.wasm'))));
  const unanswered = imports.map(({ name }) => name).filter((name) => !new RegExp(`^ +${name}[:(]`, 'm').test(host));
  assert.deepEqual(unanswered, ['fd_fdstat_get']); // wasi-libc calls it only after an error that we never give
});

async function askMcp(t, engine) {
  const client = new Client({ name: 'test', version: '1' });
  t.after(() => client.close());
  await client.connect(new StdioClientTransport({ command: heapflame, args: ['mcp'], env: { PATH: process.env.PATH, HEAPFLAME_ENGINE: engine } }));
  return [
    await client.listTools(),
    await client.callTool({ name: 'tree', arguments: { file: last } }),
    await client.callTool({ name: 'why', arguments: { file: last, target: 'inflight' } }),
  ];
}

test('the MCP server gives the same answers, one at a time', async (t) => {
  const answers = await askMcp(t, 'wasm');
  assert.deepEqual(answers, await askMcp(t, 'native'));
  assert.match(answers[2].content[0].text, /inflight/);
});

test('the MCP server drops a cancelled call, and answers a ping during another', async () => {
  const server = spawn(heapflame, ['mcp'], { env });
  const send = (...messages) => server.stdin.write(messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''));
  const call = (id) => ({ id, method: 'tools/call', params: { name: 'summary', arguments: { file: last } } });
  send({ id: 0, method: 'ping' });
  await once(server.stdout, 'data');
  send(call(1), call(2), { method: 'notifications/cancelled', params: { requestId: 2 } }, { id: 3, method: 'ping' });
  server.stdin.end();
  assert.deepEqual((await text(server.stdout)).trim().split('\n').map((line) => JSON.parse(line).id), [3, 1]);
});

test('a redacted snapshot has the same sizes', () => {
  const cwd = newFolder();
  const [native, wasm] = ['native', 'wasm'].map((engine) => {
    call(heapflame, ['redact', last, '-o', `${engine}.heapsnapshot`], { cwd, env: onEngine(engine) });
    return call(heapflame, ['summary', `${engine}.heapsnapshot`, '--format', 'csv'], { cwd });
  });
  assert.equal(wasm, native);
});

writeFileSync(join(project, 'server.js'), LEAKING_PROGRAM);
function diagnose(args) {
  call(heapflame, ['diagnose', '-o', 'diagnosis.json', ...args], { cwd: project, env, status: 1 });
  return JSON.parse(readFileSync(join(project, 'diagnosis.json'), 'utf8')).leaks[0];
}

test('diagnose finds the line in a program that it starts', () => {
  const { grows_at: place, evidence } = diagnose(['--', process.execPath, 'server.js']);
  assert.deepEqual([place.function, place.line, evidence], ['greet', 3, 'traced']);
});

test('diagnose finds the line through --inspect, and record finds that inspector by --pid', async (t) => {
  const server = spawn(process.execPath, ['--inspect=127.0.0.1:0', 'server.js'], { cwd: project });
  t.after(() => server.kill());
  const [address] = /127\.0\.0\.1:\d+/.exec((await once(server.stderr, 'data'))[0]);
  const { grows_at: place, evidence } = diagnose(['--inspect', address, '--trace']);
  assert.deepEqual([place.function, place.line, evidence], ['greet', 3, 'traced']);

  call(heapflame, ['record', '--pid', String(server.pid), '--snapshots', '1', '-o', 'pid.folded'], { cwd: project, env });
  assert.match(readFileSync(join(project, 'pid.folded'), 'utf8'), /visitors/);
});

test('peak gives a lower bound, and what was allocated for it', () => {
  const job = 'function load() { return Array.from({ length: 4e5 }, (_, id) => ({ id })); } globalThis.rows = load();';
  call(heapflame, ['peak', '-o', 'peak.json', '--', process.execPath, '-e', job], { cwd: project, env });
  const peak = JSON.parse(readFileSync(join(project, 'peak.json'), 'utf8'));
  assert.deepEqual([peak.capture, peak.is_lower_bound], ['sampling', true]);
  assert.ok(peak.peak_bytes > 10e6, `a peak of ${peak.peak_bytes} bytes`);
});

test('watch gives no verdict on a program that ends before there is evidence', () => {
  assert.match(call(heapflame, ['watch', '--', process.execPath, '-e', '0'], { cwd: project, env, status: 2 }), /there is no verdict/);
});

test("record passes on a signal, and the program's streams and status", async () => {
  const program = `process.on('SIGTERM', () => process.exit(7)); globalThis.kept = Array(1e5).fill(0); process.stdin.pipe(process.stdout);`;
  const cwd = newFolder();
  const recorder = spawn(heapflame, ['record', '--', process.execPath, '-e', program], { cwd, env });
  recorder.stdin.write('echo');
  assert.equal(String(await once(recorder.stdout, 'data')), 'echo');
  recorder.kill('SIGTERM');
  assert.deepEqual(await once(recorder, 'exit'), [7, null]);
  assert.ok(readdirSync(cwd).includes('memory.html'));
});

for (const engine of ['native', 'wasm'])
  test(`Ctrl-C, which the whole group gets, counts once on the ${engine} engine`, async () => {
    const program = `process.on('SIGINT', () => setTimeout(process.exit, 500, 5)); globalThis.kept = Array(1e5).fill(0);
      setInterval(() => {}, 1000); console.log('ready');`;
    const recorder = spawn(heapflame, ['record', '--', process.execPath, '-e', program], { cwd: newFolder(), env: onEngine(engine), detached: true });
    await once(recorder.stdout, 'data');
    process.kill(-recorder.pid, 'SIGINT');
    const [said, ending] = await Promise.all([text(recorder.stderr), once(recorder, 'exit')]);
    assert.deepEqual(ending, [5, null]);
    assert.doesNotMatch(said, /one more Ctrl-C/);
  });

test('the JavaScript API names a leak', () => {
  writeFileSync(join(project, 'check.js'), FAILING_ASSERTION);
  assert.match(call(process.execPath, ['check.js'], { cwd: project, env }), /carts \(Map\)[^]*check\.js:3/);
});
