// What `baseline` records of real programs, and what `check` concludes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { baselineOf, blamed, fails, file, limits, newPath, passes, prelude, profile, refusal, snapshot, write } from '../support/gate.mjs';
import { binary, json, run } from '../support/heapflame.mjs';

const server = (cached, more = '') => `${prelude}
const cache = new Map(sessions(${cached}).map((session) => [session.id, session]));
const store = require('store');
exports.get = (id) => cache.get(id) ?? store.get(id);
${more}`;
const store = (rows) => `const rows = new Array(${rows}).fill(0.5); exports.get = (id) => rows[id];`;
const app = (cached, { more, rows = 1000 } = {}) =>
  snapshot({ 'server.js': server(cached, more), 'node_modules/store/index.js': store(rows) });

const main = app(1000);
const grown = app(3000);
const baseline = baselineOf(main);
const against = (growth, base = baseline) => ['--baseline', base, '--max-growth', growth];
const near = (actual, wanted) => assert.ok(Math.abs(actual - wanted) < wanted / 8, `${actual} is not near ${wanted}`);

test('a baseline is small, sorted, repeatable, and free of secrets and paths', () => {
  const text = readFileSync(baseline, 'utf8');
  assert.ok(text.length < 64000);
  assert.equal(run(['baseline', main, '--threads', 1]).stdout, text);
  for (const secret of ['hunter2', dirname(main)]) assert.ok(!text.includes(secret), secret);
  const content = JSON.parse(text);
  assert.equal(content.v8, process.versions.v8.split('-')[0]);
  assert.equal(content.classes.Session.count, 1000);
  near(content.holders['(app) > server.js > cache: Map'].bytes, 1.1e6);
  assert.ok(content.files['server.js'].bytes > 1e6 && content.packages.store.bytes > 8000);
  assert.deepEqual(Object.keys(content.holders), Object.keys(content.holders).sort());
  assert.ok(!Object.keys(content.classes).some((name) => name.startsWith('{')));
});

test('the baseline of a program with thousands of holders stays under 64 kB, and still finds a leak', () => {
  const names = Array.from({ length: 3000 }, (_, i) => `table_${[...`${i}`].join('_').replace(/\d/g, (d) => 'abcdefghij'[d])}`);
  const tables = `${names.map((name) => `const ${name} = new Array(300).fill(1);`).join('\n')}\nexports.all = () => [${names}];`;
  const wide = baselineOf(app(0, { more: tables }));
  assert.ok(readFileSync(wide).length < 64000);
  const leaky = app(500, { more: tables });
  const { results } = fails(leaky, '--baseline', wide, ...limits({ holder: '*', max_growth: '1kB' }, { holder: 'table_*', max_growth: 0 }));
  const failed = results.filter((result) => !result.passed && result.subject.includes('server.js'));
  assert.deepEqual(failed.map((result) => result.subject), ['holder server.js > cache: Map']);
});

test('another run in another checkout passes', () => {
  const answer = passes(app(1000), ...against('50kB'));
  assert.deepEqual([answer.passed, answer.warnings, answer.accept_command], [true, [], null]);
});

test('growth fails by the name of its holder, against a baseline or a snapshot', () => {
  for (const base of [baseline, main]) {
    const [result] = fails(grown, ...against('5%', base)).results;
    assert.equal(result.subject, 'total, in server.js > cache: Map');
    near(result.actual, 2.2e6);
    near(result.holders[0].growth_bytes, 2.2e6);
    assert.equal(result.limit, Math.floor(JSON.parse(readFileSync(baseline)).counted_bytes * 0.05));
  }
});

test('a limit is kept to the byte', () => {
  const [{ actual }] = fails(grown, ...against('0')).results;
  passes(grown, ...against(actual));
  assert.match(run(['check', grown, ...against(actual - 1)], { status: 1 }).stdout, new RegExp(`${actual.toLocaleString('en')} B`));
});

