// No output is ever lost or half written, and a file's text stays text in each of them.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { Snapshot, program } from '../support/synthetic.mjs';

const inputs = scratch();
function saved(name, snapshot) {
  fs.writeFileSync(join(inputs, name), `${snapshot}`);
  return join(inputs, name);
}

const small = saved('small', program(3));
const crowd = new Snapshot();
for (let i = 0; i < 400_000; i++) crowd.edge(crowd.global, 'element', i, crowd.object('Item'));
const large = saved('large', crowd);

const OLD = run(['summary', small, '--limit', 1, '--format', 'json']).stdout;

// An output that exists already, alone in its folder.
function oldOutput() {
  const folder = scratch();
  const path = join(folder, 'out.json');
  fs.writeFileSync(path, OLD, { mode: 0o600 });
  const assertUntouched = () => {
    assert.deepEqual(fs.readdirSync(folder), ['out.json']);
    assert.equal(fs.readFileSync(path, 'utf8'), OLD);
  };
  return { folder, path, assertUntouched };
}

// Signals a run once it writes. On a busy machine the run may finish first: then it tries again.
async function interrupted(signal) {
  for (let attempt = 0; attempt < 10; attempt++) {
    const output = oldOutput();
    const child = spawn(binary, ['objects', large, '-o', output.path]);
    const writing = (name) => fs.statSync(join(output.folder, name), { throwIfNoEntry: false })?.size > OLD.length;
    for (const end = Date.now() + 60_000; !fs.readdirSync(output.folder).some(writing) && Date.now() < end; );
    child.kill(signal);
    const ending = await once(child, 'exit');
    const written = fs.readFileSync(output.path, 'utf8');
    if (written === OLD) return { ...output, ending };
    assert.ok(JSON.parse(written).objects.length >= 400_000, 'the output is half written');
  }
  assert.fail(`${signal} never stopped a run`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  test(`${signal} in the middle of writing leaves the old output whole`, async () => {
    const { ending, assertUntouched } = await interrupted(signal);
    assert.deepEqual(ending, [null, signal]);
    assertUntouched();
  });

test('a write that fails half way leaves the old output whole', () => {
  const { path, assertUntouched } = oldOutput();
  for (const command of ['objects', 'report', 'export']) {
    const done = spawnSync('sh', ['-c', 'ulimit -f 8 && exec "$@"', 'sh', binary, command, small, '-o', path]);
    assert.equal(done.status, 2);
    assert.match(`${done.stderr}`, /out\.json: cannot write/);
    assertUntouched();
  }
});

test('a full disk is an error', () => {
  const stdio = ['ignore', fs.openSync('/dev/full', 'w'), 'pipe'];
  for (const words of [['summary', small], ['flame', small], ['report', small, '-o', '-'], ['--help']])
    assert.match(run(words, { status: 2, stdio }).stderr, /No space left.*\n.*Free some space/);
});

test('a closed pipe ends the program quietly', () => {
  const script = 'set -o pipefail; "$0" objects "$1" --limit 0 --format csv | head -c 2';
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, binary, large], { encoding: 'utf8' });
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: 'id', stderr: '' });
});

test('an input is never overwritten, under any of its names', () => {
  const folder = scratch();
  const [first, second, link] = ['1.heapsnapshot', '2.heapsnapshot', 'link'].map((name) => join(folder, name));
  for (const path of [first, second]) fs.copyFileSync(small, path);
  fs.symlinkSync(first, link);
  const stdio = [fs.openSync(first, 'r'), 'pipe', 'pipe'];
  for (const words of [['summary', first], ['summary', '-'], ['flame', second, '--base', first], ['leaks', folder]])
    assert.match(run([...words, '-o', link], { status: 2, stdio }).stderr, /would be overwritten/);
  assert.deepEqual(fs.readFileSync(first), fs.readFileSync(small));
});

