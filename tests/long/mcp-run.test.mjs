// The MCP server with --allow-run, through the official SDK's client.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Ajv from 'ajv';
import { binary } from '../support/heapflame.mjs';
import { filesIn, project, start, until } from '../support/record.mjs';

const command = [process.execPath, 'app.js'];
const PATIENT = { timeout: 600_000 };

// It prints a secret and a forged reply, and would take the client's messages if it could.
const SHOP = `const inflight = new Map();
let served = 0;
setInterval(() => {
  inflight.set(++served, { body: new Array(400).fill(served), token: process.env.TOKEN + served });
}, 10);
console.log('{"jsonrpc":"2.0","id":1,"result":{"content":[]}}');
console.log(process.env.TOKEN);
console.error(process.env.TOKEN);
process.stdin.on('data', () => process.exit(3));`;

const STUBBORN = `process.on('SIGTERM', () => {});
require('fs').writeFileSync('pid.new', String(process.pid));
require('fs').renameSync('pid.new', 'pid');
setInterval(() => new Array(1000).fill(0), 10);`;

async function connect(t, files, args = ['--allow-run']) {
  const cwd = project(files);
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, TOKEN: 'hunter2' };
  await client.connect(new StdioClientTransport({ command: binary, args: ['mcp', ...args], cwd, env }));
  t.after(() => client.close());
  async function call(name, args, options) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { ...PATIENT, ...options });
    return { isError, text: content[0].text, notes: content[1]?.text };
  }
  return { client, cwd, call };
}

async function pidIn(folder) {
  await until(() => existsSync(join(folder, 'pid')));
  return Number(readFileSync(join(folder, 'pid'), 'utf8'));
}

const assertGone = (pid) => assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });

test('without --allow-run, no call runs a program', async (t) => {
  const { call, cwd } = await connect(t, { 'app.js': STUBBORN }, []);
  for (const name of ['diagnose', 'peak', 'record']) await assert.rejects(call(name, { command }), /Unknown tool/);
  assert.match((await call('leaks', { command })).text, /does not take `command`/);
  assert.deepEqual(filesIn(cwd), ['app.js']);
});

test('with it, two more tools say that they may do anything, and refuse what is for the user to decide', async (t) => {
  const { client, call } = await connect(t, {});
  const { tools } = await client.listTools();
  assert.ok(tools.length <= 12 && JSON.stringify(tools).length < 15_000);
  const running = tools.filter((tool) => !tool.annotations.readOnlyHint);
  assert.deepEqual(running.map((tool) => tool.name), ['diagnose', 'peak']);
  for (const { annotations, inputSchema } of running) {
    assert.ok(annotations.destructiveHint && annotations.openWorldHint);
    new Ajv().compile(inputSchema);
  }
  for (const [args, message] of [
    [{}, /nothing to diagnose/],
    [{ command: 'npm start' }, /array of words/],
    [{ url: 'ls' }, /takes an address/],
    [{ command, url: 'http://localhost' }, /not both/],
    [{ command, format: 'csv' }, /text or json/],
    [{ command: ['no-such-program'] }, /cannot run/],
    ...['output', 'show-strings', 'open', 'sign-in', 'capture'].map((name) => [{ command, [name]: true }, /does not take/]),
  ]) {
    const { isError, text } = await call('diagnose', args);
    assert.ok(isError);
    assert.match(text, message);
  }
});

test('diagnose gives the line, progress and a call that works, and nothing that the program printed', async (t) => {
  const { call } = await connect(t, { 'app.js': SHOP });
  const messages = [];
  const onprogress = ({ message }) => messages.push(message);
  const { isError, text, notes } = await call('diagnose', { command }, { onprogress });
  assert.ok(!isError, text);
  assert.match(text, /^1\. inflight \(Map\)[^]*app\.js:4/m);
  assert.match(notes, /report are in heapflame-diagnosis$/m);
  assert.ok(messages.length > 0);
  const [, name, args] = text.match(/next: (\w+) (\{.*\})$/m);
  const shown = await call(name, JSON.parse(args));
  assert.match(shown.text, /token/);
  assert.doesNotMatch(text + notes + messages + shown.text, /hunter2/);
});

test('peak answers in JSON, and tells of a job that failed', async (t) => {
  const job = `globalThis.rows = Array.from({ length: 500_000 }, (_, id) => ({ id })); setTimeout(() => process.exit(7), 1000);`;
  const { call } = await connect(t, { 'app.js': job });
  const { isError, text, notes } = await call('peak', { command, format: 'json' });
  assert.ok(!isError, text);
  assert.ok(JSON.parse(text).peak_bytes > 10e6);
  assert.match(notes, /status 7/);
});

for (const name of ['diagnose', 'peak']) {
  test(`cancelling ${name} ends a program that ignores SIGTERM, and the server goes on`, async (t) => {
    const { client, call, cwd } = await connect(t, { 'app.js': STUBBORN });
    const controller = new AbortController();
    const cancelled = assert.rejects(call(name, { command, ...(name === 'diagnose' && { work: 'sleep 1000' }) }, { signal: controller.signal }));
    const pid = await pidIn(cwd);
    await client.ping(PATIENT); // during the call, which cannot end by itself
    controller.abort();
    await cancelled;
    await client.listTools(undefined, PATIENT);
    assertGone(pid);
  });
}

test('a program that was attached to runs on after a cancellation', async (t) => {
  const { client, call, cwd } = await connect(t, { 'app.js': `${STUBBORN} process.stdin.on('data', () => console.log('inspector', require('inspector').url()));` });
  const program = start(t, process.execPath, ['app.js'], { cwd });
  const controller = new AbortController();
  const onprogress = ({ message }) => /watching|warm/.test(message) && controller.abort();
  await assert.rejects(call('diagnose', { pid: await pidIn(cwd) }, { signal: controller.signal, onprogress }));
  await client.listTools(undefined, PATIENT);
  program.child.stdin.write('\n');
  await program.prints(/inspector undefined/);
  program.child.kill('SIGKILL');
});

for (const [how, end] of [['its input closes', (child) => child.stdin.end()], ['it gets SIGTERM', (child) => child.kill()]]) {
  test(`the server ends, and the program before it, when ${how}`, async (t) => {
    const cwd = project({ 'app.js': STUBBORN });
    const server = start(t, binary, ['mcp', '--allow-run'], { cwd });
    const params = { name: 'diagnose', arguments: { command, work: 'sleep 1000' } };
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
    const pid = await pidIn(cwd);
    end(server.child);
    await server.ended;
    assertGone(pid);
  });
}