test('engine memory is left out unless it is asked for, and nothing else is', () => {
  const total = json(['summary', main]).total_bytes;
  const answer = passes(main, '--max-total', total - 1);
  assert.equal(answer.counted_bytes + answer.engine_bytes, total);
  assert.equal(fails(main, '--max-total', total - 1, '--include-engine').results[0].actual, total);
  assert.equal(fails(main, ...limits({ holder: '(engine)', max_bytes: 0 })).results[0].actual, answer.engine_bytes);

  const functions = `exports.all = [${'(x) => x * x + [x, { x }].length,'.repeat(3000)}];`;
  const cold = app(1000, { more: functions });
  const warm = app(1000, { more: `${functions} exports.all.forEach((f) => f(1));` });
  passes(warm, ...against('100kB', cold));
  assert.match(fails(warm, ...against('100kB', cold), '--include-engine').results[0].subject, /\(compiled code\)/);
});

test('the printed command accepts the change, whatever the names of the files', () => {
  const odd = write(newPath("it's $(a) run.heapsnapshot"), readFileSync(grown));
  const base = write(newPath('base line.json'), readFileSync(baseline));
  const command = fails(odd, ...against('5%', base)).accept_command;
  assert.ok(run(['check', odd, ...against('5%', base)], { status: 1 }).stdout.includes(command));
  execFileSync('/bin/sh', ['-c', command], { env: { PATH: dirname(binary) } });
  passes(odd, ...against('0', base));
  assert.ok(!fails(grown, ...against('5%', main)).accept_command.includes(main), 'it would overwrite a snapshot');
});

test('several runs set the noise band', () => {
  const band = baselineOf(main, app(1300));
  const [low, high] = JSON.parse(readFileSync(band)).holders['(app) > server.js > cache: Map'].bytes;
  near(high - low, 330e3);
  const next = app(1500);
  fails(next, ...against('50kB'));
  near(passes(next, ...against('50kB', band)).results[0].noise, 330e3);
  fails(grown, ...against('50kB', band));
  assert.match(run(['baseline', main, grown]).stderr, /runs range from/);
});

test('shared objects that changed their holder are no growth, and do not hide a leak', () => {
  // The shorter path gets the sessions.
  const sharing = (list, queue, leaked) =>
    snapshot({
      'server.js': `${prelude}
      const all = sessions(3000), list = ${list}, queue = ${queue};
      const leak = Array.from({ length: ${leaked} }, (_, id) => ({ id }));
      exports.get = () => [list, queue, leak];`,
    });
  const before = baselineOf(sharing('all', '[[[all]]]', 0));
  const after = sharing('[[[all]]]', 'all', 10000);
  assert.ok(JSON.parse(readFileSync(before)).holders['(app) > server.js > list: Array'].bytes > 3e6);
  fails(after, ...limits({ holder: 'server.js > queue', max_bytes: '3MB' }));
  passes(after, '--baseline', before, ...limits({ holder: 'server.js > queue', max_growth: '50kB' }));
  const [result] = fails(after, ...against('100kB', before)).results;
  assert.equal(result.holders.length, 1);
  assert.match(result.subject, /leak: Array$/);
});

test('a renamed variable in a renamed file is blamed only for what it gained', () => {
  const source = server(1500).replaceAll('cache', 'known');
  const renamed = snapshot({ 'main.js': source, 'node_modules/store/index.js': store(1000) });
  const [result] = fails(renamed, ...against('100kB')).results;
  assert.deepEqual(blamed(result), ['main.js > known: Map']);
  near(result.holders[0].growth_bytes, 550e3);
});

