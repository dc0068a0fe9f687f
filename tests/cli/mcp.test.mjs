// The MCP server, through the official SDK's client, and then line by line for what that would never send.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Ajv from 'ajv';
import { binary, corpus, json, run, scratch } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';
import { snapshot } from '../support/snapshots.mjs';

const folder = scratch();
const file = corpus('demo/3.heapsnapshot.gz');
const profile = corpus('profiles/node20.heapprofile.gz');

// `ask` gives an answer's text, `read` its JSON, and `fail` the text of an error.
async function connect(t, ...args) {
  const cwd = mkdtempSync(join(folder, 'server-'));
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: binary, args: ['mcp', ...args], cwd, env: process.env }));
  t.after(() => client.close());
  const call = (isError) => async (name, args) => {
    const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
    const [{ text }] = result.content;
    assert.equal(result.isError, isError, `${name} ${JSON.stringify(args)}: ${text}`);
    assert.ok(Buffer.byteLength(text) < 16_000);
    return text;
  };
  const ask = call(false);
  return { client, cwd, ask, fail: call(true), read: async (name, args) => JSON.parse(await ask(name, { ...args, format: 'json' })) };
}

const nextCalls = (text) => [...text.matchAll(/next: (\w+) (\{.*\})$/gm)].map(([, name, args]) => [name, JSON.parse(args)]);

test('the tools are the commands that answer in text, with their options', async (t) => {
  const { client } = await connect(t);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), ['check', 'diff', 'leaks', 'objects', 'overview', 'show', 'strings', 'summary', 'tree', 'why']);
  assert.ok(JSON.stringify(tools).length < 16_000);
  for (const { name, inputSchema, annotations } of tools) {
    new Ajv().compile(inputSchema);
    assert.ok(annotations.readOnlyHint);
    const help = run([name, '--help']).stdout;
    for (const argument of Object.keys(inputSchema.properties))
      assert.ok(/^(files?|target|offset)$/.test(argument) || help.includes(`--${argument} `), `${name}: ${argument}`);
  }
  assert.match(client.getInstructions(), /start with `leaks`/);
  await client.ping();
});

test('the offered calls lead from a series to its leak, and each of them works', async (t) => {
  const { ask } = await connect(t);
  const found = await ask('leaks', { files: [corpus('demo')] });
  assert.match(found, /inflight/);
  assert.match(await ask(...nextCalls(found)[0]), /server\.js > inflight/);
  for (const first of [['overview', { file }], ['summary', { file }], ['strings', { file }], ['tree', { file, view: 'dominators' }], ['tree', { file: profile, depth: 8 }]]) {
    let [call, steps] = [first, 0];
    for (; call && steps < 30; steps++) [call] = nextCalls(await ask(...call));
    assert.ok(steps > 1 && !call, `${first[0]} took ${steps} steps`);
  }
});

test('with --show-strings, answers are those of the commands', async (t) => {
  const { read } = await connect(t, '--show-strings');
  for (const [name, target] of [['show', 'pageCache'], ['why', 'Product'], ['summary'], ['objects', 'Product'], ['tree', 'catalog.js']]) {
    const answer = await read(name, { file, target, limit: 5 });
    delete answer.next;
    assert.deepEqual(answer, json([name, file, ...(target ? [target] : []), '--limit', 5, '--show-strings']));
  }
});

test('a long answer is cut, and its pages have every row once', async (t) => {
  const { ask, read } = await connect(t);
  const expected = json(['objects', file, 'IncomingMessage']).objects.map((row) => row.id);
  const ids = [];
  for (let offset = 0; offset !== undefined; ) {
    const page = await ask('objects', { file, target: 'IncomingMessage', limit: 0, offset });
    ids.push(...[...page.matchAll(/^ *@(\d+)/gm)].map((match) => Number(match[1])));
    const [, left, next] = page.match(/Left out: ([\d,]+) more objects.*"offset": (\d+)/) ?? [];
    assert.equal(Number(left?.replace(',', '') ?? 0), expected.length - ids.length);
    offset = next && Number(next);
  }
  assert.deepEqual(ids, expected);

  const { paths, omitted } = await read('why', { file, target: 'Object', limit: 0 });
  assert.equal(paths.length + omitted.paths, json(['why', file, 'Object']).paths.length);
  assert.doesNotMatch(await ask('why', { file, target: 'Object', limit: 0 }), /--limit 0/);
});

