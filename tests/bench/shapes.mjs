// Heaps that are unlike a compiler's and a server's, and a long series.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { binary } from '../support/heapflame.mjs';
import { inData, options, race, rust, workload } from './race.mjs';

const COUNTS = { scripts: 30_000, closures: 250_000, promises: 400_000, realms: 400, maps: 700_000 };

export function benchmarkShapes() {
  console.log("\nOther shapes, as multiples of the Rust analyzer's speed");
  for (const [shape, count] of Object.entries(COUNTS)) {
    const path = workload(shape, 'shape.js', shape, count);
    const megabytes = statSync(path).size / 1e6;
    const commands = { rust: [rust, 'summary', path], summary: [binary, 'summary', path], flame: [binary, 'flame', path, '-o', inData('flame.svg')] };
    const result = race(commands, Number(options.rounds));
    const speed = (name) => `${name} ${result.ratio('rust', name)} (${result.spread('rust', name)})`;
    const memory = (result.of('flame', 'megabytes') / megabytes).toFixed(1);
    console.log(`  ${`${shape}, ${megabytes.toFixed(0)} MB`.padEnd(18)}${speed('summary')}, ${speed('flame')}, in ${memory} times the file`);
  }
  const series = workload('scripts-series', 'shape.js', 'scripts', 4000);
  const result = race({ three: [binary, 'leaks', ...[1, 15, 30].map((number) => join(series, `${number}.heapsnapshot`))], all: [binary, 'leaks', series] }, 1);
  console.log(`  leaks of 30 files ${result.ratio('all', 'three', 'megabytes')} times the memory of 3, and ${result.ratio('all', 'three')} times the time`);
}
