// Direct reads of the Node programs in corpus/leaks must give the findings that V8's snapshots give.
// The programs are shared out over the four Nodes. EVERY_NODE=1 runs each program on all four.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { corpus, json } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { readAtStops, readInsteadOfSnapshots } from '../support/stops.mjs';

const truth = JSON.parse(readFileSync(corpus('leaks/truth.json'), 'utf8'));
const names = Object.keys(truth).filter((name) => !name.split('-').includes('page'));
const versions = Object.keys(nodes);

function leaksOf(name, version, fixed) {
  const program = corpus(`leaks/${truth[name].file ?? `${name}.js`}`);
  const { folder, failure } = readInsteadOfSnapshots(nodes[version], program, { FIXED: fixed ? '1' : '' });
  assert.equal(failure, '');
  const { verdict, leaks } = json(['leaks', folder], { status: [0, 1, 3] });
  rmSync(folder, { recursive: true });
  return { verdict, leaks, listed: leaks.map((leak) => `${leak.holder} (${leak.path})`).join('\n') };
}

// Node 26 has both weak and strong pointers in cells, one of which holds an export.
const alsoOn = { 'esm-export': ['26'] };

for (const [index, name] of names.entries()) {
  const { holder, second_holder, finding } = truth[name];
  for (const version of process.env.EVERY_NODE ? versions : new Set([versions[index % versions.length], ...(alsoOn[name] ?? [])])) {
    if (holder) {
      test(`${name} leaks through ${holder} on Node ${version}`, () => {
        const { verdict, leaks, listed } = leaksOf(name, version, false);
        assert.equal(verdict, 'leak', listed);
        assert.ok(leaks.length <= (second_holder ? 3 : 1), listed);
        if (second_holder) assert.ok(leaks[1]?.holder.includes(second_holder), listed);
        const fields = Object.keys(finding).map((key) => [key, leaks[0][key]?.name ?? leaks[0][key]]);
        assert.deepEqual(Object.fromEntries(fields), finding);
      });
    }
    test(`${name} is clean${holder ? ' once fixed' : ''} on Node ${version}`, () => {
      const { verdict, listed } = leaksOf(name, version, true);
      assert.equal(verdict, 'clean', listed);
    });
  }
}

// No full collection comes between the reads, so the registry still has an entry for every request.
for (const [holdings, verdict] of [['{ body }', 'clean'], ['{ body, request }', 'leak']]) {
  test(`a FinalizationRegistry with holdings of ${holdings} gives the verdict ${verdict}`, () => {
    const program = `
      globalThis.registry = new FinalizationRegistry(() => {});
      function serve(request, body) { registry.register(request, ${holdings}); }
      setInterval(function round() {
        for (let id = 0; id < 2000; id++) serve({ id }, new Array(20).fill(id));
        process.kill(process.pid, 'SIGSTOP');
        if ((round.count = (round.count ?? 0) + 1) === 3) process.exit();
      });`;
    const { folder, failure } = readAtStops([nodes[22], '-e', program]);
    assert.equal(failure, '');
    assert.equal(json(['leaks', folder], { status: [0, 1] }).verdict, verdict);
  });
}