test('findings and failed checks are paged too', async (t) => {
  const { ask, read, cwd } = await connect(t);
  const files = [1, 2, 3].map((n) => (writeFileSync(join(cwd, `${n}.folded`), `main;first ${3e6 * n}\nmain;second ${2e6 * n}\nmain;third ${1e6 * n}\nmain 1\n`), `${n}.folded`));
  assert.match(await ask('leaks', { files, limit: 1, offset: 1 }), /^Leak[^\n]*\n\n2\. [^\n]*second[^]*Left out: 1 more leaks.*"offset": 2/);

  const second = { files: [1, 2].map((n) => corpus(`demo/${n}.heapsnapshot.gz`)), limit: 1, offset: 1 };
  assert.match(await ask('leaks', second), /^Suspect[^\n]*\n\n2\. /);
  const { leaks, series } = await read('leaks', second);
  assert.deepEqual([leaks.length, series.length], [1, 1]);

  writeFileSync(join(cwd, 'budgets.json'), JSON.stringify({ limits: [{ holder: 'inflight', max_bytes: 1 }, { holder: 'pageCache', max_bytes: 1 }] }));
  const pages = await Promise.all([0, 1].map((offset) => ask('check', { file, budgets: 'budgets.json', limit: 1, offset })));
  assert.deepEqual(pages.map((page) => [/inflight/.test(page), /pageCache/.test(page)]), [[true, false], [false, true]]);
});

test('a name too long for an answer is cut, and a long path is not', async (t) => {
  const { ask, fail, cwd } = await connect(t);
  writeFileSync(join(cwd, 'long.folded'), `${'é'.repeat(20_000)} 1\n`);
  assert.match(await ask('tree', { file: 'long.folded' }), /é…\nThe rest is cut off/);
  assert.match(await fail('tree', { file: 'long.folded', format: 'json' }), /too long/);
  const overview = await ask('overview', { file, limit: 40 });
  for (const { path } of json(['overview', file, '--limit', 40]).holders) assert.ok(overview.includes(path), path);
});

test('a file that has changed is read again', async (t) => {
  const { read, fail, cwd } = await connect(t);
  for (const name of ['node12', 'node16']) {
    copyFileSync(snapshot(name), join(cwd, 'app'));
    assert.equal((await read('summary', { file: 'app' })).total_bytes, json(['summary', snapshot(name)]).total_bytes);
  }
  for (const weight of [1, 2]) {
    writeFileSync(join(cwd, 'app'), `main ${weight}\n`);
    assert.equal((await read('tree', { file: 'app' })).bytes, weight);
  }
  writeFileSync(join(cwd, 'app'), '{"snapshot":{"meta":');
  assert.match(await fail('summary', { file: 'app' }), /^app: /);
});

test('old heaps make room for new ones, and one that is too big ends only its question', async (t) => {
  const { read, fail, cwd } = await connect(t, '--max-memory', '16MB');
  const names = ['a', 'b', 'c', 'd'];
  for (const name of names) copyFileSync(snapshot('node12'), join(cwd, name));
  const { holders } = json(['overview', snapshot('node12'), '--limit', 20]);
  for (const name of [...names, 'a']) assert.deepEqual((await read('overview', { file: name })).holders, holders);
  assert.match(await fail('overview', { file }), /more than the 16\.0 MB.*\n.*--max-memory/);
  assert.match(await fail('leaks', { files: [corpus('demo')] }), /out of memory/);
  assert.deepEqual((await read('overview', { file: 'b' })).holders, holders);
});

