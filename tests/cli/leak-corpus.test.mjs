// Runs each program of corpus/leaks: `leaks` must name its holder first, and be silent once it is fixed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, json, run } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';

const truth = JSON.parse(readFileSync(corpus('leaks/truth.json'), 'utf8'));

function judge(name, fixed) {
  const out = recording(corpus(`leaks/${truth[name].file ?? `${name}.js`}`), { FIXED: fixed ? '1' : '' });
  const { verdict, leaks } = json(['leaks', out], { status: [0, 1] });
  return { out, verdict, leaks, found: leaks.map((leak) => `${leak.holder} (${leak.path})`).join('\n') };
}

for (const [name, { holder, also_accept = [], second_holder, decoys = [] }] of Object.entries(truth)) {
  if (holder) {
    test(`${name} leaks through ${holder}`, () => {
      const { out, verdict, leaks, found } = judge(name, false);
      assert.equal(verdict, 'leak');
      assert.ok([holder, ...also_accept].some((word) => leaks[0].holder.includes(word)), found);
      assert.ok(leaks.length <= 3 && !leaks.some((leak) => decoys.includes(leak.holder)), found);
      if (second_holder) assert.ok(leaks[1]?.holder.includes(second_holder), found);
      run(['why', join(out, '3.heapsnapshot'), leaks[0].holder]);
    });
  }
  test(`${name} is clean${holder ? ' once fixed' : ''}`, () => {
    const { verdict, found } = judge(name, true);
    assert.equal(verdict, 'clean', found);
  });
}