test('nor is the first of a wildcard, when the name after -o was forgotten', () => {
  const paths = ['1', '2', '3'].map((name) => join(inputs, `forgotten-${name}.heapsnapshot`));
  for (const path of paths) fs.copyFileSync(small, path);
  for (const [command, count] of [['report', 3], ['leaks', 3], ['flame', 3], ['baseline', 2], ['export', 2]])
    assert.match(run([command, '-o', ...paths.slice(0, count)], { status: 2 }).stderr, /is a heap snapshot.*\n.*name after -o missing/);
  assert.deepEqual(fs.readFileSync(paths[0]), fs.readFileSync(small));
});

test("nobody else's file is replaced", () => {
  const folder = scratch();
  execFileSync('sqlite3', [join(folder, 'db'), 'CREATE TABLE totals (x)']);
  const others = [
    ['summary', 'app.js', 'start();\n'],
    ['summary', 'notes.txt', 'Ask about the 2\nmissing invoices 3\n'],
    ['summary', 'README.md', '# Shop\n\nIt needs 200 MB. Check that with heapflame.\n'],
    ['summary', 'orders.csv', 'id,name,count,total\n1,tea,2,9\n'],
    ['baseline', 'package.json', '{"name": "shop", "devDependencies": {"heapflame": "1"}}\n'],
    ['flame', 'logo.svg', '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"></svg>\n'],
    ['report', 'index.html', '<!doctype html>\n<title>heapflame</title>\n'],
    ['export', 'shop.sqlite', fs.readFileSync(join(folder, 'db'))],
    ['flame', 'cpu.pb', Buffer.from('0a0408011002' + '12060a0101120105' + '3200' + '320161' + '320162', 'hex')],
    ['redact', 'server.js', 'start();\n'],
  ];
  for (const [command, name, contents] of others) {
    fs.writeFileSync(join(folder, name), contents);
    assert.match(run([command, small, '-o', join(folder, name)], { status: 2 }).stderr, /would be overwritten/, name);
    assert.deepEqual(fs.readFileSync(join(folder, name)), Buffer.from(contents));
  }
});

test('every output of ours is replaced', () => {
  const folder = scratch();
  const snapshots = [1, 3, 5].map((age) => saved(`age-${age}`, program(age)));
  const profiles = [1, 2, 3].map((n) => saved(`${n}.folded`, `main;load ${n * 1e6}\nmain 1\n`));
  const questions = [
    ...[small, profiles[0]].flatMap((file) => [['overview', file], ['summary', file], ['tree', file]]),
    ...[snapshots, profiles].flatMap((files) => [['diff', files[0], files[1]], ['leaks', files[0], files[1]], ['leaks', ...files]]),
    ...['1GB', '1'].map((size) => ['check', small, '--max-total', size]),
    ['objects', small], ['objects', small, '--name', 'absent'], ['strings', small], ['why', small, 'sessions'], ['show', small, 'sessions'],
  ];
  const outputs = [
    ...questions.flatMap((words) => ['txt', 'md', 'json', 'csv'].map((ending) => [words, ending])),
    ...['svg', 'html', 'folded', 'txt', 'pb.gz', 'speedscope.json'].map((ending) => [['flame', small], ending]),
    [['check', small, '--max-total', '1GB'], 'xml'], [['report', small], 'html'], [['baseline', small], 'json'], [['export', small], 'db'],
  ];
  for (const [i, [words, ending]] of outputs.entries())
    for (let turn = 0; turn < 2; turn++) run([...words, '-o', join(folder, `${i}.${ending}`)], { status: [0, 1] });
});

test('only its owner may read an output that has values', () => {
  const path = join(scratch(), 'out');
  const modeAfter = (...words) => {
    fs.writeFileSync(path, '');
    fs.chmodSync(path, 0o644);
    run([...words, '-o', path]);
    return fs.statSync(path).mode & 0o777;
  };
  for (const [command, ...more] of [['strings'], ['objects'], ['show', 'sessions'], ['flame', '--show-strings'], ['report', '--embed-source']])
    assert.equal(modeAfter(command, small, ...more), 0o600, command);
  assert.equal(modeAfter('flame', small), 0o644);
});

test('an empty value is an error, since it would change the answer', () => {
  for (const words of [['leaks', small, large, '--ignore', ''], ['objects', small, '--class='], ['summary', small, '--under', ''], ['tree', small, '']])
    assert.match(run(words, { status: 2 }).stderr, /empty/);
});

