// Each stack format's traps, in inputs small enough to check at a glance.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { heapprofile, lines, stacksOf, tally } from '../support/importing.mjs';

const folder = scratch();
const summary = (input, ...options) => json(['summary', '-', ...options], { input });
const refusal = (input, ...options) => run(['summary', '-', ...options], { input, status: 2 }).stderr;

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

test('an event with two sets of modifiers is not added up, since one may include the other', () => {
  const input = lines(...['cycles:u', 'cycles', 'cycles:k'].flatMap((event, i) => [`app 9 1.00000${i}: ${10 * (i + 1)} ${event}: `, '\t10 main (/app)', '']));
  assert.deepEqual(['cycles', 'cycles:all', 'cycles:k'].map((metric) => summary(input, '--metric', metric).total), [10, 20, 30]);
});

test('an inverted call tree of Instruments is refused', () => {
  assert.match(refusal(lines('Weight\tSelf Weight\t\tSymbol Name', '9.00 ms  100.0%\t9.00 ms\t \tleaf', '9.00 ms  100.0%\t0 s\t \t main')), /inverted/);
});

test('perf keeps the samples and frames that collapse scripts lose', () => {
  const input = lines(
    '# captured on: a Tuesday',
    'pool 1 worker 7/8 [001] 1.000001: 10 cycles:u: ',
    '\t10 (anonymous namespace)::F::operator()(int) const+0x1 (/my dir (2)/app)',
    '  shop.cpp:12',
    '\t10 Ptr<int>::operator->+0x1 (inlined)',
    '\t20 [unknown] (/usr/lib/libc.so.6)',
    '',
    'idle 9 1.000002: 20 cycles:u: ',
    '',
    '     flat 9 1.000003: 30 cycles:u:  ffffffff81000000 schedule+0x4 ([kernel.kallsyms])',
    'dd 9 1.000004: 40 cycles:u: ',
    '\t30 main.(*T).Run (/go)',
  );
  assert.deepEqual(stacksOf(input), {
    'pool 1 worker;[libc.so.6];Ptr<int>::operator->;(anonymous namespace)::F::operator()': 10,
    idle: 20,
    'flat;schedule': 30,
    'dd;main.(*T).Run': 40,
  });
  assert.deepEqual(summary(input).warnings, []);
});

test('perf events are never added up', () => {
  const input = lines(
    'a 1 1.1: 5 cpu-clock/freq=99/: ', '\t1 f (/a)', '',
    'a 1 1.2: 7 cpu/event=0x3c/: ', '\t1 f (/a)', '',
    'a 1 1.2: 9 cpu/event=0xc0/: ', '\t1 f (/a)', '',
    'a 1 [000] 1.3: sched:sched_switch: prev_comm=a prev_pid=1', '\t1 g (/a)',
  );
  const { metrics, total, unit } = summary(input);
  assert.deepEqual(metrics, ['cpu-clock', 'cpu/event=0x3c/', 'cpu/event=0xc0/', 'sched:sched_switch']);
  assert.deepEqual([total, unit], [5, 'nanoseconds']);
  assert.deepEqual(stacksOf(input, '--metric', 'sched:sched_switch'), { 'a;g': 1 });
  assert.match(refusal(input, '--metric', 'time'), /one of: cpu-clock, cpu/);
});

test("V8's tiers are one frame, and Erlang's, Java's and Rust's names are tidied", () => {
  const input = [
    'JS:~get size /my app/a.js:2:13', 'JS:^get size /my app/a.js:2:13', "JS:*'get size /my app/a.js:2:13",
    'LazyCompile:* b.js:7', "$'Elixir.Shop':'valid?'/1", 'Lshop/A;::f->Lshop/B;::g',
    '_$LT$a..B$u20$as$u20$c..D$GT$::run::h0123456789abcdef',
  ].map((name) => lines('n 1 1.1: 1 cycles:', `\t1 ${name}+0x8 (/tmp/perf-1.map)`, '')).join('');
  assert.deepEqual(stacksOf(input), {
    'n;get size /my app/a.js:2': 3,
    'n;(anonymous) b.js:7': 1,
    'n;Elixir.Shop:valid?/1': 1,
    'n;shop/A::f;shop/B::g': 1,
    'n;<a::B as c::D>::run': 1,
  });
});

