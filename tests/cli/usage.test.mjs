import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run } from '../support/heapflame.mjs';

test('--version and --help answer on standard output', () => {
  assert.match(run(['--version']).stdout, /^heapflame \d+\.\d+\.\d+\n$/);
  assert.match(run(['--help']).stdout, /Commands:/);
});

test('every command has help with options and examples', () => {
  const list = run(['--help']).stdout.split('Commands:\n')[1].split('\n\n')[0];
  for (const line of list.split('\n')) {
    const [name] = line.trim().split(' ');
    assert.match(run([name, '--help']).stdout, /Options:[^]*Examples:\n {2}\S/);
  }
});

test('wrong usage exits with 2 and says what was meant', () => {
  const complaint = (...args) => run(args, { status: 2 }).stderr;
  assert.match(complaint('overveiw', 'x'), /Did you mean `heapflame overview`/);
  assert.match(complaint('overview', 'x', '--fromat', 'json'), /Did you mean --format/);
  assert.match(complaint('overview', 'x', '--limit', 'many'), /--limit takes a whole number/);
  assert.match(complaint('overview', 'x', '--limit'), /--limit needs a value/);
  assert.match(complaint('overview'), /too few arguments/);
});
