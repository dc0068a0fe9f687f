// Files as people really have them: the same answer, a salvage, or a refusal with a next step.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, closeSync, copyFileSync, openSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { binary, corpus, json, run, scratch } from '../support/heapflame.mjs';
import { reasons } from '../support/skips.mjs';
import { program } from '../support/synthetic.mjs';

const folder = scratch();
const snapshot = `${program(3)}`;
const profile = gunzipSync(readFileSync(corpus('profiles/node20.heapprofile.gz'))).toString();
const sanitized = Boolean(process.env.HEAPFLAME_SANITIZER) && reasons.addressSpace;

const zstd = (input, ...flags) => execFileSync('zstd', flags, { input, maxBuffer: 1 << 30 });
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const halves = (text) => [text.slice(0, 999), text.slice(999)];
const reversed = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

function saved(bytes, name = 'input') {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

function edited(change) {
  const content = JSON.parse(snapshot);
  change(content);
  return JSON.stringify(content);
}

const variations = {
  gzip: gzipSync,
  'gzip in two members': (text) => Buffer.concat(halves(text).map((half) => gzipSync(half))),
  'gzip padded with zeros': (text) => Buffer.concat([gzipSync(text), Buffer.alloc(512)]),
  'gzip twice': (text) => gzipSync(gzipSync(text)),
  'zstd in two frames': (text) => Buffer.concat(halves(text).map((half) => zstd(half))),
  'zstd with a long window': (text) => zstd(text, '--long=28'),
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16': utf16,
  'big-endian UTF-16': (text) => utf16(text).swap16(),
  'pretty-printing with CRLF': (text) => JSON.stringify(JSON.parse(text), null, 2).replaceAll('\n', '\r\n'),
  'keys in reverse': (text) => JSON.stringify(JSON.parse(text, reversed)),
  'log lines first': (text) => `Debugger attached.\n\nlistening on {port}\n${text}`,
  'all that PowerShell does, then gzip': (text) => gzipSync(utf16(`Debugger attached.\r\n${text}\r\n`)),
};
for (const [name, vary] of Object.entries(variations))
  test(`${name} changes nothing`, () => {
    for (const text of [snapshot, profile]) {
      const wanted = json(['summary', saved(text)]);
      assert.deepEqual(json(['summary', saved(vary(text), 'any name.txt')]), wanted);
      assert.deepEqual(json(['summary', '-'], { input: vary(text) }), wanted);
    }
  });

test("the header's counts are only hints", () => {
  const wanted = json(['summary', saved(snapshot)]);
  for (const count of [0, 5, 2e9, 1e30, -1, null]) {
    const path = saved(edited((s) => Object.assign(s.snapshot, { node_count: count, edge_count: count })));
    assert.deepEqual(json(['summary', path, '--max-memory', '20MB']), wanted);
  }
});

test('a snapshot that is cut anywhere is salvaged after its edges, and refused before', () => {
  const total = json(['summary', saved(snapshot)]).total_bytes;
  const graphEnd = snapshot.indexOf('],\n"trace_function_infos"') + 1;
  const cuts = Array.from({ length: snapshot.length / 41 - 1 }, (_, i) => 41 * i + 20);
  for (const length of [...cuts, graphEnd - 1, graphEnd, snapshot.length - 1]) {
    const status = length < graphEnd ? 2 : 0;
    const done = run(['summary', saved(snapshot.slice(0, length)), '--format', 'json'], { status });
    assert.match(done.stderr, /truncated/);
    if (status === 0) assert.equal(JSON.parse(done.stdout).total_bytes, total);
  }
});

test('a salvage counts the lost names, in every format that has room for it', () => {
  const lost = JSON.parse(snapshot).strings.slice(-10);
  const cut = snapshot.slice(0, snapshot.lastIndexOf(JSON.stringify(lost[0])));
  const warning = /truncated after its edges, and 10 of its \d+ names are missing/;
  assert.match(json(['summary', saved(cut)]).warnings[0], warning);
  assert.match(run(['summary', saved(cut), '--format', 'markdown']).stdout, warning);
  assert.match(run(['summary', saved(gzipSync(snapshot).subarray(0, -60))]).stderr, /truncated after its edges/);
});

test('a gate refuses a salvaged snapshot', () => {
  const cut = saved(snapshot.slice(0, -50));
  for (const words of [['check', cut, '--max-total', '1GB'], ['baseline', cut]])
    assert.match(run(words, { status: 2 }).stderr, /truncated/);
});

test('baselines and budgets take the same variations', () => {
  const path = saved(snapshot, 'run');
  const baseline = run(['baseline', saved(`${program(1)}`)]).stdout;
  const budgets = JSON.stringify({ max_growth: '5%', limits: [{ class: 'Session', max_count: 1 }] });
  const check = (vary) =>
    json(['check', path, '--baseline', saved(vary(baseline), 'a'), '--budgets', saved(vary(budgets), 'b')], { status: 1 });
  const wanted = check(String);
  for (const [name, vary] of Object.entries(variations)) assert.deepEqual(check(vary), wanted, name);
});

function damaged(bytes) {
  bytes[bytes.length - 6] ^= 1; // in the checksum
  return bytes;
}

const endless = (start, unit, compress) =>
  Buffer.concat([compress(start), ...Array(300).fill(compress(Buffer.alloc(1 << 24, unit)))]);

const refusals = {
  'an empty file': [() => '', /empty\n.*died/],
  'a cut in the nodes': [() => snapshot.slice(0, 1200), /truncated after \d+ of its \d+ nodes/],
  'a cut in the edges': [() => snapshot.slice(0, snapshot.indexOf('"edges"') + 99), /after \d+ of its \d+ edges/],
  'a cut profile': [() => profile.slice(0, 900), /truncated/],
  'a Git LFS pointer': [() => 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n', /git lfs pull/],
  "JavaScriptCore's format": [() => '{"version":2,"type":"Inspector","nodes":[0,0,0,0]}', /JavaScriptCore/],
  'two snapshots in one file': [() => snapshot + snapshot, new RegExp(`byte ${snapshot.length}: a second`)],
  'an edge to nowhere': [() => edited((s) => (s.edges[5] = 7e6)), /edge points to node 1000000/],
  'an edge into the middle of a node': [() => edited((s) => s.edges[5]++), /not the start of a node/],
  'a name out of range': [() => edited((s) => (s.nodes[8] = 9999)), /9999, is out of range/],
  'a type out of range': [() => edited((s) => (s.nodes[7] = 99)), /type, 99, is out of range/],
  'a negative size': [() => edited((s) => (s.nodes[10] = -8)), /size, -8, is out of range/],
  'edge counts that do not add up': [() => edited((s) => s.nodes[4]++), /edge counts add up to/],
  'a compressed tar archive': [
    () => gzipSync(execFileSync('tar', ['-cC', folder, basename(saved(snapshot))])),
    /a tar archive\n.*tar -xf/,
  ],
  'UTF-16 without a BOM': [() => utf16(snapshot).subarray(2), /UTF-16 without a byte order mark.*\n.*iconv/],
  'big-endian UTF-16 without a BOM': [() => utf16(profile).swap16().subarray(2), /UTF-16 without a byte order mark/],
  'a zip archive': [() => `PK\x03\x04\x14\0\0\0\0\0\n${snapshot}`, /a zip archive\n.*unzip/],
  'a zstd header that asks for 2 GiB': [() => Buffer.from('28b52ffd00a8010000', 'hex'), /window past the limit/],
  'a wrong gzip checksum': [() => damaged(gzipSync(snapshot)), /gzip data is damaged/],
  'endless nesting': [() => `{"snapshot":{"a":${'['.repeat(200_000)}`, /nested deeper than the limit/],
  'gzip that expands without end': [() => endless('{"snapshot":{', ' ', gzipSync), /limit of 256 MiB|expands/],
  'zstd that expands without end': [() => endless('{"snapshot":{"a":[', `"${'a'.repeat(1021)}",`, zstd), /expands/],
  'two layers that each stay under the limit': [
    () => gzipSync(endless('{"snapshot":{"a":[', `"${'a'.repeat(1021)}",`, (part) => gzipSync(part, { level: 1 }))),
    /expands more than 500 times/,
  ],
};
for (const [name, [make, cause]] of Object.entries(refusals))
  test(`${name} is refused with its cause and a next step`, () => {
    const done = run(['summary', saved(make())], { status: 2, timeout: 60_000 });
    assert.match(done.stderr, cause);
    assert.match(done.stderr, /^heapflame: .*input: .*\n {2}\S.*\.\n$/);
    assert.equal(done.stdout, '');
  });

test('an error message that was saved as a snapshot is not drawn as one stack', () => {
  const message = 'command terminated with exit code 137\n';
  assert.match(run([saved(message, 'failed.heapsnapshot')], { status: 2 }).stderr, /looks like a log/);
  for (const name of ['flat.folded', 'app.heapsnapshot.folded']) assert.match(run([saved(message, name)]).stdout, /137/);
});

test('a folder and a forbidden file are refused with a next step', () => {
  assert.match(run(['summary', folder], { status: 2 }).stderr, /is a folder\n.*heapflame leaks/);
  const [copy, path] = [join(folder, 'heapflame'), saved(snapshot, 'private')];
  copyFileSync(binary, copy); // where another user can reach it, since root may read anything
  chmodSync(folder, 0o755);
  chmodSync(path, 0);
  const done = spawnSync(copy, ['summary', path], { encoding: 'utf8', uid: process.getuid() || 65534 });
  assert.match(done.stderr, /Permission denied\n.*run as that user/);
});

test('a file that shrinks while it is read is an error', async () => {
  const path = saved(snapshot.replace('"nodes"', `"padding":[${'"text",'.repeat(2e7)}0],"nodes"`), 'shrinking');
  const descriptor = openSync(path, 'r');
  const child = spawn(binary, ['summary', '-'], { stdio: [descriptor, 'ignore', 'pipe'] });
  const message = child.stderr.toArray();
  while (/^pos:\s*0$/m.test(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'))); // the position is shared
  truncateSync(path, 1000);
  assert.deepEqual(await once(child, 'exit'), [2, null]);
  assert.match(`${await message}`, /shrank/);
  closeSync(descriptor);
});

const hungry = () => saved(endless('{"nodes":[', '0,', zstd));

test('--max-memory stops a file that needs more, and counts the decompressor', () => {
  for (const path of [hungry(), saved(zstd(snapshot, '--long=28'), 'wide')])
    assert.match(
      run(['summary', path, '--max-memory', '50MB'], { status: 2 }).stderr,
      /more than the 50.0 MB that --max-memory allows\n.*Raise --max-memory/,
    );
});

test('a resource limit gives a message, not a signal', { skip: sanitized }, () => {
  for (const flag of ['-v', '-d']) {
    const script = `ulimit ${flag} 300000 && exec "$0" summary "$1"`;
    const done = spawnSync('sh', ['-c', script, binary, hungry()], { encoding: 'utf8' });
    assert.equal(done.status, 2);
    assert.match(done.stderr, /out of memory.*\n.*larger machine/);
  }
});
