// Prints heapflame's speed and memory as ratios to its peers, all from one run. ./dev bench starts it.
import { mkdirSync } from 'node:fs';
import { benchmarkFiles } from './files.mjs';
import { benchmarkLive } from './live.mjs';
import { options } from './race.mjs';
import { benchmarkShapes } from './shapes.mjs';
import { benchmarkWays } from './ways.mjs';

const parts = { files: benchmarkFiles, shapes: benchmarkShapes, ways: benchmarkWays, live: benchmarkLive };
if (options.only && !Object.hasOwn(parts, options.only)) throw new Error(`--only takes one of ${Object.keys(parts).join(', ')}`);
mkdirSync(options.data, { recursive: true });
for (const name of options.only ? [options.only] : Object.keys(parts)) await parts[name]();
