// The main commands on the snapshots of a compiler and a server, against the other analyzers.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { binary, root } from '../support/heapflame.mjs';
import { inData, measure, node, options, race, rust, workload } from './race.mjs';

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
    console.log(`  ${label.padEnd(15)}${cost(name)}: ${result.ratio('rust', name)} times the Rust analyzer's speed (${result.spread('rust', name)}), ${memory} of its memory`);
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

export function benchmarkFiles() {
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
