// From a process id to a picture: a direct read, against V8's snapshot and the Rust analyzer.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { binary, root } from '../support/heapflame.mjs';
import { inData, measure, median, node, options, rust } from './race.mjs';

// V8's snapshot comes last and only once, since it leaves the program swollen and its garbage collected.
async function raceOn(megabytes) {
  const flags = ['--max-old-space-size=12000', '--inspect-port=0'];
  const app = spawn(node, [...flags, join(root, 'tests/bench/shop.js'), megabytes], { stdio: ['pipe', 'pipe', 'ignore'], env: {} });
  const lines = createInterface({ input: app.stdout })[Symbol.asyncIterator]();
  const folder = inData('live');
  const vitals = async () => {
    app.stdin.write('\n');
    return JSON.parse((await lines.next()).value);
  };
  const take = async (capture, name) => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const before = await vitals();
    const cost = measure([binary, 'record', '--pid', app.pid, '--snapshots', '1', '--capture', capture, '-o', join(folder, name)]);
    const after = await vitals();
    return { ...cost, stall: after.seconds, swelling: after.megabytes - before.megabytes };
  };
  try {
    await lines.next();
    await take('direct', 'heap.svg'); // which may have to learn this Node's layout
    const reads = [];
    while (reads.length < Number(options.rounds)) reads.push(await take('direct', 'heap.svg'));
    const ours = Object.fromEntries(Object.keys(reads[0]).map((what) => [what, median(reads.map((read) => read[what]))]));
    const v8 = await take('v8', 'v8.heapsnapshot');
    const snapshot = join(folder, 'v8.heapsnapshot');
    const summary = measure([rust, 'summary', snapshot]);
    const heap = JSON.parse(execFileSync(binary, ['summary', snapshot, '--format', 'json'], { maxBuffer: Infinity })).total_bytes / 1e6;

    const harm = ({ stall, swelling }) => `the program stalls for ${stall.toFixed(3)} s and gains ${swelling.toFixed(0)} MB`;
    const sooner = (v8.seconds + summary.seconds) / ours.seconds;
    console.log(`\nA running program with a heap of ${heap.toFixed(0)} MB`);
    console.log(`  V8's snapshot  ${v8.seconds.toFixed(3)} s: ${harm(v8)}`);
    console.log(`  Rust analyzer  ${summary.seconds.toFixed(3)} s, ${summary.megabytes.toFixed(0)} MB`);
    console.log(`  direct to SVG  ${ours.seconds.toFixed(3)} s, ${ours.megabytes.toFixed(0)} MB: ${harm(ours)}`);
    console.log(`  that is        ${sooner.toFixed(1)} times sooner, with 1/${(v8.stall / ours.stall).toFixed(0)} of the stall, in ${(ours.megabytes / heap).toFixed(2)} times the heap`);
  } finally {
    app.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function benchmarkLive() {
  for (const megabytes of options.heap ?? (options.large ? [280, 1000] : [280])) await raceOn(megabytes);
}
