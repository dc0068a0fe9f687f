// Keeps the README and docs/ true: their examples run, their options exist and their links lead somewhere.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, root, run, scratch } from '../support/heapflame.mjs';

const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: readFileSync(join(root, name), 'utf8') }));
const blocks = (text, language) => [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((match) => match[1]);

const folder = scratch();
symlinkSync(join(root, 'corpus'), join(folder, 'corpus'));
const shell = (command) =>
  spawnSync('sh', ['-c', command], { cwd: folder, encoding: 'utf8', env: { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` } });

// A line of "..." stands for any number of lines.
function asPattern(shown) {
  const parts = shown.split(/^\.\.\.\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${parts.join('[^]*')}$`);
}

for (const { name, text } of pages) {
  for (const block of blocks(text, 'console')) {
    const [, command, shown] = block.match(/^\$ (.*)\n([^]*)$/);
    test(`${name} shows what \`${command}\` prints`, () => assert.match(shell(command).stdout, asPattern(shown)));
  }
}

test("the README's picture is drawn by its command", () => {
  const [, args] = pages[0].text.match(/^\.\/dev run (flame .*?) +#/m);
  assert.equal(shell(`heapflame ${args}`).status, 0);
  assert.match(readFileSync(join(folder, 'heap.svg'), 'utf8'), /inflight: Map/);
});

test('every option in an example is one that its command takes', () => {
  const commands = [...run(['--help']).stdout.matchAll(/^ {2}([a-z]+) {2,}/gm)].map((match) => match[1]);
  let checked = 0;
  for (const command of commands) {
    const help = run([command, '--help']).stdout;
    for (const { name, text } of pages) {
      for (const [example] of text.matchAll(new RegExp(`heapflame ${command} [^\`\n|#]*`, 'g'))) {
        for (const [option] of example.split(' -- ')[0].matchAll(/(?<= )--[a-z-]+/g)) {
          assert.match(help, new RegExp(`${option}\\s`), `${name}: ${example}`);
          checked++;
        }
      }
    }
  }
  assert.ok(checked > 10);
});

test('every link within the project leads to a file', () => {
  for (const { name, text } of pages) {
    for (const [, target] of text.matchAll(/\]\((?![a-z]+:|#)([^)#]+)/g)) {
      assert.ok(existsSync(join(root, dirname(name), target)), `${name} links to ${target}`);
    }
  }
});