test('a bad question is an error that says what to change, and nothing is written or run', async (t) => {
  const { client, ask, fail, cwd } = await connect(t);
  writeFileSync(join(cwd, 'perf.data'), `PERFILE2${'\0'.repeat(200)}`);
  execFileSync('mkfifo', [join(cwd, 'pipe')]);
  const refusals = [
    ['overview', {}, /takes one `file`/],
    ['overview', { file: 'missing' }, /cannot open/],
    ['overview', { file: 'perf.data' }, /only perf can read/],
    ['overview', { file: 'pipe' }, /neither a file nor a folder/],
    ['overview', { file: '-' }, /neither a file nor a folder/],
    ['check', { file, baseline: 'pipe', 'max-growth': '1%' }, /neither a file nor a folder/],
    ['summary', { file, output: 'out.txt' }, /does not take `output`/],
    ['summary', { file, limit: -1 }, /whole number/],
    ['summary', { file, format: 'csv' }, /text or json/],
    ['tree', { file, 'show-strings': true }, /does not take `show-strings`/],
    ['strings', { file, match: '^GET' }, /--show-strings/],
    ['why', { file }, /needs a `target`/],
    ['why', { file, target: 'a > '.repeat(225_000) }, /`target` is longer than/],
    ['leaks', { files: [file], ignore: Array(100_000).fill('a') }, /more than 256 values/],
    ['why', { file, target: 'inflihgt' }, /Did you mean inflight/],
    ['why', { file, target: 'Product', avoid: '(' }, /not a regular expression/],
    ['why', { file: profile, target: 'x' }, /this is a profile/],
  ];
  for (const [name, args, message] of refusals) assert.match(await fail(name, args), message);
  for (const name of ['record', 'flame', 'export', 'redact', 'mcp']) await assert.rejects(client.callTool({ name }), { code: -32602 });
  assert.match(await ask('check', { file, 'max-total': '1MB' }), /Over the memory budget/);
  assert.deepEqual(readdirSync(cwd).sort(), ['perf.data', 'pipe']);
});

for (const host of ['node', 'page']) {
  test(`${host}: no secret is in any answer, unless the server was started to show them`, async (t) => {
    const secrets = { file: join(recording(corpus(`secrets/${host}.js`)), '3.heapsnapshot') };
    const secret = /secret(?!s\b)[a-z]+|4111111111111111/i;
    const [open, hidden] = [await connect(t, '--show-strings'), await connect(t)];
    const holders = new Set();
    const { objects } = json(['objects', secrets.file, '--name', 'SECRET|4111111111111111']);
    const planted = new Map(objects.map((row) => [`${row.class.slice(0, 8)} ${row.name.match(secret)?.[0]}`, row.id]));
    assert.ok(planted.size > 40);
    for (const id of planted.values()) {
      const target = `@${id}`;
      const shown = await hidden.read('show', { ...secrets, target, internals: true });
      for (const { id: holder } of shown.retainers.slice(0, 2)) holders.add(`@${holder}`);
      assert.doesNotMatch(JSON.stringify(shown), secret);
      assert.doesNotMatch(await hidden.ask('objects', { ...secrets, target }), secret);
    }
    for (const target of holders)
      for (const internals of [true, false]) assert.doesNotMatch(await hidden.ask('show', { ...secrets, target, internals, limit: 0 }), secret);
    const calls = [['strings', {}], ['objects', { name: 'SECRET' }], ['objects', { target: 'Array', field: ['[0]', '[1]'] }], ['tree', { depth: 5, 'min-percent': 0.1 }]];
    for (const [name, args] of calls) {
      assert.doesNotMatch(await hidden.ask(name, { ...secrets, ...args, limit: 0 }), secret);
      assert.match(await open.ask(name, { ...secrets, ...args, limit: 0 }), secret, name);
    }
  });
}

const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const replies = (...lines) => run(['mcp'], { input: lines.join('\n') }).stdout.split('\n').slice(0, -1).map((line) => JSON.parse(line));