test('a perf map gives the names that perf gives', () => {
  const unnamed = corpus('stacks/node-unnamed.perf.txt.gz');
  const named = folded([unnamed, '--perf-map', corpus('stacks/node.map.gz')]);
  assert.deepEqual(named, folded([corpus('stacks/node.perf.txt.gz')]));
  assert.ok(weigh(named, 'fib /tmp/demo-stacks/app.js:2') > 0);
  assert.match(run(['summary', unnamed]).stderr, /--perf-map/);
  assert.match(run(['summary', unnamed, '--perf-map', unnamed], { status: 2 }).stderr, /START SIZE NAME/);
});

test('raw perf data without perf gets advice', () => {
  const { stderr } = run(['summary', file('perf.data', 'PERFILE2\0\0')], { status: 2, env: { PATH: folder } });
  assert.match(stderr, /perf script > perf\.txt/);
});

test('lines that cannot be read are counted, and never join another sample', () => {
  const input = lines('a 1 1.1: 5 cycles:', '\t1 f (/a)', 'garbled', '\t2 orphan (/a)');
  assert.deepEqual(stacksOf(input), { 'a;f': 5 });
  assert.match(summary(input).warnings[0], /2 lines .* line 3: garbled/);
});

test('folded stacks keep fractions and large numbers exact', () => {
  assert.deepEqual(stacksOf('a;b 1\na;b 0.25\n#p;[T; 4] 1e1\nworker 2 3\n'), {
    'a;b': 1.25, '#p;[T: 4]': 10, 'worker 2': 3,
  });
  assert.equal(run(['flame', '-', '--format', 'folded'], { input: 'a 9007199254740993' }).stdout, 'a 9007199254740993\n');
  assert.match(refusal('a 4000000000000000000\nb 4000000000000000000\n'), /2\^62/);
});

test('two weights on every folded line are before and after', () => {
  const input = 'a;b 1 5\na 2 0\n';
  assert.deepEqual([summary(input).total, summary(input, '--metric', 'before').total], [5, 3]);
});

const callTree = { 'Main Thread  0x12;f(int, char)': 1000.5, 'Main Thread  0x12;f(int, char);js a.js:3': 234 };
const instruments = {
  'as exported': lines('Running Time,Self,,Symbol Name', '1234.5ms  100.0%,0, ,Main Thread  0x12',
    '1234.5ms  100.0%,1000, , f(int, char)', '234.0ms   19.0%,234, ,  0x15'),
  'with decimal commas': lines('Running Time,Self,,Symbol Name', '1234,5ms  100,0%,0, ,Main Thread  0x12',
    '1234,5ms  100,0%,1000, , f(int, char)', '234,0ms   19,0%,234, ,  0x15'),
  'from a spreadsheet': lines('Profile of Monday;;;', ';;;', 'Running Time;Self;;Symbol Name',
    '1.234,5ms  100,0%;0; ;Main Thread  0x12', ';;;', '1.234,5ms  100,0%;1000; ;" f(int, char)"', '234,0ms;234; ;  0x15'),
  'as a deep copy': lines('Weight\tSymbol Names', '1,234.5 ms\u2007100.0%\t  Main Thread  0x12',
    '1,234.5 ms 0.0%\t   f(int, char)', '234000 µs 0.0%\t    0x15'),
};
for (const [name, input] of Object.entries(instruments))
  test(`an Instruments tree ${name}`, () =>
    assert.deepEqual(stacksOf(input, '--perf-map', file('map', '10 8 JS:*js a.js:3:1\n')), callTree));