test('files are the same files when a new one moves their common folder', () => {
  const sources = (cached) => ({
    'src/server.js': server(cached, "require('./util.js')"),
    'src/util.js': 'const table = new Array(9000).fill(1); exports.get = () => table;',
    'node_modules/store/index.js': store(1000),
  });
  const base = baselineOf(snapshot(sources(100)));
  const moved = snapshot({ 'server.js': "require('./src/server.js')", ...sources(1000) });
  const [result] = fails(moved, '--baseline', base, ...limits({ file: 'src/server.js', max_growth: '10%' })).results;
  near(result.limit, 11e3);
});

test('an object that has become a dictionary is blamed as one holder', () => {
  const keyed = (count) => app(0, { more: `const byName = {}; for (const s of sessions(${count})) byName['u' + s.id] = s; exports.all = () => byName;` });
  const [result] = fails(keyed(1000), ...against('100kB', baselineOf(keyed(8)))).results;
  assert.deepEqual(blamed(result), ['server.js > byName: Object']);
});

test("what Node holds is named by the app's callback", () => {
  const more = 'for (const session of sessions(1000)) setInterval(function sendHeartbeat() { return session; }, 1e6);';
  assert.match(fails(app(1000, { more }), ...against('5%')).results[0].subject, /timers.* with sendHeartbeat\(\)$/);
});

test('of two anonymous functions in one holder, the line is of the one that piles up', () => {
  const hooks = (count) => ({
    more: `const hooks = [() => 0];
      for (const session of sessions(${count})) hooks.push(() => session);
      exports.hooks = () => hooks;`,
  });
  const { stdout } = run(['check', app(1000, hooks(1000)), ...against('5%')], { status: 1 });
  assert.match(stdout, /hooks: Array \(\+1,001 × anonymous\(\) at \S*server\.js:9\)/);
});

test("Markdown gives the holder's line, and no command to run on a snapshot that its reader lacks", () => {
  const said = (format) => run(['check', grown, ...against('5%'), '--format', format], { status: 1 }).stdout;
  assert.match(said('markdown'), /cache: Map .*; cache is declared at server\.js:5\n/);
  assert.doesNotMatch(said('markdown'), /next:/);
  assert.match(said('text'), /next: heapflame why/);
});

test('each kind of rule measures its own subject', () => {
  const summary = json(['summary', grown]);
  const sessions = summary.classes.find((row) => row.name === 'Session');
  const actual = (rule) => fails(grown, '--baseline', baseline, ...limits(rule)).results[0].actual;
  assert.equal(actual({ class: 'Session', max_count: 2999 }), 3000);
  assert.equal(actual({ class: 'Sess*', max_bytes: '1kB' }), sessions.shallow_bytes);
  assert.equal(actual({ class: 'Session', max_growth: '199%' }), (sessions.shallow_bytes * 2) / 3);
  assert.equal(actual({ category: 'strings', max_bytes: 1 }), summary.categories.strings);
  for (const holder of ['cache', 'cache: Map', 'server.js > cache', 'server.js > cache: Map', 'ca*e'])
    near(actual({ holder, max_bytes: '1MB' }), 3.3e6);
  near(actual({ holder: 'Session.token', max_bytes: '1MB' }), 3e6);
  near(actual({ file: 'server.js', max_growth: '1MB' }), 2.2e6);
  near(actual({ package: 'store', max_bytes: 1 }), 9000);
  passes(grown, ...limits({ class: 'Session', max_count: 3000 }, { package: 'store', max_bytes: '1MB' }));
});

test('failures come first, and a class is traced to its holder', () => {
  const { results } = fails(grown, '--max-total', '1GB', ...limits({ class: 'Session', max_count: 1 }));
  assert.deepEqual(
    results.map((result) => [result.subject, result.passed]),
    [['class Session, in server.js > cache: Map', false], ['total', true]],
  );
});

