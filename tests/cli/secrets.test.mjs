// Searches the bytes of everything that is made to be shared for the secrets that corpus/secrets plants.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { corpus, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';

const secretsIn = (bytes) => [...new Set(bytes.toString('latin1').match(/.{0,40}secret(?!s\b)[a-z]+/gi))];

// An answer has status 0 or 1, so a command that refuses its target does not pass for one that hides.
function assertNoSecret(args, status = [0, 1]) {
  const { stdout, stderr } = run(args, { status, encoding: 'buffer' });
  assert.ok((status === 2 ? stderr : stdout).length, args.join(' '));
  const isGzip = stdout[0] === 0x1f && stdout[1] === 0x8b;
  assert.deepEqual(secretsIn(Buffer.concat([isGzip ? gunzipSync(stdout) : stdout, stderr])), [], args.join(' '));
}

const everything = ['--limit', 0, '--format', 'json'];

for (const [host, fewestPlanted] of [['node', 40], ['page', 40]]) {
  const folder = recording(corpus(`secrets/${host}.js`));
  const series = [1, 2, 3].map((number) => join(folder, `${number}.heapsnapshot`));
  const [first, , last] = series;
  const [profile, cpuProfile, timeline] = ['heapprofile', 'cpuprofile', 'heaptimeline'].map((ending) => join(folder, `profiles/app.${ending}`));
  const budgets = join(scratch(), 'budgets.json');
  writeFileSync(budgets, JSON.stringify({ limits: [{ holder: '*', max_growth: '1kB' }, { class: '*', max_growth: '1kB' }, { holder: 'SECRET', max_bytes: 1, may_be_absent: true }] }));

  test(`${host}: the secrets are in the snapshot, and --show-strings shows them`, () => {
    assert.ok(new Set(readFileSync(last, 'latin1').match(/SECRET[a-z]+/g)).size >= fewestPlanted);
    assert.ok(weigh(folded([last, '--show-strings']), '.SECRETkey@example.com: Array') > 100_000);
    assert.ok(weigh(folded([last]), 'byKey: Object;[key]: Array') > 1_000_000);
  });

  const commands = {
    overview: [['overview', last, ...everything], [last]],
    summary: [['summary', last, ...everything]],
    flamegraphs: [
      ...['folded', 'speedscope', 'pprof', 'svg'].map((format) => ['flame', last, '--format', format]),
      ['flame', last, '--view', 'dominators', '--format', 'speedscope'],
      ['flame', timeline, '--view', 'allocations', '--format', 'speedscope'],
    ],
    reports: [['report', ...series, '-o', '-'], ['report', timeline, '-o', '-'], ['report', profile, '-o', '-']],
    findings: [['leaks', ...series, '--noise-floor', '1kB', ...everything], ['leaks', ...series], ['diff', first, last, ...everything]],
    why: ['rows', 'held', 'kept', '(compiled code)', '(string)', '(symbol)', 'Array'].map((target) => ['why', last, target, ...everything]),
    'why --internals': ['rows', 'held', '(compiled code)', '(string)', 'Array'].map((target) => ['why', last, target, '--internals', ...everything]),
    gate: [['baseline', last], ['baseline', profile], ['check', last, '--baseline', first, '--budgets', budgets, '--format', 'markdown']],
    profiles: [profile, cpuProfile].flatMap((file) => [['summary', file, ...everything], ['flame', file, '--format', 'speedscope']]),
  };
  for (const [name, calls] of Object.entries(commands)) test(`${host}: no secret is in ${name}`, () => calls.forEach((args) => assertNoSecret(args)));

  test(`${host}: no secret is suggested for a target that is nearly one`, () => {
    for (const target of ['{SECRET@EXAMPLE.COM, ROLE}', 'SECRET@EXAMPLE.COM', 'ROWS > SECRET']) assertNoSecret(['why', last, target], 2);
  });

  test(`${host}: hiding a name changes no size`, () => {
    assert.equal(weigh(folded([last])), json(['summary', last]).total_bytes);
  });
}
