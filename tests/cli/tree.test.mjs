// What is inside a holder: tree, and the classes and objects under it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, corpus, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';
import { runProgram, snapshot, sum, timeline } from '../support/snapshots.mjs';

const longPath = `/srv/${'folder/'.repeat(20)}compiler/checker.ts`;
const app = runProgram({
  'app.js': `
    class Source { constructor(fileName, size) { Object.assign(this, { fileName, text: text(size, fileName), options: { tags: [text(30, 'tag')] } }) } }
    const program = [new Source(Buffer.from('${longPath}').toString(), 90000), new Source('b.ts', 50000)];
    const spare = new Set([new Source('c.ts', 70000)]);
    class Unit {} class Script extends Unit {}
    const notes = new WeakMap([[spare, { onChange: function save() {}.bind(null), kind: Script }]]);
    globalThis.keep = () => [program, spare, notes];
    snapshot();`,
}).at(1);

const stacks = join(scratch(), 'stacks.folded');
writeFileSync(stacks, 'main;parse;lex 50\nmain;parse 10\nmain;print;lex 30\nmain;a > b 9\nmain;print;tiny 0.5\nidle 0.5\n');

const views = {
  owners: [snapshot('node12')],
  dominators: [snapshot('chromium-2'), '--view', 'dominators'],
  allocations: [timeline, '--view', 'allocations'],
  'a profile': [corpus('profiles/node20.heapprofile.gz')],
};
for (const [name, args] of Object.entries(views)) {
  test(`${name}: each child's target leads to it, and the parts add up`, () => {
    let level = json(['tree', ...args]);
    assert.equal(level.bytes, weigh(folded(args)));
    for (let depth = 0; depth < 4 && level.children.length; depth++) {
      const [child] = level.children;
      assert.equal(level.own_bytes + sum(level.children, 'bytes'), level.bytes);
      level = json(['tree', ...args, child.target]);
      assert.deepEqual([level.path, level.bytes, level.retained_bytes, level.count], [child.target, child.bytes, child.retained_bytes, child.count]);
    }
  });
}

test('several levels are listed from the top down, widest first', () => {
  const { descendants, children } = json(['tree', stacks, 'main', '--depth', 2]);
  assert.deepEqual(descendants.map((row) => [row.depth, row.target, row.bytes]), [
    [1, 'main > parse', 60], [2, 'main > parse > lex', 50],
    [1, 'main > print', 30.5], [2, 'main > print > lex', 30], [2, 'main > print > tiny', 0.5],
    [1, 'main > a > b', 9],
  ]);
  assert.deepEqual(children.map((row) => row.label), ['parse', 'print', 'a > b']);
  assert.equal(json(['tree', stacks, 'main > a > b']).bytes, 9);
});

test('what is left out is said', () => {
  const { stdout } = run(['tree', stacks, '--depth', 3]);
  assert.match(stdout, /idle\n.*under 1% are left out/);
  assert.doesNotMatch(stdout, /tiny/);
  assert.match(run(['tree', stacks, '--depth', 3, '--limit', 0]).stdout, /tiny/);
  assert.deepEqual(json(['tree', stacks, 'main', '--limit', 1]).omitted, { children: 2 });
});

test('a name that several frames have lists them', () => {
  const { bytes, own_bytes, children } = json(['tree', stacks, 'lex']);
  assert.deepEqual([bytes, own_bytes, children.map((row) => row.target)], [80, 0, ['main > parse > lex', 'main > print > lex']]);
  const sources = json(['tree', app, 'Source']).children.map((row) => [row.target, row.count]);
  assert.deepEqual(sources.slice(0, 2), [['app.js > program: Array > []: Source', 2], ['app.js > spare: Set > []: Source', 1]]);
});

test('an unknown target or depth is refused', () => {
  assert.match(run(['tree', stacks, 'prase'], { status: 2 }).stderr, /Did you mean parse/);
  assert.match(run(['tree', app, 'progrm'], { status: 2 }).stderr, /Did you mean program/);
  assert.match(run(['tree', app, '--depth', 0], { status: 2 }).stderr, /from 1 to 64/);
});

test('the suggested command stays in the view', () => {
  const [, command] = run(['tree', app, '--view', 'dominators', '--show-strings']).stdout.match(/next: (.*)/);
  const next = spawnSync('sh', ['-c', command], { encoding: 'utf8', env: { PATH: `${dirname(binary)}:${process.env.PATH}` } });
  assert.match(command, /--view dominators/);
  assert.equal(next.status, 0, next.stderr);
});

test('the classes under a holder add up to its size', () => {
  for (const view of ['owners', 'dominators']) {
    const { classes, total_bytes } = json(['summary', app, '--under', 'program', '--view', view]);
    assert.equal(classes.find((row) => row.name === 'Source').count, 2);
    assert.equal(sum(classes, 'shallow_bytes'), total_bytes);
    assert.equal(total_bytes, json(['tree', app, 'program', '--view', view]).bytes);
  }
});

const fileNames = (...args) => json(['objects', app, ...args, '--field', 'fileName']).objects.map((row) => row['.fileName']);

test('objects are chosen by target and by holder', () => {
  assert.deepEqual(fileNames('--class', 'Source'), [longPath, 'c.ts', 'b.ts']);
  assert.deepEqual(fileNames('--class', 'Source', '--under', 'program'), [longPath, 'b.ts']);
  assert.deepEqual(fileNames('app.js > spare: Set > []: Source'), ['c.ts']);
  const [, second] = json(['objects', app, 'program[]']).objects;
  assert.deepEqual(fileNames('--class', 'Source', '--under', `@${second.id}`), ['b.ts']);
  const [{ target }] = json(['tree', app, 'spare', '--view', 'dominators']).children;
  assert.deepEqual(fileNames(target, '--view', 'dominators'), ['c.ts']);
});

test('a field may be a path, and one that nothing has is pointed out', () => {
  const { objects, warnings } = json(['objects', app, 'spare[]', '--field', '.options.tags[0]', '--field', 'filename']);
  assert.deepEqual([objects[0]['.options.tags[0]'].slice(0, 8), objects[0]['.filename']], ['tag:tag:', null]);
  assert.match(warnings.join(), /none of these objects has \.filename/);
  assert.match(run(['objects', app, '--field', 'a"b'], { status: 2 }).stderr, /--field takes a path/);
});

test('a preview keeps the end of a path, and the start of other text', () => {
  const [{ id }] = json(['objects', app, 'program[]']).objects;
  const previews = Object.fromEntries(json(['show', app, `@${id}`]).fields.map((row) => [row.name, row.preview]));
  assert.match(previews.fileName, /^"\/srv\/.*….*\/compiler\/checker\.ts"$/);
  assert.match(previews.text, /^"\/srv\/.*…"$/);
  assert.match(run(['objects', app, `@${id}`, '--field', 'fileName']).stdout, /compiler\/checker\.ts"\n/);
});

test("a WeakMap's values, a bound function and a base class are named as the source has them", () => {
  const { objects } = json(['objects', app, 'notes[]', '--field', 'onChange']);
  assert.equal(objects.length, 1);
  assert.match(objects[0]['.onChange'], /^bound save\(\) at app\.js:\d+$/);
  assert.match(json(['show', app, 'notes[].kind']).fields.find((row) => row.name === '__proto__').preview, /^Unit\(\)/);
});
