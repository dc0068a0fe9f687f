// Prints heapflame's speed and memory as ratios to its peers, all from one run. ./dev bench starts it.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { binary, root } from '../support/heapflame.mjs';

const { values: options } = parseArgs({
  options: {
    large: { type: 'boolean' }, // the 1.2 GB files too, and the live heap of 1 GB
    huge: { type: 'boolean' }, // one file of over 4 GiB
    devtools: { type: 'boolean' }, // DevTools' engine too
    only: { type: 'string' }, // `files`, or `live` for the race from a process id to a picture
    heap: { type: 'string', multiple: true }, // the megabytes of a live heap, in place of the usual ones
    rounds: { type: 'string', default: '5' },
    peers: { type: 'string', default: join(root, 'build/peers') },
    data: { type: 'string', default: join(root, 'build/bench') },
  },
});
if (![undefined, 'files', 'live'].includes(options.only)) throw new Error('--only takes files or live');
const node = join(options.peers, 'node24/bin/node');
const rust = join(options.peers, 'heap-snapshot');
const inData = (name) => join(options.data, name);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function workload(name, script, ...args) {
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

function measure(command) {
  const start = performance.now();
  const done = spawnSync('time', ['-f', '%M', '-o', inData('peak'), ...command], { stdio: 'ignore' });
  if (done.status !== (command[1] === 'leaks' ? 1 : 0)) throw new Error(`${command.join(' ')} ended with ${done.status}`);
  return { seconds: (performance.now() - start) / 1e3, megabytes: Number(readFileSync(inData('peak'), 'utf8').trim().split('\n').pop()) / 976.5625 };
}

// Runs the commands in turn, round after round, so that a busy moment slows them all alike.
function race(commands, rounds) {
  measure(commands.summary);
  const results = Array.from({ length: rounds }, () =>
    Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, measure(command)])),
  );
  return {
    of: (name, what = 'seconds') => median(results.map((round) => round[name][what])),
    ratio: (a, b, what = 'seconds') => median(results.map((round) => round[a][what] / round[b][what])).toFixed(2),
  };
}

function mainCommands(path) {
  return {
    rust: [rust, 'summary', path],
    summary: [binary, 'summary', path],
    flame: [binary, 'flame', path, '-o', inData('flame.svg')],
    wasm: ['env', 'HEAPFLAME_ENGINE=wasm', process.execPath, join(root, 'npm/heapflame.js'), 'summary', path],
    ...(options.devtools && { devtools: ['node', join(options.peers, 'devtools.mjs'), 'classes', path] }),
  };
}

function printAgainstPeers(path, result) {
  const cost = (name) => `${result.of(name).toFixed(3)} s, ${result.of(name, 'megabytes').toFixed(0)} MB`;
  console.log(`\n${path.split('/').pop()}, ${(statSync(path).size / 1e6).toFixed(0)} MB`);
  console.log(`  Rust analyzer  ${cost('rust')}`);
  if (options.devtools) console.log(`  DevTools       ${cost('devtools')}: summary is ${result.ratio('devtools', 'summary')} times as fast`);
  for (const [name, label = name] of [['summary'], ['wasm', 'summary, wasm'], ['flame']]) {
    const memory = result.ratio(name, 'rust', 'megabytes');
    console.log(`  ${label.padEnd(15)}${cost(name)}: ${result.ratio('rust', name)} times the Rust analyzer's speed, ${memory} of its memory`);
  }
}

function benchmarkOrdinary(path, series, className) {
  if (!existsSync(`${path}.gz`)) execFileSync('gzip', ['-k', path]);
  const objects = execFileSync(binary, ['objects', path, '--class', className, '--limit', '1', '--format', 'json']);
  const result = race(
    {
      ...mainCommands(path),
      whyClass: [binary, 'why', path, className],
      whyId: [binary, 'why', path, `@${JSON.parse(objects).objects[0].id}`],
      report: [binary, 'report', path, '-o', inData('report.html')],
      newest: [binary, 'flame', join(series, '3.heapsnapshot'), '-o', inData('flame.svg')],
      leaks: [binary, 'leaks', series],
      redact: [binary, 'redact', path, '-o', inData('redacted.heapsnapshot')],
      export: [binary, 'export', path, '-o', inData('heap.sqlite')],
      gzipped: [binary, 'summary', `${path}.gz`],
      gunzip: ['gzip', '-dc', `${path}.gz`],
    },
    Number(options.rounds),
  );
  printAgainstPeers(path, result);
  console.log(`  why            ${result.ratio('whyClass', 'summary')} times summary for a class, ${result.ratio('whyId', 'summary')} for one object`);
  console.log(`  report         ${result.ratio('report', 'flame')} times flame`);
  console.log(`  leaks of three ${result.ratio('leaks', 'newest')} times flame, in ${result.ratio('leaks', 'newest', 'megabytes')} of its memory`);
  console.log(`  redact         ${result.ratio('redact', 'summary')} times summary`);
  console.log(`  export         ${result.ratio('export', 'rust')} times the Rust analyzer's summary`);
  console.log(`  gzipped        ${(result.of('gzipped') / (result.of('gunzip') + result.of('summary'))).toFixed(2)} of gzip -dc plus summary`);
  return result;
}

function benchmarkLarge(path, ordinary) {
  const result = race(mainCommands(path), Math.min(3, Number(options.rounds)));
  printAgainstPeers(path, result);
  const growth = (name) => (result.of(name) / ordinary.of(name)).toFixed(1);
  console.log(`  scaling        ${growth('summary')} times as long as at scale 1 for summary, ${growth('flame')} for flame`);
}

function checkHuge() {
  const path = inData('huge.heapsnapshot');
  const wanted = Number(execFileSync(node, [join(root, 'tests/bench/huge.js'), path]));
  const cost = measure([binary, 'summary', path, '-o', inData('huge.json')]);
  const total = JSON.parse(readFileSync(inData('huge.json'), 'utf8')).total_bytes;
  console.log(`\nhuge.heapsnapshot, ${(statSync(path).size / 2 ** 30).toFixed(2)} GiB`);
  console.log(`  summary        ${cost.seconds.toFixed(1)} s, ${cost.megabytes.toFixed(0)} MB: the total is ${total}, and should be ${wanted}`);
  rmSync(path);
  if (total !== wanted) process.exitCode = 1;
}

function benchmarkFiles() {
  const workloads = [
    { className: 'NodeObject', make: (scale, name = scale) => workload(`compiler-${name}`, 'compiler.js', options.peers, scale) },
    { className: 'CachedResponse', make: (scale, name = scale) => workload(`server-${name}`, 'server.js', scale * 100_000) },
  ];
  const small = workload('small', 'server.js', 1000);
  printAgainstPeers(small, race(mainCommands(small), 3 * Number(options.rounds)));
  for (const { className, make } of workloads) {
    const ordinary = benchmarkOrdinary(make(1), make(1, 'series'), className);
    if (options.large) benchmarkLarge(make(10), ordinary);
  }
  if (options.huge) checkHuge();
}

// V8's snapshot comes last and only once, since it leaves the program swollen and its garbage collected.
async function benchmarkLive(megabytes) {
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

mkdirSync(options.data, { recursive: true });
if (options.only !== 'live') benchmarkFiles();
if (options.only !== 'files') for (const megabytes of options.heap ?? (options.large ? [280, 1000] : [280])) await benchmarkLive(megabytes);
