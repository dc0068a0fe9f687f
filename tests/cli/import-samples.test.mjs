// Compares whole stacks with known answers: of other projects' samples, which are not ours to copy, and of the corpus's.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, folded, json, root } from '../support/heapflame.mjs';
import { parseFolded, readText, tally } from '../support/importing.mjs';
import { reasons } from '../support/skips.mjs';

const sample = (name) => join(root, '../shared/samples/stacks', name);
const skip = !existsSync(sample('')) && reasons.noPublicSamples;
const ours = (name) => corpus(`stacks/others/${name}`);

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
  test(`${input} has the right stacks`, { skip }, () =>
    assert.deepEqual(tally(folded([sample(input)])), tally(parseFolded(readText(sample(answer))))));

for (const [name, map] of [['node-interpreted', 11767], ['erlang-jpperf', 11789]])
  test(`the perf map of ${name} gives perf's own names`, () =>
    assert.deepEqual(
      folded([ours(`${name}-nomap.txt.gz`), '--perf-map', ours(`perf-${map}.map.gz`)]),
      folded([ours(`${name}.txt.gz`)]),
    ));

test("Callgrind's --separate-callers gives true stacks", () => {
  const stacks = folded([ours('callgrind.out.callers.gz')]).filter(([stack]) => /shared.*_side/.test(stack));
  const phases = stacks.map(([stack]) => stack.match(/(start|end)_phase.*(read|write)_side/).slice(1).join());
  assert.deepEqual([...new Set(phases)].sort(), ['end,write', 'start,read']);
});

test("each of a Go profile's sample types has pprof's total", () => {
  const total = (metric) => json(['summary', ours('go-allocs.pb.gz'), '--metric', metric]).total;
  assert.deepEqual(['alloc_objects', 'alloc_space', 'inuse_objects', 'inuse_space'].map(total), [686, 22962433, 181, 6568375]);
});
