// How `baseline` and `check` take the files that they are given, whole or not.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { baselineOf, fails, file, limits, passes, prelude, profile, refusal, snapshot } from '../support/gate.mjs';
import { corpus, json, run } from '../support/heapflame.mjs';

const heap = snapshot({ 'server.js': `${prelude} const cache = sessions(2000); exports.get = (id) => cache[id];` });
const recording = corpus('profiles/node20.heapprofile.gz');
const kept = corpus('baselines/profile-v1.json');
const keptText = readFileSync(kept, 'utf8');
const edited = (changes) => file({ ...JSON.parse(keptText), ...changes });
const withBaseline = (path) => [recording, '--baseline', path, '--max-growth', '0'];

test('version 1 of a snapshot baseline opens', () => {
  const old = corpus('baselines/snapshot-v1.json');
  const content = JSON.parse(readFileSync(old));
  const answer = fails(heap, '--baseline', old, '--max-growth', '1GB', ...limits({ holder: 'server.js > cache', max_growth: 0 }));
  const [cache, total] = answer.results;
  const [low, high] = content.holders['(app) > server.js > cache: Array'].bytes;
  assert.deepEqual([cache.holders[0].bytes - cache.actual, cache.noise], [high, high - low]);
  assert.equal(answer.counted_bytes - total.actual, content.counted_bytes[1]);
});

test('version 1 of a profile baseline opens', () => {
  const { results } = passes(...withBaseline(kept), ...limits({ site: 'makeKept', max_growth: 0 }));
  assert.deepEqual(results.map((result) => [result.subject, result.actual]), [['total', 0], ['site allocate.js > makeKept', 0]]);
});

