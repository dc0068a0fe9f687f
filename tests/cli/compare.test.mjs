// --compare: what `leaks` and `diagnose` say of an earlier diagnosis.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/heapflame.mjs';
import { diagnose, filesIn, project } from '../support/record.mjs';
import { runProgram } from '../support/snapshots.mjs';

// Each holder gains so many strings of 1 kB between snapshots.
function series(gains, preamble = '') {
  const names = Object.keys(gains);
  const source = `${preamble}
    ${names.map((name) => `const ${name} = [];`).join('\n')}
    let n = 0;
    function work() { ${names.map((name) => `for (let i = 0; i < ${gains[name]}; i++) ${name}.push(text(1000, n++));`).join('\n')} }
    globalThis.work = work;
    for (let i = 0; i < 3; i++) { work(); snapshot(); }`;
  return runProgram({ 'app.js': source }).folder;
}

const leaky = series({ sessions: 400 });
const slower = series({ sessions: 200, logs: 300 }, '// An edit moves each line.\n\n');
const fixed = series({ sessions: 0 });

const compare = (now, earlier, ...args) => run(['leaks', now, '--compare', earlier, ...args], { status: [0, 1, 2] });
const changes = (...args) => JSON.parse(compare(...args, '--format', 'json').stdout).comparison;
const statuses = (...args) => changes(...args).map((row) => `${row.holder} ${row.status}`);

function keptAs(folder, result) {
  const copy = project();
  cpSync(folder, copy, { recursive: true });
  writeFileSync(join(copy, 'diagnosis.json'), JSON.stringify({ leaks: [], ...result }));
  return copy;
}

test('a leak that is gone is fixed, against a folder of bare snapshots or a JSON answer', () => {
  const answer = join(project({ 'before.json': run(['leaks', leaky, '--format', 'json'], { status: 1 }).stdout }), 'before.json');
  for (const earlier of [leaky, answer]) {
    const { status, stdout } = compare(fixed, earlier);
    assert.equal(status, 0);
    assert.match(stdout, /sessions is fixed: it was 4[01]\d kB per interval, and is now none\./);
  }
});

test('a holder is recognized after an edit, and another is new', () => {
  const [old, added] = changes(slower, leaky);
  assert.deepEqual([old.holder, old.status, added.holder, added.status, added.before_bytes], ['sessions', 'leaking', 'logs', 'new', null]);
  assert.ok(Math.abs(old.before_bytes / old.after_bytes - 2) < 0.1);
});

test('"fixed" is withheld wherever the leak could still be there', () => {
  const slow = { span_ms: 300_000, leaks: [{ holder: 'sessions', gain_bytes: 300_000, intervals: 2 }] };
  for (const [args, doubt] of [
    [[leaky, leaky, '--ignore', 'sessions'], /ignored/],
    [[slower, keptAs(leaky, slow), '--noise-floor', '500kB'], /too little to count/],
    [[series({ renamed: 400 }), leaky], /another name/],
    [[keptAs(fixed, { lacks_evidence: true }), leaky], /too little evidence/],
    [[keptAs(fixed, { span_ms: 10_000 }), keptAs(leaky, slow)], /too short/],
    [[join(fixed, '2.heapsnapshot'), leaky, join(fixed, '3.heapsnapshot')], /more snapshots/],
  ]) {
    const [row] = changes(...args);
    assert.deepEqual([row.status, row.after_bytes], ['unsure', null]);
    assert.match(row.doubt, doubt);
  }
  assert.deepEqual(statuses(fixed, fixed), []);
});

test('what is no earlier diagnosis is refused, before any program runs', async (t) => {
  const folder = project({ 'other.json': '{"name": 1}', 'huge.json': '{"leaks": [{"holder": "a", "bytes": [0, 9000000000000000000]}]}' });
  for (const [earlier, message] of [
    [join(folder, 'missing'), /missing/],
    [join(folder, 'other.json'), /no result of/],
    [join(folder, 'huge.json'), /out of range/],
    [project(), /no series of snapshots/],
    [keptAs(fixed, { lacks_evidence: true }), /had no verdict/],
    ['/dev/null', /neither a file nor a folder/],
  ]) {
    const { status, stderr } = compare(fixed, earlier);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  const { status } = await diagnose(t, folder, ['--compare', 'other.json', '--', 'touch', 'ran']).ended;
  assert.deepEqual([status, filesIn(folder)], [2, ['huge.json', 'other.json']]);
});

test('diagnose verifies a fix by the second, and leaks says the same of the two folders', async (t) => {
  const source = `const inflight = new Map(); let id = 0;
    setInterval(() => { inflight.set(++id, new Array(400).fill(id)); /* fix */ }, 10);`;
  const folder = project({ 'app.js': source });
  const args = ['--no-trace', '--', process.execPath, 'app.js'];
  assert.equal((await diagnose(t, folder, args).ended).status, 1);
  writeFileSync(join(folder, 'app.js'), `\n${source.replace('/* fix */', 'inflight.delete(id);')}`);
  const { status, stdout, stderr } = await diagnose(t, folder, ['--compare', 'heapflame-diagnosis', ...args]).ended;
  assert.equal(status, 0, stderr);
  const [sentence] = stdout.match(/inflight is fixed: it was [\d.]+ kB a second, and is now none\./);
  const [before, after] = ['heapflame-diagnosis', 'heapflame-diagnosis-2'].map((name) => join(folder, name));
  assert.ok(compare(after, before).stdout.includes(sentence));
  assert.equal(JSON.parse(readFileSync(join(after, 'diagnosis.json'), 'utf8')).lacks_evidence, false);
});
