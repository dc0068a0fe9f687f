// Runs each program of corpus/leaks: `leaks` must describe its leak truly, and be silent once it is fixed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertAccounted, corpus, json, run } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';

const truth = JSON.parse(readFileSync(corpus('leaks/truth.json'), 'utf8'));

const record = (name, fixed) => recording(corpus(`leaks/${truth[name].file ?? `${name}.js`}`), { FIXED: fixed ? '1' : '' });
function leaksOf(folder, ...options) {
  const answer = json(['leaks', folder, ...options], { status: [0, 1] });
  assertAccounted(answer);
  return answer;
}

const listed = (leaks) => leaks.map((leak) => `${leak.holder} (${leak.path})`).join('\n');
const textAt = ({ path, line }) => readFileSync(path, 'utf8').split('\n')[line - 1];

// The fields that truth.json has, with a function, a class or a package by its name.
const fieldsOf = (leak, expected) => Object.fromEntries(Object.keys(expected).map((key) => [key, leak[key]?.name ?? leak[key]]));

function assertLines(places, text) {
  const lines = places.map(textAt);
  assert.ok(text ? lines.some((line) => line.includes(text)) : lines.length === 0, `wanted ${text ?? 'no line'}, got ${lines}`);
}

function assertCount({ counts }, added) {
  if (!added || !counts) return;
  const gain = (counts[2] - counts[0]) / 2;
  assert.ok(Math.abs(gain / added - 1) < 0.15, `${gain} entries an interval, for ${added}`);
}

for (const [name, expected] of Object.entries(truth)) {
  const { holder, also_accept = [], second_holder, decoys = [], finding } = expected;
  if (holder) {
    test(`${name} leaks through ${holder}`, () => {
      const folder = record(name, false);
      const { verdict, leaks } = leaksOf(folder);
      const [leak] = leaks;
      assert.equal(verdict, 'leak');
      assert.ok([holder, ...also_accept].some((word) => leak.holder.includes(word)), listed(leaks));
      assert.ok(leaks.length <= (second_holder ? 3 : 1) && !leaks.some((each) => decoys.includes(each.holder)), listed(leaks));
      if (second_holder) assert.ok(leaks[1]?.holder.includes(second_holder), listed(leaks));
      assert.deepEqual(fieldsOf(leak, finding), finding);
      assertCount(leak, expected.new_items_per_interval);
      assertLines(leak.grows_at ? [leak.grows_at] : leak.may_grow_at, expected.adds);
      if (expected.uses) assertLines(leak.used_at, expected.uses);
      if (expected.says) assert.match(leak.explanation, new RegExp(expected.says));
      run(['why', join(folder, '3.heapsnapshot'), leak.holder]);
    });
  }
  test(`${name} is clean${holder ? ' once fixed' : ''}`, () => {
    const { verdict, leaks } = leaksOf(record(name, true));
    assert.equal(verdict, 'clean', listed(leaks));
  });
}

for (const name of ['interval-closures', 'emitter-listeners', 'abort-listeners', 'spread-instances', 'linked-list', 'page-interval']) {
  test(`check and diff give ${name} the name that leaks does`, () => {
    const [first, last] = [1, 3].map((number) => join(record(name, false), `${number}.heapsnapshot`));
    const { results } = json(['check', last, '--baseline', first, '--max-growth', '50kB'], { status: 1 });
    const { holder } = truth[name].finding;
    assert.deepEqual([results[0].holders[0].holder, json(['diff', first, last]).holders[0].holder], [holder, holder]);
  });
}

test('the newest keys are shown only with --show-strings', () => {
  const folder = record('object-dictionary', false);
  assert.deepEqual(leaksOf(folder).leaks[0].samples, []);
  const [{ samples, counts }, ...others] = leaksOf(folder, '--show-strings').leaks;
  assert.deepEqual([counts, others], [leaksOf(folder).leaks[0].counts, []]);
  assert.equal(samples.filter((key) => key.includes('@')).length, 3, String(samples));
});