test('rounded Instruments weights are not subtracted', () => {
  const input = lines('Weight\tSelf Weight\tSymbol Name', '1.23 s 100%\t4.00 ms\ta', '1.23 s 99%\t0 s\t b');
  assert.deepEqual(stacksOf(input), { a: 4, 'a;b': 1230 });
});

test('Instruments allocations have bytes and counts', () => {
  const input = lines('Bytes Used\tCount\t\tSymbol Name', '3.00 KB 100%\t1,200\t \ta', '1024 Bytes 33%\t200\t \t b');
  assert.deepEqual(stacksOf(input), { a: 2048, 'a;b': 1024 });
  assert.deepEqual(stacksOf(input, '--metric', 'count'), { a: 1000, 'a;b': 200 });
});

test('a WPA table in any locale', () => {
  const stack = '[Root]/a.exe!main/a.exe!V<int,2>::operator/';
  const expected = { 'a.exe (1);a.exe!main;a.exe!V<int,2>::operator/': 1200.25, 'a.exe (1);[no stack]': 1 };
  for (const input of [
    lines('Process, Stack, Count, Weight', `a.exe (1), ${stack}, 1200, 1200.25`, 'a.exe (1), n/a, 1, 1'),
    lines('CPU', '', 'Process,Stack,Count,Weight (in view) (ms)', `a.exe (1),"${stack}","1,200","1,200.25"`, ',,,', 'a.exe (1),?,1,1'),
    lines('Weight;Count;Stack;Process', `1.200,25;1.200;${stack};a.exe (1)`, '1,000;1;n/a;a.exe (1)'),
  ]) {
    assert.deepEqual(stacksOf(input, '--metric', 'time'), expected);
    assert.equal(summary(input).total, 1201);
  }
});

test('a WPA table that cannot be trusted is refused with the reason', () => {
  assert.match(refusal(lines('Stack,Weight', 'a!b,"1,234"')), /line 2: in 1,234.*decimals or thousands/);
  assert.match(refusal(lines('Stack,Count', '[Root],2', '  |- a!b,2')), /grouped into a tree/);
  assert.match(refusal(lines('Process,Thread ID', 'a,1')), /no Stack column/);
});

test('xperf joins late and split stacks, and follows moved JavaScript', () => {
  const node = (event, cells) => `NodeJS-ETW-provider/${event}, 1, node.exe ( 5), 7, 0, , , , , ${cells}`;
  const sample = (time, task = 'node.exe ( 5), 7') => `SampledProfile, ${time}, ${task}, 0x9, 0, n!S<a,b>, n!Own<a,b>, 1, Unbatched`;
  const input = lines(
    'BeginHeader', 'Stack, TimeStamp', 'EndHeader',
    node('ScriptContextRuntime/SourceLoad', '3, 0x0, 0, "C:\\a.js"'),
    node('MethodRuntime/MethodLoad', '0x0, 0x100, 16, 0, 0, 0, 3, 12, 1, "work"'),
    sample(10), sample(10, 'Idle (   0), 0'), sample(20),
    'Stack, 10, 7, 1, 0xfffff80000000001, ntoskrnl.exe!Fault', '',
    'Stack, 15, 7, 1, 0x9, n!Switched', '',
    'Stack, 10, 7, 1, 0x104, "Unknown"!0x104', 'Stack, 10, 7, 2, 0x9, n!M<a, b>::run', '',
    node('/NODE_V8SYMBOL_MOVE', '0x100, 0x200'), sample(30),
    'Stack, 30, 7, 1, 0x104, "Unknown"!0x104', 'Stack, 30, 7, 2, 0x204, "Unknown"!0x204',
  );
  assert.deepEqual(stacksOf(input), {
    'node.exe (5);n!M<a, b>::run;work C:\\a.js:12;ntoskrnl.exe!Fault': 1,
    'node.exe (5);n!Own<a,b>': 1,
    'node.exe (5);work C:\\a.js:12;"Unknown"!0x104': 1,
  });
  const resaved = input.replaceAll(',', ';').replaceAll('\n', ';;\r\n');
  assert.deepEqual(stacksOf(resaved), stacksOf(input));
});

