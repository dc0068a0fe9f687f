// node scripts/bench-diagnose.mjs [RUNS]
// What `diagnose` costs a busy server, and how long it takes to answer. HEAPFLAME names the binary.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const binary = resolve(process.env.HEAPFLAME ?? 'build/release/heapflame');
const runs = Number(process.argv[2] ?? 3);
const ALONE_MS = 12_000;
const WARM_UP_MS = 4000;

// It visits itself as fast as it can, and loses one request in a hundred. Every 100 ms it prints
// the requests, the CPU time and the time since the last line.
const SERVER = `
  const http = require('node:http');
  const inflight = new Map();
  let served = 0;
  const server = http.createServer((req, res) => {
    inflight.set(++served, { req, res });
    if (served % 100 || process.env.FIXED) inflight.delete(served);
    res.end('Hello');
  });
  const visit = () => http.get({ host: '127.0.0.1', port: server.address().port }, (res) => res.resume().on('end', visit));
  server.listen(0, '127.0.0.1', visit);
  let last = [0, 0, 0];
  setInterval(() => {
    const { user, system } = process.cpuUsage();
    const now = [served, (user + system) / 1000, performance.now()];
    console.error('slice', ...now.map((value, i) => value - last[i]));
    last = now;
  }, 100);`;

const folder = mkdtempSync(join(tmpdir(), 'heapflame-bench-'));
writeFileSync(join(folder, 'server.js'), SERVER);

/** Gives the server's slices by what heapflame was doing, and the seconds until the verdict. @param {string[]} command @param {object} [env] */
async function observe([program, ...args], env) {
  const start = performance.now();
  const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env }, timeout: program === binary ? 0 : ALONE_MS });
  /** @type {Record<string, number[][]>} */
  const slices = { starting: [], watching: [], tracing: [], stopping: [] };
  let phase = 'starting';
  let seconds = 0;
  child.stdout.on('data', () => (seconds ||= (performance.now() - start) / 1000));
  createInterface(child.stderr).on('line', (line) => {
    if (phase === 'starting' && performance.now() - start > WARM_UP_MS) phase = 'watching';
    phase = /tracing|stopping/.exec(line)?.[0] ?? phase;
    if (line.startsWith('slice')) slices[phase].push(line.split(' ').slice(1).map(Number));
  });
  await once(child, 'close');
  return { slices, seconds };
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
/** The median leaves the snapshots out. @param {number[][]} slices */
const requestCost = (slices) => median(slices.map(([requests, cpuMs]) => (1000 * cpuMs) / requests));
/** @param {number[][]} slices */
const longestPause = (slices) => Math.max(...slices.map(([, , ms]) => ms - 100));

const diagnose = [binary, 'diagnose', '--', process.execPath, 'server.js'];
const rows = [];
for (let run = 0; run < runs; run++) {
  const alone = await observe([process.execPath, 'server.js']);
  const leaky = await observe(diagnose);
  const fixed = await observe(diagnose, { FIXED: '1' });
  rows.push({
    'seconds to the line': leaky.seconds,
    'seconds to "No leak"': fixed.seconds,
    'µs of CPU a request, alone': requestCost(alone.slices.watching),
    'between snapshots': requestCost(leaky.slices.watching),
    'while tracing': requestCost(leaky.slices.tracing),
    'longest pause in ms, for a snapshot': longestPause(leaky.slices.watching),
    'for tracing': longestPause(leaky.slices.tracing),
  });
}
for (const name of Object.keys(rows[0])) console.log(median(rows.map((row) => Reflect.get(row, name))).toFixed(0).padStart(6), name);
rmSync(folder, { recursive: true });
