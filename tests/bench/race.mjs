// What the parts of the benchmark share: the options, the workloads' files, and timing commands side by side.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { root } from '../support/heapflame.mjs';

export const { values: options } = parseArgs({
  options: {
    large: { type: 'boolean' }, // the 1.2 GB files too, and the live heap of 1 GB
    huge: { type: 'boolean' }, // one file of over 4 GiB
    devtools: { type: 'boolean' }, // DevTools' engine too
    only: { type: 'string' }, // one of the parts in bench.mjs
    heap: { type: 'string', multiple: true }, // the megabytes of a live heap, in place of the usual ones
    rounds: { type: 'string', default: '5' },
    peers: { type: 'string', default: join(root, 'build/peers') },
    data: { type: 'string', default: join(root, 'build/bench') },
  },
});
export const node = join(options.peers, 'node24/bin/node');
export const rust = join(options.peers, 'heap-snapshot');
export const inData = (name) => join(options.data, name);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function workload(name, script, ...args) {
  const isSeries = name.endsWith('-series');
  const path = inData(isSeries ? name : `${name}.heapsnapshot`);
  if (!existsSync(path)) {
    rmSync(`${path}.part`, { recursive: true, force: true });
    if (isSeries) mkdirSync(`${path}.part`);
    const program = join(root, 'tests/bench', script);
    execFileSync(node, ['--max-old-space-size=12000', program, ...args.map(String), `${path}.part`], { env: {} });
    renameSync(`${path}.part`, path);
  }
  return path;
}

export function measure(command) {
  const start = performance.now();
  const done = spawnSync('time', ['-f', '%M', '-o', inData('peak'), ...command], { stdio: 'ignore' });
  if (done.status !== (command.includes('leaks') ? 1 : 0)) throw new Error(`${command.join(' ')} ended with ${done.status}`);
  return { seconds: (performance.now() - start) / 1e3, megabytes: Number(readFileSync(inData('peak'), 'utf8').trim().split('\n').pop()) / 976.5625 };
}

// Runs the commands in turn, round after round, so that a busy moment slows them all alike.
export function race(commands, rounds) {
  measure(commands.summary ?? Object.values(commands)[0]); // which fills the page cache
  const results = Array.from({ length: rounds }, () =>
    Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, measure(command)])),
  );
  const ratios = (a, b, what) => results.map((round) => round[a][what] / round[b][what]);
  return {
    of: (name, what = 'seconds') => median(results.map((round) => round[name][what])),
    ratio: (a, b, what = 'seconds') => median(ratios(a, b, what)).toFixed(2),
    spread: (a, b) => [Math.min, Math.max].map((end) => end(...ratios(a, b, 'seconds')).toFixed(1)).join(' to '),
  };
}
