// Runs the built heapflame, for the tests in cli/ and browser/.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(import.meta.url), '../../..');
export const binary = resolve(process.env.HEAPFLAME ?? join(root, 'build/release/heapflame'));
export const corpus = (name) => join(root, 'corpus', name);

// Returns { stdout, stderr, status } as text, after checking the exit status.
export function run(args, { status = 0, ...options } = {}) {
  const done = spawnSync(binary, args.map(String), { encoding: 'utf8', maxBuffer: 1 << 30, ...options });
  assert.ok(
    [status].flat().includes(done.status),
    `heapflame ${args.join(' ')} ended with ${done.status ?? done.signal}\n${done.stderr}`,
  );
  return done;
}

export const json = (args, options) => JSON.parse(run([...args, '--format', 'json'], options).stdout);

// Every byte of the worst series' growth is in a finding, in a dismissal or unexplained.
export function assertAccounted({ total_bytes, leaks, dismissed, unexplained_bytes }) {
  const gain = (bytes) => bytes.at(-1) - bytes[0];
  const rows = [...leaks, ...dismissed].filter((row) => row.series === 0 && row.holder !== '(outside the heap)');
  assert.equal(rows.reduce((total, row) => total + gain(row.bytes), unexplained_bytes), gain(total_bytes));
}

// A flamegraph as [stack, weight] pairs.
export function folded(args, options) {
  const lines = run(['flame', ...args, '--format', 'folded'], options).stdout.split('\n');
  return lines.filter(Boolean).map((line) => {
    const space = line.lastIndexOf(' ');
    return [line.slice(0, space), Number(line.slice(space + 1))];
  });
}

// The weight of the stacks that contain every part.
export const weigh = (stacks, ...parts) =>
  stacks.reduce((sum, [stack, weight]) => sum + (parts.every((part) => stack.includes(part)) ? weight : 0), 0);

// A new folder, removed when the tests end.
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'heapflame-test-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
