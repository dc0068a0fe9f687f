// Series as users bring them: in any order, twice, mixed, damaged, and with a log of RSS.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assertAccounted, corpus, json, run, scratch } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';
import { Snapshot } from '../support/synthetic.mjs';

const app = (leaks) => `class Handle {}
const cache = [], handles = [];
exports.state = () => [cache, handles];
for (let round = 0; round < 3; round++) {
  for (let i = 0; i < ${leaks ? 300 : 0}; i++) cache.push({ body: text(1000, i) });
  for (let i = 0; i < 40; i++) handles.push(new Handle());
  snapshot();
}`;
const leaky = runProgram({ 'app.js': app(true) });
const [healthy, twin] = [0, 1].map(() => runProgram({ 'app.js': app(false) }));
const all = (program) => [1, 2, 3].map(program.at);
const names = (series) => series.files.map((file) => basename(file, '.heapsnapshot'));

// A new folder with a copy of each file under its key.
function folderOf(files) {
  const folder = scratch();
  for (const [name, path] of Object.entries(files)) copyFileSync(path, join(folder, `${name}.heapsnapshot`));
  return folder;
}

function fileOf(contents) {
  const path = join(scratch(), 'bad.heapsnapshot');
  writeFileSync(path, contents);
  return path;
}

const expected = json(['leaks', leaky.folder], { status: 1 });

