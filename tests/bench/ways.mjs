// Each command through each way of calling it. A call to the MCP server includes starting the server.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binary, root } from '../support/heapflame.mjs';
import { inData, options, race, workload } from './race.mjs';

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

export function benchmarkWays() {
  const launcher = npmLauncher();
  for (const [name, responses] of [['small', 1000], ['server-1', 100_000]]) {
    const [file, series] = [name, `${name.replace('-1', '')}-series`].map((kind) => workload(kind, 'server.js', responses));
    const columns = ['binary', 'npm', 'wasm', 'MCP'];
    console.log(`\n${`${name}, seconds`.padEnd(20)}${columns.map((column) => column.padStart(8)).join('')}`);
    for (const [command, [words, toolArguments]] of Object.entries(questionsOn(file, series))) {
      const ways = {
        binary: [binary, command, ...words],
        npm: ['env', 'HEAPFLAME_ENGINE=native', ...launcher, command, ...words],
        wasm: ['env', 'HEAPFLAME_ENGINE=wasm', ...launcher, command, ...words],
        ...(toolArguments && { MCP: overMcp(command, toolArguments) }),
      };
      const result = race(ways, Math.min(3, Number(options.rounds)));
      console.log(`  ${command.padEnd(18)}${columns.map((way) => (way in ways ? result.of(way).toFixed(2) : '').padStart(8)).join('')}`);
    }
  }
}
