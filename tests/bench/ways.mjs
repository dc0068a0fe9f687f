// Each command and assertion through each way of calling it. A call to the MCP server includes starting the server.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binary, root } from '../support/heapflame.mjs';
import { inData, median, node, options, race, workload } from './race.mjs';
import { timeViewer } from './viewer.mjs';

function npmLauncher() {
  execFileSync(process.execPath, [join(root, 'packaging/npm/assemble.js'), inData('package'), binary, join(root, 'build/wasm')]);
  return [process.execPath, inData('package/npm/heapflame.js')];
}

function overMcp(name, args) {
  const messages = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name, arguments: args } },
  ];
  writeFileSync(inData('calls'), messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''));
  return ['sh', '-c', '"$0" mcp <"$1" | grep \'"id":2,"result"\' | grep -qv \'"isError":true\'', binary, inData('calls')];
}

// The words after the command, and the arguments of its tool where the MCP server has one.
const questionsOn = (file, series) => ({
  overview: [[file], { file }],
  summary: [[file], { file }],
  tree: [[file], { file }],
  objects: [[file], { file }],
  why: [[file, 'CachedResponse'], { file, target: 'CachedResponse' }],
  strings: [[file], { file }],
  leaks: [[series, '--noise-floor', '1kB'], { files: [series] }],
  flame: [[file, '-o', inData('flame.svg')]],
  report: [[file, '-o', inData('report.html')]],
  baseline: [[file, '-o', inData('baseline.json')]],
  redact: [[file, '-o', inData('redacted.heapsnapshot')]],
  export: [[file, '-o', inData('heap.sqlite')]],
});

const ASSERTIONS = { healthy: 'expectNoLeak passes', leaking: 'expectNoLeak fails', collected: 'expectCollected passes', held: 'expectCollected fails' };
const COLUMNS = ['binary', 'npm', 'wasm', 'MCP', 'viewer'];
const rounds = Math.min(3, Number(options.rounds));

const printRow = (title, cells) => console.log(title.padEnd(26) + cells.map((cell) => cell.padStart(8)).join('').trimEnd());

function printTimes(title, ways, { viewerSeconds, isSlow }) {
  const result = race(ways, isSlow ? 1 : rounds);
  const seconds = { ...Object.fromEntries(Object.keys(ways).map((way) => [way, result.of(way)])), viewer: viewerSeconds };
  printRow(`  ${title}`, COLUMNS.map((way) => seconds[way]?.toFixed(2) ?? ''));
}

const onBothEngines = (...command) => ({ npm: ['env', 'HEAPFLAME_ENGINE=native', ...command], wasm: ['env', 'HEAPFLAME_ENGINE=wasm', ...command] });

export async function benchmarkWays() {
  const launcher = npmLauncher();
  for (const [name, responses] of [['small', 1000], ['server-1', 100_000]]) {
    const [file, series] = [name, `${name.replace('-1', '')}-series`].map((kind) => workload(kind, 'server.js', responses));
    const visits = [];
    while (visits.length < rounds) visits.push(await timeViewer(file));

    printRow(`\n${name}, seconds`.padEnd(27), COLUMNS);
    for (const [command, [words, toolArguments]] of Object.entries(questionsOn(file, series))) {
      const ways = {
        binary: [binary, command, ...words],
        ...onBothEngines(...launcher, command, ...words),
        ...(toolArguments && { MCP: overMcp(command, toolArguments) }),
      };
      printTimes(command, ways, { viewerSeconds: median(visits.map((visit) => visit[command])) });
    }
    for (const [check, title] of Object.entries(ASSERTIONS)) {
      const ways = onBothEngines(`PACKAGE=${inData('package')}`, `CHECK=${check}`, node, join(root, 'tests/bench/assertion.js'), responses);
      printTimes(title, ways, { isSlow: name !== 'small' });
    }
    console.log(`  The viewer froze for at most ${Math.max(...visits.map((visit) => visit.freeze)).toFixed(2)} s.`);
  }
}