test('the order comes from the ids, whatever the names and the arguments say', () => {
  const folder = folderOf({ baseline: leaky.at(1), target: leaky.at(2), final: leaky.at(3) });
  assert.deepEqual(names(json(['leaks', folder], { status: 1 }).series[0]), ['baseline', 'target', 'final']);
  assert.match(run(['leaks', folder], { status: 1 }).stdout, /order of their objects' ids: from baseline.* to final/);
  assert.deepEqual(json(['leaks', ...all(leaky).reverse()], { status: 1 }), expected);
  assert.deepEqual(json(['leaks', leaky.folder, '--threads', 1], { status: 1 }), expected);
});

test('a snapshot that is given twice counts once', () => {
  const copy = fileOf(gzipSync(readFileSync(leaky.at(3)), { level: 1 }));
  assert.deepEqual(json(['leaks', ...all(leaky), copy], { status: 1 }), expected);
  assert.match(run(['leaks', leaky.at(3), copy], { status: 2 }).stderr, /all the same snapshot/);
});

test('each process has a verdict, even two runs of one program, and the worst counts', () => {
  const mixed = [1, 2, 3].flatMap((number) => [healthy, leaky, twin].map((program) => program.at(number)));
  const answer = json(['leaks', ...mixed], { status: 1 });
  assert.equal(answer.verdict, 'leak');
  assert.deepEqual(answer.series.map((series) => series.verdict), ['leak', 'clean', 'clean']);
  assert.deepEqual(answer.series.map((series) => series.files).sort(), [healthy, leaky, twin].map(all).sort());
  assert.deepEqual(answer.leaks.map((leak) => [leak.holder, leak.series]), [['cache', 0]]);
});

test("two workers that start alike are told apart, though one's later objects are all of one class", () => {
  const worker = (laterClass) => {
    const heap = new Snapshot();
    for (let i = 0; i < 200; i++) heap.edge(heap.global, 'element', i, heap.object(i < 100 ? `Early${i}` : laterClass(i)));
    return fileOf(String(heap));
  };
  const files = [worker(() => 'Object'), worker((i) => `Late${i}`)];
  for (const order of [files, [...files].reverse()]) assert.equal(json(['leaks', ...order]).same_process, false);
});

test('two runtimes whose ids hardly meet are not one process', () => {
  const files = ['node22', 'deno'].map((name) => corpus(`snapshots/${name}.heapsnapshot.gz`));
  assert.equal(json(['leaks', ...files], { status: [0, 1] }).same_process, false);
});

test('one snapshot from each of several processes is one series, judged by size', () => {
  const later = [2, 3].map((number) => runProgram({ 'app.js': `globalThis.first = Array.from({ length: ${number} }, () => () => {});\n${app(true)}` }).at(number));
  const files = [leaky.at(1), ...later];
  const answer = json(['leaks', ...files], { status: 1 });
  assert.deepEqual([answer.same_process, answer.series.map((series) => series.files)], [false, [files]]);
  assert.deepEqual([answer.verdict, answer.leaks.map((leak) => leak.holder)], ['leak', ['cache']]);
  assert.match(run(['leaks', ...files], { status: 1 }).stdout, /only sizes were compared/);
  assert.equal(json(['leaks', healthy.at(1), twin.at(2), leaky.at(1)]).verdict, 'clean');
});

test('a lone snapshot of another process is named, and not judged', () => {
  assert.match(run(['leaks', ...all(leaky), healthy.at(1)], { status: 1 }).stdout, /Not judged.*1\.heapsnapshot/);
});

test('good files beside a damaged one give their verdict', () => {
  for (const [program, status] of [[leaky, 1], [healthy, 0]])
    assert.match(run(['leaks', ...all(program), fileOf('')], { status }).stderr, /bad\.heapsnapshot is left out: the file is empty/);
});

test('a clean verdict does not rest on lost names, or on logs', () => {
  const cut = fileOf(readFileSync(healthy.at(3)).subarray(0, -100_000));
  assert.match(run(['leaks', healthy.at(1), healthy.at(2), cut], { status: 2 }).stderr, /no verdict: 1 of the 3 files is damaged/);
  const logs = [1, 2, 3].map(() => fileOf('command terminated with exit code 137\n'));
  assert.match(run(['leaks', ...logs], { status: 2 }).stderr, /looks like a log/);
});

test('what keeps growing under the floor is listed, and the headline admits it', () => {
  const { stdout } = run(['leaks', healthy.folder]);
  assert.match(stdout, /^No leak above the noise floor, but 1 holder kept growing under it/);
  assert.match(stdout, /\nhandles +it keeps growing, but under the noise floor/);
  assert.match(stdout, /Snapshots cannot show native code's memory/);
});

test('a pattern that ignores nothing is pointed out', () => {
  assert.match(run(['leaks', healthy.folder, '--ignore', 'nosuchthing']).stderr, /--ignore nosuchthing matches no holder/);
});

test('--ignore names holders, not the files and functions around them, and what it hid is listed', () => {
  const { folder } = runProgram({ 'app.js': `const step = require('./page-cache.js');
for (let round = 0; round < 3; round++) { for (let i = 0; i < 300; i++) step(text(1000, i), text(900, i), text(800, i)); snapshot(); }`,
  'page-cache.js': `const sessions = [], cache = [];
const log = (function cacheLogger() { const lines = []; return (line) => lines.push(line); })();
module.exports = (a, b, c) => { sessions.push(a); cache.push(b); log(c); };` });
  const outcome = (...patterns) => {
    const { leaks, dismissed } = json(['leaks', folder, ...patterns.map((pattern) => `--ignore=${pattern}`)], { status: [0, 1] });
    return [leaks, dismissed.filter((row) => /--ignore/.test(row.reason))].map((rows) => rows.map((row) => row.holder));
  };
  assert.deepEqual(outcome('cache'), [['sessions', 'lines'], ['cache']]);
  assert.deepEqual(outcome('cache', 'page-cache.js > sessions'), [['lines'], ['sessions', 'cache']]);
  assert.deepEqual(outcome('^page-cache.js >')[0], []);
});

const recorded = folderOf({ 'app.1': healthy.at(1), 'app.2': healthy.at(2), 'app.3': healthy.at(3) });
const logOf = (name) => readFileSync(corpus(`fuzz/memory_log/${name}.memory.csv`), 'utf8');
function withLog(contents) {
  writeFileSync(join(recorded, 'app.memory.csv'), contents);
  return recorded;
}

test('RSS that the heap does not explain is a suspect, with the objects that grew', () => {
  const answer = json(['leaks', withLog(logOf('sqlite'))], { status: 1 });
  assert.deepEqual([answer.verdict, answer.leaks.map((leak) => leak.cause)], ['suspect', ['native']]);
  assert.deepEqual(answer.native.wrappers, [{ class: 'Handle', first_count: 40, last_count: 120 }]);
  assert.match(answer.leaks[0].details.join('\n'), /Handle objects went from 40 to 120[^]*jemalloc/);
  run(['leaks', recorded, '--ignore', 'outside the heap']);
});

test('memory outside the heap comes before a smaller leak in it', () => {
  const folder = folderOf({ 'app.1': leaky.at(1), 'app.2': leaky.at(2), 'app.3': leaky.at(3) });
  writeFileSync(join(folder, 'app.memory.csv'), logOf('sqlite'));
  const answer = json(['leaks', folder], { status: 1 });
  assert.deepEqual(answer.leaks.map((leak) => leak.holder), ['(outside the heap)', 'cache']);
  assertAccounted(answer);
  assert.match(run(['leaks', folder], { status: 1 }).stdout, /^Leak: 1 holder grew in every interval, and so did memory outside the heap/);
});

test('what snapshots and a busy server add to RSS is no alarm', () => {
  const { native } = json(['leaks', withLog(logOf('healthy-server'))]);
  assert.ok(native.rss_bytes[2] - native.rss_bytes[0] > 2 * native.noise_floor_bytes, `${native.rss_bytes}`);
});

test('nor is it that snapshots of a growing heap take more each time', () => {
  const { native } = json(['leaks', withLog(logOf('heap-leak'))]);
  assert.ok(native.rss_bytes.at(-1) - native.rss_bytes[0] > 4 * native.noise_floor_bytes, `${native.rss_bytes}`);
});

test('a damaged row costs only that row, whichever it is', () => {
  const lines = logOf('sqlite').split('\n');
  const damaged = [2, ...lines.keys()].filter((at, nth) => nth === 0 || lines[at].includes('snapshot-'));
  assert.equal(damaged.length, 7);
  for (const at of damaged) {
    const log = lines.with(at, lines[at].split(',').slice(0, 3).join().slice(0, -3)).join('\n');
    assert.match(run(['leaks', withLog(log)], { status: 1 }).stderr, new RegExp(`line ${at + 1} is left out`));
  }
});

test('a log that is cut is read up to its last whole cell', () => {
  const log = logOf('sqlite');
  const sizes = (contents) => json(['leaks', withLog(contents)], { status: 1 }).native.rss_bytes;
  assert.deepEqual(sizes(`${log}99999,sam`), sizes(log));
  assert.deepEqual(sizes(log.replace(/^([^]*snapshot-end,\d+,\d\d)[^]*/, '$1')), sizes(log));
});

test('beside a log that cannot be read at all, a clean heap is no verdict', () => {
  const log = logOf('sqlite');
  assert.match(run(['leaks', withLog(log.replace('memory,1', 'memory,2'))], { status: 2 }).stderr, /not of version 1[^]*no verdict/);
  assert.match(run(['leaks', withLog(log.replaceAll(',', ';'))], { status: 2 }).stderr, /commas between its cells/);
});

test('quotes, CRLF and empty rows change no figure', () => {
  const log = logOf('sqlite');
  const figures = (contents) => json(['leaks', withLog(contents)], { status: 1 }).native;
  for (const saved of [log.replaceAll('\n', '\r\n'), log.replace(/[^,\n]+/g, '"$&"'), `${log},,,,,\n\n`]) {
    assert.deepEqual(figures(saved), figures(log));
  }
});

test('a redacted folder has the log, without the columns that others added', () => {
  const copy = scratch();
  run(['redact', withLog(logOf('sqlite').replaceAll('\n', ',jane\n')), '-o', copy]);
  assert.equal(readFileSync(join(copy, 'app.memory.csv'), 'utf8'), logOf('sqlite'));
  assert.equal(json(['leaks', copy], { status: 1 }).verdict, 'suspect');
});