test('Callgrind shares a callee among its callers, through cycles and parts', () => {
  const input = lines(
    '# callgrind format', 'positions: instr line', 'events: Ir Dr',
    'fn=(1) main', '0x1 1 5', 'cfn=(2) a', 'calls=1 1 1', '* * 30', 'cfn=(3) b', 'calls=1 1 1', '* * 17 4',
    'fn=(2)', 'cfn=(4) shared', 'calls=1 1 1', '+1 1 30',
    'fn=(3)', 'cfn=(4)', 'calls=1 1 1', '1 1 10 4', 'cfn=(5) pong', 'calls=1 1 1', '1 1 9',
    'fn=(5)', '1 1 7', 'cfn=(3)', 'calls=1 1 1', '1 1 2',
    'fn=(4)', '1 1 0x10 4', 'jump=1 1 1', '* *', 'totals: 28',
    'part: 2', 'events: Ir Dr', 'fn=(4)', '1 1 24', 'totals: 24',
  );
  assert.deepEqual(stacksOf(input), { main: 5, 'main;a;shared': 30, 'main;b;shared': 10, 'main;b;pong': 7 });
  assert.deepEqual(stacksOf(input, '--metric', 'Dr'), { 'main;b;shared': 4 });
  assert.deepEqual(summary(input).warnings, []);
  assert.match(run(['flame', '-'], { input }).stdout, /estimated/);
  assert.match(summary(input.replace('1 1 24', '1 1 2')).warnings[0], /add up to 30, but .* 52/);
});

test('native heap profiles are unsampled, and named by offset without a binary', () => {
  const map = ['MAPPED_LIBRARIES:', '1000-2000 r-xp 00003000 00:00 1 /bin/my app', '5000-6000 r-xp 0 00:00 1 /libjemalloc.so.2'];
  const scaled = (bytes) => Math.round(bytes / (1 - Math.exp(-1)));
  for (const input of [
    lines('heap profile: 2: 200 [3: 300] @ heap_v2/100', ' 2: 200 [ 3: 300] @ 0x5001 0x1011 0x9', ...map),
    lines('heap_v2/100', ' t*: 9: 9 [9: 9]', '@ 0x5001 0x1011 0x9', ' t*: 2: 200 [3: 300]', ' t0: 2: 200 [3: 300]', ...map),
  ]) {
    assert.deepEqual(stacksOf(input), { '0x8;my app+0x3010': scaled(200) });
    assert.equal(summary(input, '--metric', 'alloc_objects').total, scaled(3));
    assert.match(refusal(input, '--binary', file('script', '#!/bin/sh')), /script: this is not an ELF/);
  }
});

test('a CPU profile weighs a sample until the next one, in any node order', () => {
  const node = (id, functionName, more) => ({ id, callFrame: { functionName, url: '', lineNumber: -1 }, hitCount: 9, ...more });
  const input = JSON.stringify({
    nodes: [node(3, 'b', { parent: 2 }), node(1, '(root)', { children: [2] }), node(2, 'a')],
    startTime: 0, endTime: 9000, samples: [2, 2, 3], timeDeltas: [5000, 100, -30],
  });
  assert.deepEqual(stacksOf(input), { a: 70 + 50, 'a;b': 30 });
  assert.deepEqual(stacksOf(input, '--metric', 'samples'), { a: 2, 'a;b': 1 });
  assert.match(refusal(input.replace('"children":[2]', '"children":[7]')), /node 7/);
  assert.match(refusal(input.replace('"parent":2', '"parent":3')), /own ancestor/);
});