test('a bad message gets the error of JSON-RPC, and the next one its answer', () => {
  const exchanges = [
    ['{"jsonrpc":', undefined, -32700],
    ['['.repeat(100_000), undefined, -32700],
    ['\0\xff', undefined, -32700],
    ['true', undefined, -32600],
    ['[]', undefined, -32600],
    [request(null, 'ping'), undefined, -32600],
    ['{"id":1,"method":"ping"}', 1, -32600],
    [request(2, 'ping', { padding: 'x'.repeat(2_000_000) }), 2, -32600],
    [request('a"é', 'resources/list'), 'a"é', -32601],
    [request(3, 'tools/call'), 3, -32602],
    [request(4, 'tools/call', { name: 'tree', arguments: [] }), 4, -32602],
    [`${request(0, 'ping')}\r`, 0, undefined],
  ];
  assert.deepEqual(replies(...exchanges.map(([line]) => line)).map(({ id, error }) => [id, error?.code]), exchanges.map(([, ...reply]) => reply));
});

test('notifications and replies get no answer, and a batch gets one', () => {
  const notice = request(undefined, 'notifications/cancelled', { requestId: 1 });
  const call = `{"params": { "arguments" : { "file": ${JSON.stringify(profile)}, "depth": 2.0 } , "name": "tree"}, "method": "tools/call", "id": 2, "jsonrpc": "2.0"}`;
  const [batch, ...others] = replies(notice, '', '{"jsonrpc":"2.0","id":9,"result":{}}', `[${notice}]`, `[${request(1, 'ping')}, ${notice}, ${call}]`);
  assert.deepEqual([batch.map(({ id, result }) => [id, result.isError]), others], [[[1, undefined], [2, false]], []]);
});

const callOf = (id, more) => request(id, 'tools/call', { name: 'summary', arguments: { file }, ...more });

test('a request that is cancelled before it begins is dropped', () => {
  const cancel = (requestId) => request(undefined, 'notifications/cancelled', { requestId });
  assert.deepEqual(replies(callOf(1), callOf(2), `[${callOf('2')}, ${callOf(3)}]`, cancel(2), cancel(3), '').flat().map(({ id }) => id), [1, '2']);
});

test('during a call, a ping is answered and progress is told', () => {
  const [pong, ...notices] = replies(callOf(1, { _meta: { progressToken: 'p' } }), request(2, 'ping'), '');
  assert.deepEqual([pong.id, notices.pop().id], [2, 1]);
  assert.match(notices[0].params.message, /^reading/);
  notices.forEach(({ method, params }, i) => assert.deepEqual([method, params.progressToken, params.progress], ['notifications/progress', 'p', i + 1]));
});

test('an empty argument is one that was left out', async (t) => {
  const { ask } = await connect(t);
  const calls = [
    ['leaks', { files: [corpus('demo')] }, { ignore: '', 'noise-floor': '', format: '' }],
    ['why', { file, target: 'inflight' }, { avoid: '', offset: '' }],
    ['objects', { file }, { class: '', name: '', target: '', field: [''] }],
    ['summary', { file }, { under: '' }],
  ];
  for (const [name, given, empty] of calls) assert.equal(await ask(name, { ...given, ...empty }), await ask(name, given));
});

test("the protocol's version is agreed in a handshake, or stated in each request", () => {
  const offers = ['2024-11-05', '2025-06-18', '2026-07-28', '1.0'].map((protocolVersion) => request(1, 'initialize', { protocolVersion }));
  assert.deepEqual(replies(...offers).map(({ result }) => result.protocolVersion), ['2024-11-05', '2025-06-18', '2025-11-25', '2025-11-25']);

  const stating = (version) => ({ _meta: { 'io.modelcontextprotocol/protocolVersion': version, 'io.modelcontextprotocol/clientCapabilities': {} } });
  const [discovered, listed, called, refused] = replies(
    request(1, 'server/discover', stating('2026-07-28')),
    request(2, 'tools/list', stating('2026-07-28')),
    request(3, 'tools/call', { name: 'tree', arguments: { file: profile }, ...stating('2026-07-28') }),
    request(4, 'tools/list', stating('2099-01-01')),
  );
  assert.deepEqual([discovered, listed, called].map(({ result }) => [result.resultType, result.cacheScope]), [['complete', 'private'], ['complete', 'private'], ['complete', undefined]]);
  assert.deepEqual([refused.error.code, refused.error.data], [-32022, { supported: discovered.result.supportedVersions, requested: '2099-01-01' }]);
});
