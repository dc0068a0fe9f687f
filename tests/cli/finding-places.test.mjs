// The lines that a finding gives, on programs whose source is hard to read: each is right or absent.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { json, scratch } from '../support/heapflame.mjs';

const files = {
  'package.json': '{"dependencies": {"kit": "1"}}',
  'node_modules/kit/package.json': '{"version": "1.0.0", "dependencies": {"core": "2"}}',
  'node_modules/kit/index.js': `const core = require('core');
exports.define = (name) => core.register({ name });
exports.Meter = class Meter {
  constructor() { this.series = {}; }
  reset(label) { this.series[label] = { total: 0 }; }
  observe(label, note) { start.call(this, label, note); }
};
function start(label, note) {
  this.series[label] = { note };
}`,
  'node_modules/core/package.json': '{"version": "2.3.4"}',
  'node_modules/core/index.js': `const registry = [];
exports.forget = (index) => registry.splice(index, 1);
exports.register = function register(entry) {
  exports.forget(Infinity);
  registry.splice(registry.length, 0, entry);
};`,
  'app.js': `const kit = require('kit');
const { Meter } = require('kit');
const meter = new Meter();
let newest;
const text = (i) => Buffer.alloc(900, String(i)).toString('latin1');

function define(i) {
  kit.define(text(i));
}
function remember(i) {
  if (!newest) newest = { note: '' };
  newest = { note: text(i), older: newest };
}
function measure(i) {
  meter.observe('/orders/' + i, text(i));
}
for (let snapshot = 1, i = 0; snapshot <= 3; snapshot++) {
  for (; i < snapshot * 300; i++) for (const work of [define, remember, measure]) work(i);
  require('v8').writeHeapSnapshot(snapshot + '.heapsnapshot');
}`,
};

const folder = scratch();
const app = join(folder, 'app.js');
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}
execFileSync(process.execPath, [app], { cwd: folder });

const findings = () => Object.fromEntries(json(['leaks', folder], { status: 1 }).leaks.map((leak) => [leak.holder, leak]));
const brief = (place) => place && `${place.file}:${place.line} ${place.function}`;
const asItRan = findings();

test("a package's variable has its line, its version and the dependency that brings it in", () => {
  const { grows_at, package: from, used_at } = asItRan.registry;
  assert.equal(brief(grows_at), 'core/index.js:5 register');
  assert.deepEqual(from, { name: 'core', version: '2.3.4', dependent: 'kit' });
  assert.deepEqual(used_at.map(brief), ['app.js:8 define']);
});

test('a method that never ran is not the one that adds', () => {
  const { grows_at, used_at } = asItRan['meter.series'];
  assert.equal(brief(grows_at), 'kit/index.js:9 start');
  assert.deepEqual(used_at.map(brief), ['app.js:15 measure']);
});

test('a chain grows where its head is replaced, and not where it is first set', () => {
  const { grows_at, app_code, evidence } = asItRan.newest;
  assert.deepEqual([brief(grows_at), brief(app_code), evidence], ['app.js:12 remember', 'app.js:12 remember', 'source']);
});

test('a file that was edited since has no lines', () => {
  writeFileSync(app, `// One more line.\n${readFileSync(app, 'utf8')}`);
  const { declared, grows_at, details } = findings().newest;
  assert.deepEqual([declared.file, declared.line, grows_at], ['app.js', null, null]);
  assert.ok(details.some((line) => line.includes('is not the text that ran')), String(details));
});

test("without the file, the snapshot's own text gives the declaration", () => {
  rmSync(app);
  assert.equal(findings().newest.declared.line, 4);
});

// New objects get their ids in the order of their addresses, so the head's may be any among them.
for (const head of [0, 0.25, 0.5, 0.75, 0.999])
  test(`a queue that turns over grows at its tail, with a head that was made ${head} of the way through`, () => {
    const queue = scratch();
    writeFileSync(join(queue, 'queue.js'), `const jobs = { first: null, last: null };
function enqueue(link) {
  if (jobs.last) jobs.last.next = link;
  else jobs.first = link;
  jobs.last = link;
}
const take = () => { jobs.first = jobs.first.next; };
globalThis.retryAll = function retryAll(count) {
  const bodies = Array.from({ length: count }, () => new Array(50).fill(0.5));
  for (; jobs.first; take()) bodies.push(jobs.first.body);
  jobs.last = null;
  const links = bodies.map((body) => ({ next: null, body }));
  for (const link of [...links.splice(links.length * ${head}), ...links]) enqueue(link);
};
for (const n of [1, 2, 3]) {
  retryAll(n === 1 ? 200 : 2000);
  require('v8').writeHeapSnapshot(n + '.heapsnapshot');
}`);
    execFileSync(process.execPath, ['queue.js'], { cwd: queue, env: {} });
    assert.equal(json(['leaks', queue], { status: 1 }).leaks[0].grows_at?.line, 3);
  });

/** The leak of a program whose jobs each start something, and are kept in a Map unless the ending deletes them. */
function leakOfJobs(start, ending) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'jobs.js'), `const jobs = new Map();
    function run(id) {
      const rows = new Array(200).fill(id), job = { rows, started: ${start} };
      jobs.set(id, job);
      ${ending};
    }
    for (let snapshot = 1, id = 0; snapshot <= 3; snapshot++) {
      while (id < snapshot * 300) run(id++);
      require('v8').writeHeapSnapshot(snapshot + '.heapsnapshot');
    }`);
  execFileSync(process.execPath, ['jobs.js'], { cwd });
  const { holder, cause, grows_at } = json(['leaks', cwd], { status: 1 }).leaks[0];
  return { holder, cause, line: grows_at.line };
}

test('a timer that each entry has is the cause only while it is pending', () => {
  const timer = 'setTimeout(function giveUp() {}, 1e6).unref()';
  assert.equal(leakOfJobs(timer, '').cause, 'timers');
  assert.deepEqual(leakOfJobs(timer, 'clearTimeout(job.started)'), { holder: 'jobs', cause: 'collection', line: 4 });
});

test('an observer is the cause only where the runtime keeps it', () => {
  const observer = 'new PerformanceObserver(function onMark() { return rows; })';
  const observe = "job.started.observe({ type: 'mark' })";
  assert.equal(leakOfJobs(observer, `${observe}; jobs.delete(id)`).cause, 'observers');
  assert.deepEqual(leakOfJobs(observer, `${observe}; job.started.disconnect()`), { holder: 'jobs', cause: 'collection', line: 4 });
});
