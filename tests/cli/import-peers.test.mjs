// Records a program with the real profilers, and compares with their own reports.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { corpus, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { tally } from '../support/importing.mjs';
import { reasons } from '../support/skips.mjs';

const folder = scratch();
const at = (name) => join(folder, name);
const tool = (command, options) =>
  execFileSync('sh', ['-c', command], { cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28, ...options });
const selfWeights = (...args) => tally(json(['summary', ...args]).functions.map(({ name, self }) => [name, self]));

const compile = (name, flags = '') =>
  tool(`g++ -O1 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls ${flags} '${corpus('stacks/shop.cpp')}' -o ${name}`);
compile('shop');

const withoutPerf = /perf_event_(open|paranoid)/.test(tool('said=$(perf record -e cpu-clock -o probe.data true 2>&1) || echo "$said"')) &&
  reasons.noPerfEvents;
for (const stacks of ['-g', '--call-graph dwarf', ''])
  test(`perf.data recorded with "${stacks}" equals perf report`, { skip: withoutPerf }, () => {
    tool(`perf record -N -e cpu-clock/freq=499/ -e page-faults/period=3/ ${stacks} ./shop cpu 50000`);
    const report = tool('perf report --stdio --no-children --no-inline -g none --fields period,sym');
    const [clock, faults] = [...report.matchAll(/Event count \(approx\.\): (\d+)/g)].map(([, count]) => Number(count));
    assert.equal(json(['summary', at('perf.data'), '--metric', 'page-faults']).total, faults);
    const piped = json(['summary', '-', '--metric', 'cpu-clock'], { input: gzipSync(readFileSync(at('perf.data'))) });
    assert.equal(piped.total, clock);
    // Which functions get a sample is chance, so go by the rows that perf has.
    const [, clockTable] = report.split('Event count');
    const rows = [...clockTable.matchAll(/(\d+) +\[\.\] (read_side|write_side|fib|ping|pong)\b/g)];
    assert.ok(rows.length, report);
    const ours = selfWeights(at('perf.data'), '--metric', 'cpu-clock');
    for (const [, period, name] of rows) assert.equal(ours[name], Number(period), name);
  });

for (const valgrind of ['callgrind', 'callgrind --separate-recs=1 --dump-instr=yes --collect-jumps=yes', 'cachegrind'])
  test(`every self cost from ${valgrind} equals Valgrind's own`, () => {
    const name = valgrind.split(' ')[0];
    tool(`valgrind -q --tool=${valgrind} --${name}-out-file=costs ./shop cpu 20`);
    const report = tool('callgrind_annotate --threshold=100 --auto=no --show-percs=no --show=Ir costs');
    const rows = [...report.matchAll(/^ *([\d,]+) +[^: ]+:(.*?)(?:'\d+)?(?: \[[/?].*\])?$/gm)];
    assert.ok(rows.length > 100);
    assert.deepEqual(selfWeights(at('costs')), tally(rows.map(([, cost, fn]) => [fn, Number(cost.replaceAll(',', ''))])));
  });

const metrics = ['inuse_space', 'inuse_objects', 'alloc_space', 'alloc_objects'];
const reportedTotal = (program, metric, binary, dump) =>
  Number(tool(`${program} --text --show_bytes --${metric} ${binary} ${dump}`).match(/Total: (\d+)/)[1]);

function assertShopAllocations(dump, binary, options) {
  const stacks = folded([at(dump), '--binary', at(binary)], options).map(([stack, bytes]) => [stack.replace(/ \/[^;]*/g, ''), bytes]);
  const endingIn = (frames) => weigh(stacks.filter(([stack]) => stack.endsWith(frames)));
  assert.equal(endingIn('main;leak_large'), 8 << 20);
  assert.equal(endingIn('main;store::Cache<int>::grow'), 3000 * 1024);
  assert.equal(weigh(stacks, 'main;via_inline;'), 1000 * 2048);
  assert.equal(weigh(stacks, 'churn'), 0);
  return stacks;
}

test('gperftools equals google-pprof, and is named by either symbolizer', () => {
  tool('LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=tc ./shop heap');
  for (const metric of metrics)
    assert.equal(json(['summary', at('tc.0001.heap'), '--metric', metric]).total, reportedTotal('google-pprof', metric, 'shop', 'tc.0001.heap'));
  tool('cp shop renamed');
  // addr2line sees the inlined frame, but gives it its caller's name.
  assert.ok(weigh(assertShopAllocations('tc.0001.heap', 'renamed'), 'via_inline;inlined_alloc'));

  mkdirSync(at('bin'));
  const env = { ...process.env, PATH: at('bin') };
  assert.match(run(['summary', at('tc.0001.heap'), '--binary', at('shop')], { env, status: 2 }).stderr, /Install llvm or binutils/);
  symlinkSync(tool('command -v addr2line').trim(), at('bin/addr2line'));
  assertShopAllocations('tc.0001.heap', 'shop', { env });
  assert.match(run(['summary', at('tc.0001.heap'), '--binary', '/bin/sh']).stderr, /may not be the build/);
});

test('jemalloc equals jeprof, sampled or not', () => {
  compile('fixed', '-no-pie -fno-pie');
  const record = (log2) => {
    tool(`LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=prof:true,prof_final:true,prof_accum:true,lg_prof_sample:${log2},prof_prefix:je${log2} ./fixed heap`);
    return readdirSync(folder).find((name) => name.startsWith(`je${log2}.`));
  };
  assertShopAllocations(record(0), 'fixed');
  const sampled = record(14);
  for (const metric of metrics) {
    const difference = json(['summary', at(sampled), '--metric', metric]).total - reportedTotal('jeprof', metric, 'fixed', sampled);
    assert.ok(Math.abs(difference) <= 4, `${metric} is off by ${difference}`); // we round each stack
  }
});

const proto = '/usr/share/gocode/src/github.com/google/pprof/proto';
test('protoc decodes what we write', () => {
  run(['flame', '-', '-o', at('out.pb.gz')], { input: 'main a.js:3;léaf 300 7\n' });
  const decoded = tool(`protoc -I ${proto} --decode=perftools.profiles.Profile profile.proto`, {
    input: gunzipSync(readFileSync(at('out.pb.gz'))),
  }).replace(/\s+/g, ' ');
  const strings = [...decoded.matchAll(/string_table: "(.*?)"/g)].map(([, text]) => text);
  const [, leaf, caller] = decoded.match(/sample { location_id: (\d+) location_id: (\d+) value: 300 value: 7 }/);
  const nameOf = (id) => strings[decoded.match(new RegExp(`function { id: ${id} name: (\\d+)`))[1]];
  assert.deepEqual([strings[0], nameOf(leaf), nameOf(caller)], ['', 'l\\303\\251af', 'main']);
  assert.equal(strings[decoded.match(/default_sample_type: (\d+)/)[1]], 'after');
});
