// Snapshots for the command tests: the corpus's, and new ones of a real Node.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { corpus, scratch } from './heapflame.mjs';

export const snapshot = (name) => corpus(`snapshots/${name}.heapsnapshot.gz`);
export const timeline = corpus('snapshots/chromium.heaptimeline.gz');

export const corpusHeaps = readdirSync(corpus('snapshots'))
  .filter((name) => /\.heap(snapshot|timeline)/.test(name))
  .map((name) => corpus(`snapshots/${name}`));

// Writes a program's files and runs the first. Each call of `snapshot()` in it writes the next of
// 1.heapsnapshot, 2.heapsnapshot and so on; `text(length, seed)` makes a flat string.
export function runProgram(files, nodeOptions = []) {
  const folder = scratch();
  const preload = `
    let taken = 0;
    globalThis.snapshot = () => void require('v8').writeHeapSnapshot(++taken + '.heapsnapshot');
    globalThis.text = (length, seed) => Buffer.alloc(length, seed + ':').toString('latin1');`;
  for (const [name, source] of Object.entries({ ...files, 'preload.cjs': preload })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), source);
  }
  const args = [...nodeOptions, '--require', './preload.cjs', Object.keys(files)[0]];
  execFileSync(process.execPath, args, { cwd: folder, env: {} });
  return { folder, at: (number) => join(folder, `${number}.heapsnapshot`) };
}

export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