test('a pattern that takes too many steps is an error, and not a miss', () => {
  const stacks = saved('letters.folded', `${'a'.repeat(60)}! 1\n`);
  assert.match(run(['flame', stacks, '--focus', '^(a+)+$|!'], { status: 2 }).stderr, /too many steps/);
});

test('replacing an output keeps its mode, and a link to it', () => {
  const { folder, path } = oldOutput();
  fs.symlinkSync(path, join(folder, 'link.json'));
  run(['summary', small, '-o', join(folder, 'link.json')]);
  assert.equal(JSON.parse(fs.readFileSync(path, 'utf8')).schema, 1);
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
});

const hostile = '=1+1\x1b[2J<img src=x>]]></script>\n|`$(touch ran)\'";\u202e\udc00\0';
const series = [1, 3, 5].map((age) => saved(`-it's <b>\x1b[1m${age}`, program(age, (name) => hostile + name)));
const newest = series.at(-1);
const documents = [
  ['overview', newest],
  ['summary', newest],
  ['objects', newest],
  ['strings', newest, '--match', '.'],
  ['why', newest, 'Link'],
  ['show', newest, 'sessions'],
  ['check', newest, '--baseline', series[0], '--max-growth', '1%'],
  ['diff', series[0], newest],
  ['leaks', ...series, '--show-strings'],
];

function written(words, format) {
  const { stdout } = run([...words, '--format', format], { status: [0, 1], encoding: 'buffer' });
  const text = new TextDecoder('utf-8', { fatal: true }).decode(stdout);
  assert.doesNotMatch(text, /[^\n\t\P{Cc}]|\u202e/u, `${words[0]} as ${format}`);
  return text;
}

test('hostile names stay text in every table', () => {
  for (const words of documents) {
    assert.doesNotMatch(written(words, 'text'), /^\|`/m);
    assert.equal(JSON.parse(written(words, 'json')).schema, 1);
    assert.doesNotMatch(written(words, 'csv').replace(/"(.)([^"]|"")*"/g, '$1'), /(^|,)[=+@]/m);
    const prose = written(words, 'markdown').replace(/^ {3}- `.*`$|(?<!\\)`[^`\n\\]*`/gm, '');
    assert.doesNotMatch(prose, /(?<!\\)(<img|<b>|`)/);
  }
  assert.doesNotMatch(written(documents.find(([name]) => name === 'check'), 'junit'), /<img|<b>|]]>/);
  const names = json(['summary', newest]).classes.map(({ name }) => name);
  assert.ok(names.some((name) => name.startsWith(hostile.slice(0, -2))));
});

test('hostile names stay text in every picture', () => {
  for (const format of ['svg', 'html', 'speedscope'])
    assert.doesNotMatch(written(['flame', newest, '--show-strings'], format), /<img|<b>|]]><\/script>\\n/);
  assert.doesNotMatch(run(['report', ...series, '-o', '-']).stdout, /<img|'s <b>/);
  assert.equal(weigh(folded([newest, '--show-strings'])), json(['summary', newest]).total_bytes);
});

test('a suggested command runs as printed, whatever the names', () => {
  const name = (text) => `$(touch ran)'"\`; é${text}`;
  const paths = [1, 3, 5].map((age) => saved(name(age), program(age, name)));
  const commands = [...run(['leaks', ...paths], { status: 1 }).stdout.matchAll(/next: heapflame (.*)/g)];
  assert.equal(commands.length, 4);
  for (const [, words] of commands)
    assert.match(execFileSync('sh', ['-c', `"$0" ${words}`, binary], { cwd: inputs, encoding: 'utf8' }), /retain/);
  assert.ok(!fs.existsSync(join(inputs, 'ran')));
});

test('an error message carries no escape codes from the file or its name', () => {
  const { stderr } = run(['summary', saved('\x1b[2J', '{"snapshot":{"meta":{"\\u001b[2J":1,"node_fields":3')], { status: 2 });
  assert.ok(stderr.includes('\\u001b[2J') && !stderr.includes('\x1b'));
});
