// Runs each program of corpus/leaks: `leaks` must name its holder first, and be silent once it is fixed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, json, run, scratch } from '../support/heapflame.mjs';

const truth = JSON.parse(readFileSync(corpus('leaks/truth.json'), 'utf8'));
const skip = Boolean(process.env.HEAPFLAME_SANITIZER) && 'it takes minutes, and judges answers, not memory safety';
const out = join(scratch(), 'snapshots');

function judge(name, fixed) {
  rmSync(out, { recursive: true, force: true });
  const program = corpus(`leaks/${truth[name].file ?? `${name}.js`}`);
  const { PATH, HOME, CHROMIUM } = process.env;
  execFileSync(process.execPath, [program, out], { env: { PATH, HOME, CHROMIUM, FIXED: fixed ? '1' : '' }, stdio: 'pipe' });
  const { verdict, leaks } = json(['leaks', out], { status: [0, 1] });
  return { verdict, leaks, found: leaks.map((leak) => `${leak.holder} (${leak.path})`).join('\n') };
}

for (const [name, { holder, also_accept = [], second_holder, decoys = [] }] of Object.entries(truth)) {
  if (holder) {
    test(`${name} leaks through ${holder}`, { skip }, () => {
      const { verdict, leaks, found } = judge(name, false);
      assert.equal(verdict, 'leak');
      assert.ok([holder, ...also_accept].some((word) => leaks[0].holder.includes(word)), found);
      assert.ok(leaks.length <= 3 && !leaks.some((leak) => decoys.includes(leak.holder)), found);
      if (second_holder) assert.ok(leaks[1]?.holder.includes(second_holder), found);
      run(['why', join(out, '3.heapsnapshot'), leaks[0].holder]);
    });
  }
  test(`${name} is clean${holder ? ' once fixed' : ''}`, { skip }, () => {
    const { verdict, found } = judge(name, true);
    assert.equal(verdict, 'clean', found);
  });
}