test('a rule that matches nothing gives no verdict, unless it may', () => {
  for (const rule of [{ class: 'Sesion', max_count: 0 }, { holder: 'renamed', max_bytes: 1 }, { file: 'gone.js', max_bytes: 1 }]) {
    const { stdout, stderr } = run(['check', main, ...limits(rule), '--format', 'junit'], { status: 2 });
    assert.equal(stdout, '');
    assert.match(stderr, rule.class ? /"Sesion" matches nothing in this snapshot; did you mean "Session"\?/ : /matches nothing/);
    assert.deepEqual(passes(main, ...limits({ ...rule, may_be_absent: true })).warnings, []);
  }
});

test('an ignored holder is left out, and other growth is not', () => {
  const budgets = ['--budgets', file({ max_growth: '100kB', ignore: [{ holder: 'server.js > cache', reason: 'bounded' }] })];
  near(passes(grown, '--baseline', baseline, ...budgets).ignored_bytes, 3.3e6);
  const [result] = fails(app(10, { rows: 50000 }), '--baseline', baseline, ...budgets).results;
  assert.deepEqual(blamed(result), ['(packages) > store > index.js > rows: Array']);
});

test('a baseline from another V8 is a warning, which Markdown repeats', () => {
  const other = file({ ...JSON.parse(readFileSync(baseline)), v8: '7.8.279.23' });
  assert.match(passes(main, ...against('0', other)).warnings[0], /from V8 7\.8\.279\.23 and .* from V8 \d+/);
  const { stdout } = run(['check', main, ...against('0', other), '--format', 'markdown']);
  assert.equal(stdout.match(/Warning:.*V8 7\.8/g).length, 1);
});

test('a profile may differ by its sampling noise, and a finer one by less', () => {
  const sites = (bytes, options) => profile({ 'lib/json.js parse': bytes, 'main.js load': 1e6 }, options);
  const base = baselineOf(sites(4e6));
  passes(sites(5e6, { root: '/home/ci/build', line: 40 }), ...against('0', base));
  const [result] = fails(sites(8e6, { root: '/home/ci/build', line: 40 }), ...against('0', base)).results;
  assert.deepEqual([result.subject, result.actual], ['total, in lib/json.js > parse', 4e6]);
  const fine = { sampleBytes: 1024 };
  fails(sites(5e6, fine), ...against('0', sites(4e6, fine)));
  passes(sites(4e6), ...limits({ site: 'parse', max_bytes: '3.5MB' }));
  fails(sites(4e6), ...limits({ site: 'json.js > parse', max_bytes: '2MB' }));
  assert.match(refusal(main, ...against('0', base)), /is of a profile and .* of a snapshot/);
});

test('names stay text in every format', () => {
  const name = 'a > <b>]]>&"|`\u001b[31m\n';
  const odd = profile({ [`main.js ${name}`]: 9e6 });
  passes(odd, '--baseline', baselineOf(odd), ...limits({ site: '*', max_growth: 0 }));
  const output = (format) => run(['check', odd, '--max-total', '1MB', '--format', format], { status: 1 }).stdout;
  for (const format of ['text', 'markdown', 'csv', 'junit']) assert.ok(!output(format).includes('\u001b'), format);
  assert.ok(output('markdown').includes('\\<b\\>'));
  const failure = execFileSync('xmllint', ['--xpath', 'string(//failure)', '-'], { input: output('junit'), encoding: 'utf8' });
  assert.ok(failure.includes('<b>]]>&"|`\\u001b'), failure);
});

test('JUnit has a test for each result, and the log says that one failed', () => {
  const report = write(newPath('memory.xml'), '');
  const done = run(['check', grown, ...against('5%'), '--max-total', '1GB', '-o', report], { status: 1 });
  assert.match(done.stderr, /1 of 2 checks failed/);
  const query = (path) => execFileSync('xmllint', ['--xpath', path, report], { encoding: 'utf8' }).trim();
  assert.equal(query('concat(count(//testcase), //testsuite/@tests, count(//failure), //testsuite/@failures)'), '2211');
  assert.match(query('string(//testcase[@name="max_growth"]/failure)'), /cache: Map[^]*heapflame baseline/);
});
