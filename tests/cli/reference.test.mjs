// What is written from the table of commands: docs/commands.md, the man page and the completions.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, root, run, scratch } from '../support/heapflame.mjs';

const generate = (kind) => execFileSync(`${binary}-manual`, [kind], { encoding: 'utf8' });
const commands = run(['--help']).stdout.match(/(?<=^ {2})[a-z]+(?= {2})/gm);
const helpOf = (command) => run([command, '--help']).stdout;
const optionsOf = (command) => helpOf(command).split('\nOptions:')[1].match(/(?<=^ {2}(-., )?)--[a-z-]+/gm);

test('docs/commands.md is current', () => {
  assert.ok(readFileSync(join(root, 'docs/commands.md'), 'utf8') === generate('markdown'), 'Run ./dev docs.');
});

test('the man page is typeset without a warning, and has every option and example as it is typed', () => {
  const page = spawnSync('groff', ['-man', '-ww', '-Tutf8', '-P-cbou', '-rLL=200n'], { input: generate('man'), encoding: 'utf8' });
  assert.equal(page.stderr, '');
  assert.ok(commands.includes('flame'));
  for (const command of commands) {
    const examples = helpOf(command).split('\nExamples:\n')[1].trim().split(/\n */);
    for (const text of [...optionsOf(command), ...examples]) assert.ok(page.stdout.includes(text), text);
  }
});

const scripts = scratch();
for (const shell of ['bash', 'zsh', 'fish']) writeFileSync(join(scripts, shell === 'zsh' ? '_heapflame' : shell), generate(shell));
const cwd = scratch();
writeFileSync(join(cwd, 'app.heapsnapshot'), '');
mkdirSync(join(cwd, 'assets'));

// zsh completes only on a terminal. This one prints each match between two marks.
writeFileSync(
  join(scripts, 'setup.zsh'),
  `fpath=(${scripts} $fpath); autoload compinit; compinit -u -d ${scripts}/dump
   compadd() {
     if [[ \${@[1,(i)(-|--)]} == *-(O|A|D)\\ * ]]; then builtin compadd "$@"; return; fi
     local -a found; builtin compadd -O found "$@"; print -l '' "<<"$^found">>"; builtin compadd "$@"
   }
   finish() { exit }; comppostfuncs=(finish)`,
);

// Each gives what its shell offers at the end of a line.
const shells = {
  bash: (line) => [
    '-c',
    `source ${scripts}/bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
     _heapflame heapflame "\${@: -1}" "\${@: -2:1}"; printf '<<%s>>\\n' "\${COMPREPLY[@]}"`,
    'bash',
    ...line.split(' '),
  ],
  zsh: (line) => [
    '-fc',
    `zmodload zsh/zpty; zpty z zsh -f -i; zpty -w z "source ${scripts}/setup.zsh"; zpty -wn z "$1"$'\\t'; zpty -r z`,
    'zsh',
    line,
  ],
  fish: (line) => ['-c', `source ${scripts}/fish; printf '<<%s>>\\n' (complete -C $argv[1] | string replace -r '\\t.*' '')`, line],
};

for (const [shell, argumentsFor] of Object.entries(shells)) {
  function offers(line) {
    const env = { PATH: process.env.PATH, HOME: scripts, TERM: 'xterm' };
    const output = execFileSync(shell, argumentsFor(`heapflame ${line}`), { cwd, env, encoding: 'utf8', timeout: 60000 });
    return [...new Set(output.match(/(?<=<<).+?(?=\/?>>)/g))].sort();
  }

  test(`${shell} completes commands, options, choices, files and folders`, () => {
    assert.deepEqual(offers('fl'), ['flame']);
    for (const command of commands) assert.deepEqual(offers(`${command} --`), optionsOf(command).sort());
    assert.deepEqual(offers('flame --format s'), ['speedscope', 'svg']);
    assert.deepEqual(offers('flame ap'), ['app.heapsnapshot']);
    assert.deepEqual(offers('flame -o ap'), ['app.heapsnapshot']);
    assert.deepEqual(offers('flame --source-maps a'), ['assets']);
    assert.deepEqual(offers('flame --title ap'), []);
  });
}