const reversed = (key, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
const variations = (text) => [
  gzipSync(text),
  `\ufeff${text}`,
  Buffer.from(`\ufeff${text}`, 'utf16le'),
  text.replaceAll('\n', '\r\n'),
  JSON.stringify(JSON.parse(text), reversed, '\t'),
  `> app@1.0.0 baseline\n\n${text}`,
];

test('ordinary variations of both files give the same answer', () => {
  const budgets = JSON.stringify({ max_growth: '1%', limits: [{ site: 'Kept', max_bytes: '1MB' }] }, null, 2);
  const answer = (base, rules, options) => json(['check', recording, '--baseline', base, '--budgets', rules], { status: 1, ...options });
  const wanted = answer(kept, file(budgets));
  for (const variation of variations(keptText)) assert.deepEqual(answer(file(variation), file(budgets)), wanted);
  for (const variation of variations(budgets)) assert.deepEqual(answer(kept, file(variation)), wanted);
  assert.deepEqual(answer('-', file(budgets), { input: keptText }), wanted);
  assert.deepEqual(answer(kept, '-', { input: budgets }), wanted);
});

test('a bad baseline is refused with its cause', () => {
  const cases = [
    [file({ sites: [1, 2], heapflame_baseline: 3 }), /format version 3, .* up to version 2\n.*Upgrade/],
    [file(''), /baseline is empty/],
    [file(keptText.slice(0, 500)), /line \d+: .*truncated/],
    [file(gzipSync(keptText).subarray(0, 200)), /truncated/],
    [file(keptText.replace('  "runs"', '<<<<<<< HEAD\n  "runs"')), /merge conflict/],
    [file('version https://git-lfs.github.com/spec/v1\n'), /LFS pointer/],
    [file(keptText + keptText), /second JSON document/],
    [file(keptText.replace(/ {4}"allocate.js".*/, '$&,\n$&')), /"allocate.js" is listed twice/],
    [file(keptText + ' '.repeat(17 << 20)), /limit of 16 MiB/],
    [edited({ counted_bytes: undefined }), /"counted_bytes" is missing/],
    [edited({ counted_bytes: -1 }), /not between 0 and/],
    [edited({ counted_bytes: [2, 1] }), /\[least, most\]/],
    [edited({ files: {} }), /"allocate.js" is not listed/],
    [edited({ sites: { ['a > '.repeat(300)]: { bytes: 1 } } }), /limit of 200 steps/],
    [dirname(kept), /folder/],
    [`${kept}.missing`, /No such file/],
  ];
  for (const [path, cause] of cases) assert.match(refusal(...withBaseline(path)), cause);
});

test('bad budgets are refused with their cause and line', () => {
  const rule = (content) => ({ limits: [content] });
  const cases = [
    ['{\n"max_total": "1GB",\n"max_grwth": "5%"\n}', /line 3: unknown key "max_grwth"\n.*Did you mean "max_growth"/],
    [rule({ class: 'A', maxCount: 1 }), /unknown key "maxCount"\n.*"max_count"/],
    [{ colour: 1 }, /unknown key "colour"\n.*max_total/],
    ['{"max_total": 1, "max_total": 2}', /"max_total" is here twice/],
    [{ max_growth: 0.05 }, /"5%", not 0.05/],
    [{ max_total: '5%' }, /"max_total" takes/],
    [{ max_total: '1,5MB' }, /not 1,5MB/],
    [{ max_total: -1 }, /not -1/],
    [rule({ class: 'A' }), /sets no limit/],
    [rule({ max_bytes: 1 }), /does not say what/],
    [rule({ class: 'A', file: 'a.js', max_bytes: 1 }), /both "class" and "file"/],
    [rule({ holder: 'a', max_count: 1 }), /only a class/],
    [rule({ class: '{a, b}', max_growth: 1 }), /plain objects/],
    [{ max_total: 1, ignore: [{ holder: 'a' }] }, /no "reason"/],
    [{ limits: Array(1001).fill({ class: 'A', max_count: 1 }) }, /limit of 1000 rules/],
    ['"limits": [\n{"max_total": "1GB"}\n', /line 1/],
    ['', /empty/],
    [{ limits: [] }, /no limit to check/],
  ];
  for (const [content, cause] of cases) assert.match(refusal(recording, '--budgets', file(content)), cause);
});

test('a limit that may have lost its unit gets a warning', () => {
  const warningOf = (limit) => run(['check', recording, '--baseline', kept, '--max-growth', limit], { status: [0, 1] }).stderr;
  assert.match(warningOf('5'), /means 5 bytes/);
  for (const limit of ['0', '5%', '5000']) assert.doesNotMatch(warningOf(limit), /means/);
});

test('a check that could not fail is refused', () => {
  assert.match(refusal(recording), /no limit to check/);
  assert.match(refusal(recording, '--baseline', kept), /no limit to check/);
  assert.match(refusal(recording, '--max-growth', '5%'), /needs --baseline/);
  assert.match(refusal(recording, '--baseline', kept, '--max-growth', 'lots'), /not 'lots'/);
  assert.match(refusal(profile({}, { sampleBytes: 0 }), '--max-total', '1GB'), /no samples/);
  assert.match(refusal(file('main;work 12\n', 'cpu.folded'), '--max-total', '1GB'), /needs whole bytes/);
});

test('a snapshot that could be salvaged is refused, and the old baseline stays whole', () => {
  const cut = file(readFileSync(heap).subarray(0, -5000), 'cut.heapsnapshot');
  run(['summary', cut]);
  assert.match(refusal(cut, '--max-total', '1GB'), /truncated, so it lacks names/);
  assert.match(refusal(heap, '--baseline', cut, '--max-growth', '1GB'), /truncated, so it lacks names/);
  const old = file(keptText);
  run(['baseline', heap, cut, '-o', old], { status: 2 });
  assert.equal(readFileSync(old, 'utf8'), keptText);
});

test('a snapshot or a profile can come to --baseline through a pipe', () => {
  for (const path of [heap, recording]) {
    const check = (base, options) => json(['check', path, '--baseline', base, '--max-growth', 0], options);
    assert.deepEqual(check('-', { input: readFileSync(path) }), check(path));
  }
  const { stderr } = run(['check', ...withBaseline('-'), '--metric', 'nothing'], { input: readFileSync(recording), status: 2 });
  assert.match(stderr, /^heapflame: standard input: this profile has no metric/);
});

test('an input is never overwritten', () => {
  const base = baselineOf(recording);
  assert.match(refusal(...withBaseline(base), '-o', base), /also an input/);
  assert.match(run(['baseline', heap, '-o', heap], { status: 2 }).stderr, /also an input/);
});
