// Compares whole stacks with the answers that come with the shared samples.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folded, json, samples, withoutSamples } from '../support/heapflame.mjs';
import { parseFolded, readText, tally } from '../support/importing.mjs';

const sample = (name) => join(samples, 'stacks', name);
const check = (name, body) => test(name, { skip: withoutSamples }, body);

for (const [input, answer] of [
  ['xperf/synthetic-basic.csv.gz', 'xperf/expected/synthetic-basic.csv.truth.folded'],
  ['xperf/synthetic-traps.csv.gz', 'xperf/expected/synthetic-traps.csv.truth.folded'],
  ['xperf/synthetic-node-etw.csv.gz', 'xperf/expected/synthetic-node-etw.csv.truth.folded.gz'],
  ['wpaexporter/val3.csv.gz', 'wpaexporter/expected/val3.csv.counts.folded'],
  ['instruments/deep-copy-7.3-time.txt', 'instruments/expected/deep-copy-7.3-time.txt.speedscope.folded'],
  ['instruments/node-small.csv', 'instruments/expected/node-small.csv.speedscope.folded'],
  ['speedscope/simple.speedscope.json', 'speedscope/expected/simple.speedscope.json.speedscope.folded'],
  ['perf/perf-funcab-cmd-01.txt', 'perf/expected/perf-funcab-cmd-01.txt.flamegraph.folded'],
  ['perf/perf-iperf-stacks-pidtid-01.txt.gz', 'perf/expected/perf-iperf-stacks-pidtid-01.txt.inferno.folded'],
  ['perf/go-stacks.txt', 'perf/expected/go-stacks.txt.inferno.folded'],
])
  check(`${input} has the right stacks`, () =>
    assert.deepEqual(tally(folded([sample(input)])), tally(parseFolded(readText(sample(answer))))));

for (const [name, map] of [['node-interpreted', 11767], ['erlang-jpperf', 11789]])
  check(`the perf map of ${name} gives perf's own names`, () =>
    assert.deepEqual(
      folded([sample(`perf/${name}-nomap.txt.gz`), '--perf-map', sample(`perf/perf-${map}.map.gz`)]),
      folded([sample(`perf/${name}.txt.gz`)]),
    ));

check("Callgrind's --separate-callers gives true stacks", () => {
  const stacks = folded([sample('callgrind/callgrind.out.callers.gz')]).filter(([stack]) => /shared.*_side/.test(stack));
  const phases = stacks.map(([stack]) => stack.match(/(start|end)_phase.*(read|write)_side/).slice(1).join());
  assert.deepEqual([...new Set(phases)].sort(), ['end,write', 'start,read']);
});

check("each of a Go profile's sample types has pprof's total", () => {
  const total = (metric) => json(['summary', sample('pprof/go-allocs.pb.gz'), '--metric', metric]).total;
  assert.deepEqual(['alloc_objects', 'alloc_space', 'inuse_objects', 'inuse_space'].map(total), [686, 22962433, 181, 6568375]);
});