test('an old CPU profile without times spreads its duration evenly', () => {
  const children = [{ functionName: 'a', url: 'a.js', lineNumber: 4, hitCount: 3 }, { functionName: 'b', hitCount: 1 }];
  const input = JSON.stringify({ head: { functionName: '(root)', hitCount: 0, children }, startTime: 1, endTime: 3 });
  assert.deepEqual(stacksOf(input), { 'a a.js:4': 1_500_000, b: 500_000 });
});

test("an allocation profile may be the inspector's whole reply, with file URLs", () => {
  const input = `{"id":3,"result":{"profile":${heapprofile([[8, 'f file:///my%20app/a.mjs:3']])}}}`;
  assert.deepEqual(stacksOf(input), { 'f /my app/a.mjs:3': 8 });
});

test('speedscope profiles, sampled and evented, add up in one unit', () => {
  const event = (type, frame, at) => ({ type, frame, at });
  const document = {
    profiles: [
      { weights: [0.5, 1], samples: [[0, 1], [0]], name: 'one', unit: 'seconds' },
      { name: 'two', unit: 'milliseconds', events: [event('O', 0, 5), event('O', 1, 6), event('C', 1, 8), event('C', 0, 8)] },
    ],
    shared: { frames: [{ name: 'a' }, { name: 'b', file: null }] },
  };
  assert.deepEqual(stacksOf(JSON.stringify(document)), { 'one;a;b': 0.5, 'one;a': 1, 'two;a': 0.001, 'two;a;b': 0.002 });
  document.shared.frames.pop();
  assert.match(refusal(JSON.stringify(document)), /frame 1 of 1/);
});

test('what we write reads back the same, with every metric', () => {
  const inputs = [corpus('stacks/shop.gperftools.gz'), corpus('stacks/node.cpuprofile.gz'), file('fractions', 'a;b 0.25\na 3\n')];
  for (const input of inputs)
    for (const format of ['pprof', 'speedscope']) {
      const copy = join(folder, 'copy');
      run(['flame', input, '--format', format, '-o', copy]);
      assert.equal(json(['summary', copy]).metric, json(['summary', input]).metric);
      for (const metric of json(['summary', input]).metrics)
        assert.deepEqual(tally(folded([copy, '--metric', metric])), tally(folded([input, '--metric', metric])));
    }
});

test('a pprof file may have unpacked numbers, sparse ids, inlining and frames to drop', () => {
  const field = (number, value) =>
    typeof value === 'number' ? [number << 3, value] : [(number << 3) | 2, value.flat().length, ...value.flat()];
  const strings = ['', 'space', 'bytes', 'outer', 'inlined', 'malloc', '(je_)?malloc|free'];
  const input = Buffer.from([
    field(2, [field(1, 90), field(1, 70), field(2, 12)]),
    field(4, [field(1, 70), field(4, [field(1, 4)]), field(4, [field(1, 3)])]),
    field(4, [field(1, 90), field(4, [field(1, 5)])]),
    ...[3, 4, 5].map((id) => field(5, [field(1, id), field(2, id)])),
    field(1, [field(1, 1), field(2, 2)]), field(7, 6),
    ...strings.map((text) => field(6, [...Buffer.from(text)])),
  ].flat());
  assert.deepEqual(stacksOf(input), { 'outer;inlined': 12 });
  assert.match(refusal(input.subarray(0, -3)), /truncated/);
});

test('lines may end in CR alone', () => {
  assert.deepEqual(stacksOf('a;b 1\ra 2\r'), { 'a;b': 1, a: 2 });
  assert.deepEqual(stacksOf('Stack,Count\ra!b,3E+02\r'), { 'a!b': 300 });
});

test('an unknown format lists the known ones', () => {
  assert.match(run([file('server.mjs', 'import "./app.js";\n')], { status: 2 }).stderr, /this is a script.*\n.*diagnose/);
  assert.match(refusal('Dear reader,\n'), /no format .*\n.*heapsnapshot, .*perf, folded/);
  assert.match(refusal('a 1\n', '--input-format', 'dtrace'), /named dtrace\n.*heapsnapshot/);
});
