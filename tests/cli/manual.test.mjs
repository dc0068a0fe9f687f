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
const textOf = (name) => pages.find((page) => page.name === name).text;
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

const withoutCode = (text) => text.replace(/^```[^]*?^```/gm, '');
const linksOf = (text) => [...withoutCode(text).matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, file, anchor]) => ({ file, anchor }));

// GitHub names a heading in lower case, without its punctuation, and with a hyphen for each space.
const anchorsOf = (text) =>
  [...withoutCode(text).matchAll(/^#+ (.*)/gm)].map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));

test('every link within the project leads to a file, and to a heading if it names one', () => {
  const broken = [];
  for (const name of [...pages.map((page) => page.name), 'CHANGELOG.md']) {
    for (const { file, anchor } of linksOf(readFileSync(join(root, name), 'utf8'))) {
      const path = file ? join(root, dirname(name), file) : join(root, name);
      const works = existsSync(path) && (!anchor || anchorsOf(readFileSync(path, 'utf8')).includes(anchor));
      if (!works) broken.push(`${name} links to ${file}${anchor ? `#${anchor}` : ''}`);
    }
  }
  assert.deepEqual(broken, []);
});

test('the start page links to every page', () => {
  const linked = linksOf(textOf('docs/README.md')).map(({ file }) => `docs/${file}`);
  const unlisted = pages.map(({ name }) => name).filter((name) => !name.endsWith('README.md') && !linked.includes(name));
  assert.deepEqual(unlisted, []);
});

test('the tutorial quotes its server as it is', () => {
  const source = readFileSync(join(root, 'corpus/live/server.js'), 'utf8');
  const tutorial = textOf('docs/tutorial.md');
  const beforeFix = blocks(tutorial, 'diff')[0].replace(/^\+.*\n/gm, '').replace(/^./gm, '');
  assert.ok(source.includes(beforeFix), beforeFix);
  const [, line, statement] = tutorial.match(/^ +(\d+) \| (.*)/m);
  assert.equal(source.split('\n')[line - 1].trim(), statement);
});
