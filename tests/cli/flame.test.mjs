import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { binary, corpus, folded, root, run, scratch, weigh } from '../support/heapflame.mjs';
import { app, writeProfile } from '../support/stacks.mjs';

const folder = scratch();
const profile = writeProfile(join(folder, 'app.heapprofile'), app);
const lines = (...args) => run(['flame', ...args, '--format', 'folded']).stdout.trimEnd().split('\n');
const complaint = (...args) => run(['flame', ...args], { status: 2 }).stderr;

test('folded output has every stack, widest first, with its location', () => {
  assert.deepEqual(lines(profile), [
    'main;load 100000',
    'main;load;parse /srv/app/parse.js:7 500000',
    'main;render;parse /srv/app/parse.js:7 150000',
    'main;render;paint 50000',
    'timer;tick 199900',
    'timer;speck 100',
  ]);
});

test('semicolons and line breaks in a name do not break folded output', () => {
  assert.deepEqual(lines(writeProfile(join(folder, 'odd'), [[['a;b', 'c\nd'], 1]])), ['a:b;c\\nd 1']);
});

test('several files are added together', () => {
  const stacks = folded(Array(300).fill(profile));
  assert.equal(stacks.length, app.length);
  assert.equal(weigh(stacks), 300e6);
});

test('pruning is relative to what --focus leaves', () => {
  assert.ok(lines(profile, '--min-percent', 1).includes('timer;(other) 100'));
  assert.deepEqual(lines(profile, '--min-percent', 1, '--focus', 'speck'), ['timer;speck 100']);
  assert.doesNotMatch(run(['flame', profile]).stdout, /speck/);
  assert.match(run(['flame', profile, '--focus', 'speck']).stdout, />speck · 100 B</);
});

test('--hide and --inverted combine, and keep the total', () => {
  const stacks = folded([profile, '--hide', 'load', '--hide', 'render', '--inverted']);
  assert.deepEqual(stacks[0], ['parse /srv/app/parse.js:7;main', 650_000]);
  assert.equal(weigh(stacks), 1e6);
});

test('--base gives two columns, and --growth what was gained', () => {
  const old = writeProfile(join(folder, 'old'), [[[['f', '/v1/a.js', 1]], 10], [['gone'], 5]]);
  const now = writeProfile(join(folder, 'new'), [[[['f', '/v2/a.js', 9]], 30]]);
  assert.deepEqual(lines(now, '--base', old), ['f /v2/a.js:9 10 30', 'gone 5 0']);
  assert.deepEqual(lines(now, '--base', old, '--growth'), ['f /v2/a.js:9 20']);
  assert.match(run(['flame', now, '--base', old]).stdout, />gone · -5 B</);
});

test('the ending of -o chooses the format', () => {
  const starts = { svg: '<?xml', html: '<!doctype', folded: 'main;', json: '{"$schema"', 'pb.gz': '\x1f\x8b' };
  for (const [ending, start] of Object.entries(starts)) {
    run(['flame', profile, '-o', join(folder, `out.${ending}`)]);
    assert.ok(readFileSync(join(folder, `out.${ending}`), 'latin1').startsWith(start), ending);
  }
});

test('a request that cannot be met says what to do', () => {
  assert.match(complaint(profile, '-o', join(folder, 'out.png')), /no flamegraph format ends in \.png[^]*--format/);
  assert.match(complaint(profile, '--focus', 'absent'), /no frame matches/);
  assert.match(complaint(profile, '--growth'), /Add --base/);
  assert.match(complaint(profile, '--base', join(folder, 'absent')), /absent/);
});

test('on a terminal the picture goes to a new file, and overwrites none', () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'app.svg'), 'mine');
  const { stdout } = spawnSync('script', ['-qec', `'${binary}' flame '${profile}'`, '/dev/null'], { cwd, encoding: 'utf8' });
  assert.match(stdout, /wrote app-2\.svg/);
  assert.deepEqual(readdirSync(cwd).sort(), ['app-2.svg', 'app.svg']);
  assert.equal(readFileSync(join(cwd, 'app.svg'), 'utf8'), 'mine');
});

test("speedscope output fits speedscope's schema, and has the same stacks as folded", () => {
  const schema = readFileSync(join(root, 'node_modules/speedscope/dist/release/file-format-schema.json'));
  const validate = new Ajv({ strict: false }).compile(JSON.parse(schema));
  for (const path of [profile, corpus('profiles/node20.heapprofile.gz'), writeProfile(join(folder, 'empty'), [])]) {
    const file = JSON.parse(run(['flame', path, '--format', 'speedscope']).stdout);
    assert.ok(validate(file), JSON.stringify(validate.errors));
    const { samples, weights, unit, endValue } = file.profiles[0];
    const text = ({ name, file, line }) => (file ? `${name} ${file}:${line}` : name);
    const stacks = samples.map((stack, i) => [stack.map((frame) => text(file.shared.frames[frame])).join(';'), weights[i]]);
    assert.deepEqual(stacks, folded([path]));
    assert.deepEqual([unit, endValue], ['bytes', weigh(stacks)]);
  }
});

test('two-column folded input is drawn as a differential, unless --metric picks a column', () => {
  const path = join(folder, 'change.folded');
  writeFileSync(path, 'a;b 10 40\na;c 20 0\n');
  assert.deepEqual(lines(path), ['a;b 10 40', 'a;c 20 0']);
  assert.deepEqual(lines(path, '--metric', 'before'), ['a;c 20', 'a;b 10']);
  assert.match(run(['flame', path]).stdout, />Gone</);
});

test('files that measure different things are not added', () => {
  writeFileSync(join(folder, 'cpu.folded'), 'a 1\n');
  assert.match(complaint(profile, join(folder, 'cpu.folded')), /cpu\.folded: .*cannot be added/);
});
