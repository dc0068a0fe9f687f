// Writes the seeds, the files named seed-*. Every other file in these folders once found a fault.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { binary } from '../../tests/support/heapflame.mjs';
import { program } from '../../tests/support/synthetic.mjs';

/**
 * @param {string} target
 * @param {Record<string, string | Uint8Array>} seeds
 */
function write(target, seeds) {
  const folder = new URL(`${target}/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(seeds)) writeFileSync(new URL(`seed-${name}`, folder), bytes);
}

const { snapshot, ...arrays } = JSON.parse(`${program(1)}`);
// Each name that the analyses look for, as a node and as an edge, for mutations to move about.
const wordy = program(1);
const header = readFileSync(new URL('../../heapsnap/words.h', import.meta.url), 'utf8');
for (const [, word] of header.matchAll(/X\(\w+, "(.*)"\)/g))
  wordy.edge(wordy.global, 'internal', word, wordy.object(word));
write('snapshot', {
  words: `J\n${wordy}`,
  one: `E\n${program(2)}`,
  series: `H\n${program(5)}\f${program(3)}\f${program(1)}`,
  'cut-off': `F\n${program(1)}`.slice(0, -500),
  'header-last': `G\n${JSON.stringify({ ...arrays, snapshot })}`,
});

write('digits', {
  rows: '3,1,1,0,12,0,0\n,9,22,4294967295,123456789,4,0,0\n,'.repeat(4) + '0',
  unusual: ' 1 ,\r\n\t-2, 18446744073709551615,1234567890123456,'.repeat(3) + '7',
});

const json = '{"a":[1,-2.5e3,"[\\"\\ud83d\\ude00é😀",true,null],\r\n"b":{}}\n';
const utf16 = Buffer.from(`\ufeff${json}`, 'utf16le');
write('source', {
  bom: `\ufeff${json}`,
  utf16,
  'utf16-big-endian': Buffer.from(utf16).swap16(),
  'gzip-members': Buffer.concat([gzipSync(json.slice(0, 9)), gzipSync(json.slice(9))]),
  'zstd-in-gzip': gzipSync(execFileSync('zstd', { input: utf16 })),
  zstd: execFileSync('zstd', ['--no-check'], { input: json }),
});

/** @param {(string | Uint8Array)[]} parts */
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const frame = { functionName: 'f', url: 'file:///a%20b.js', scriptId: '1', lineNumber: 2, columnNumber: 3 };
const libraries = 'MAPPED_LIBRARIES:\n1000-2000 r-xp 00003000 00:00 1 /bin/app\n';
const nodeEvent = 'NodeJS-ETW-provider/';
// In the order of the importers' table, which is what the first byte means.
const stacks = {
  speedscope: JSON.stringify({
    shared: { frames: [{ name: 'a', file: 'a.js', line: 1 }, { name: 'b' }] },
    profiles: [
      { type: 'sampled', name: 'one', unit: 'bytes', samples: [[0, 1], [0]], weights: [5, 1] },
      { unit: 'bytes', events: [{ type: 'O', frame: 0, at: 5 }, { type: 'C', frame: 0, at: 8.5 }] },
    ],
  }),
  cpuprofile: JSON.stringify({
    nodes: [{ id: 1, callFrame: frame, children: [2] }, { id: 2, callFrame: frame, hitCount: 1 }, { id: 3, parent: 2 }],
    ...{ startTime: 0, endTime: 900, samples: [2, 2, 3], timeDeltas: [500, 100, -30] },
  }),
  heapprofile: JSON.stringify({
    head: { callFrame: frame, selfSize: 0, id: 1, children: [{ callFrame: frame, selfSize: 64, id: 2, children: [] }] },
    samples: [{ size: 64, nodeId: 2, ordinal: 1 }],
  }),
  gperftools: `heap profile: 2: 200 [3: 300] @ heap_v2/100\n 2: 200 [ 3: 300] @ 0x1011 0x9\n${libraries}`,
  jemalloc: `heap_v2/100\n t*: 9: 9 [9: 9]\n@ 0x1011 0x9\n t*: 2: 200 [3: 300]\n t0: 2: 200 [3: 300]\n${libraries}`,
  pprof: gunzipSync(execFileSync(binary, ['flame', '-', '--format', 'pprof'], { input: 'a;b 1 5\na 2 0\n' })),
  xperf: `BeginHeader\nStack, TimeStamp\nEndHeader
${nodeEvent}ScriptContextRuntime/SourceLoad, 1, node.exe ( 5), 7, 0, , , , , 3, 0x0, 0, "a.js"
${nodeEvent}MethodRuntime/MethodLoad, 1, node.exe ( 5), 7, 0, , , , , 0x0, 0x100, 16, 0, 0, 0, 3, 12, 1, "work"
${nodeEvent}/NODE_V8SYMBOL_MOVE, 1, node.exe ( 5), 7, 0, , , , , 0x100, 0x200
SampledProfile, 10, node.exe ( 5), 7, 0x9, 0, n!S<a,b>, n!Own<a,b>, 1, Unbatched
Stack, 10, 7, 1, 0x204, "Unknown"!0x204\nStack, 10, 7, 2, 0x9, n!M<a, b>::run\n`,
  callgrind: `# callgrind format\npositions: instr line\nevents: Ir Dr\nob=(1) app\nfl=(1) a.c\nfn=(1) main\n0x1 1 5
cfn=(2) a\ncalls=1 1 1\n* * 30 4\nfn=(2)\n+1 1 28 4\ncfn=(1)\ncalls=1 1 1\n1 1 2\njump=1 1 1\n* *\ntotals: 33\n`,
  instruments: 'Running Time;Self;;Symbol Name\n1.234,5ms  100,0%;0; ;Main\n234,0ms  19,0%;234; ;" f(int, char)"\n',
  wpa: 'CPU\n\nProcess,Stack,Count,Weight (ms)\na.exe (1),"[Root]/a.exe!main/a.exe!V<int,2>::f","1,200",1.25\n',
  perf: `pool 1 7/8 [001] 1.000001: 10 cycles:u: \n\t10 (anonymous namespace)::F::operator()(int) const+0x1 (/app)
\t1 JS:*'get size /a.js:2:13+0x8 (/tmp/perf-1.map)\n\t2 _$LT$a..B$GT$::run::h0123456789abcdef (inlined)
\t3 Lshop/A;::f->Lshop/B;::g (/j)\n\t20 [unknown] (/libc.so.6)\n\n  flat 9 1.3: 30 cpu-clock:  ff schedule+0x4 ([k])\n`,
  folded: 'a;b 1\na;b c.js:3 0.25\n#p;[T; 4] 1e1\n',
  'perf-map': '10 8 JS:*js a.js:3:1\n0x14 20 Builtin:Add\n',
};
write('import', Object.fromEntries(Object.entries(stacks).map(([name, file], row) => [name, bytes(Uint8Array.of(row), file)])));

const targets = JSON.stringify([{ id: '1', type: 'node', title: 'a', url: 'b', webSocketDebuggerUrl: 'ws://c/1' }]);
/** @param {string} text */
const textFrame = (text) => bytes(Uint8Array.of(0x81, text.length), text);
write('inspector', {
  list: `\0HTTP/1.1 200 OK\r\nContent-Length: ${targets.length}\r\n\r\n${targets}`,
  handshake: '\x01HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: AN6R7ytHGAnFF3GAxJa+R+YrSAA=\r\n\r\n',
  frames: bytes(
    '\x02',
    textFrame('{"method":"HeapProfiler.addHeapSnapshotChunk","params":{"chunk":"{}"}}'),
    Uint8Array.of(0x89, 0),
    textFrame('{"id":1,"result":{"profile":{"a":[1]}}}'),
    textFrame('{"id":2,"error":{"message":"no"}}'),
  ),
  message: '\x03{"method":"Runtime.executionContextDestroyed","params":{"executionContextId":1}}',
});

/** @param {string} input */
const baselineOf = (input) => execFileSync(binary, ['baseline', '-'], { input });
const budgets = JSON.stringify({
  ...{ max_total: '200kB', max_growth: '5%', include_engine: true },
  limits: [
    { class: 'Sess*', max_count: 1, reason: 'why' },
    { holder: 'main.js > sessions', max_bytes: 5000 },
    { file: '*', max_growth: '50kB' },
    { package: 'lodash', max_bytes: '1MB', may_be_absent: true },
    { category: 'strings', max_bytes: 1 },
  ],
  ignore: [{ holder: 'queue', reason: 'bounded' }],
});
const siteBudgets = JSON.stringify({ limits: [{ site: 'f', max_growth: '1%' }] });
write('gate', {
  snapshots: bytes(baselineOf(`${program(1)}`), '\0', baselineOf(`${program(4)}`), '\0', budgets),
  profiles: bytes(baselineOf(stacks.heapprofile), '\0', baselineOf(stacks.heapprofile.replace('64', '9999999')), '\0', siteBudgets),
});

const map = {
  ...{ version: 3, sourceRoot: 'src/', sources: ['a.ts', null], names: ['Cart', 'add'], ignoreList: [1] },
  sourcesContent: ['class Cart { add(item) { return () => `${item}`; } }', null],
  mappings: 'AAAA,MAAMA,EAAOC,EAAI,GAAQ,OAAO,IAAM;ACAA,C',
};
const script = 'class e{t(e){return()=>`${e}`}}/* a */const r=/[/]/,o={get a(){}};function n(){"\\""}\n';
write('sourcemap', {
  plain: `${JSON.stringify(map)}\0${script}//# sourceMappingURL=data:application/json;base64,e30=`,
  sections: `)]}'\n${JSON.stringify({ version: 3, sections: [0, 1].map((line) => ({ offset: { line, column: 0 }, map })) })}\0${script}`,
});

write('js', {
  modules: "import a, { b as c } from 'x'; const { d } = require('y'), k = Symbol('a'); export { d as e }; (0, a.f)(c); new d.G().h`i`",
  trims: 'const N = 5 * 1e3, o = { max: N }; let a = []; while (a.length > o.max) a.shift(); a = [...a, 1].slice(-N); a[i++ % N] = 1; a.splice(0, a.length - 9)',
  cache: "class C { m = new LRU({ max: 9 }); set(k) { const l = this.m.get(k); l.push(k); if (this.m.size >= 8) this.e() } e() { this.m.delete(1) } } on('x', () => 1)",
});

const traceMap = { version: 3, sources: ['a.ts'], sourcesContent: ['keep(x);'], names: [], mappings: 'AAAA' };
const frames = [0, 1, 2].map((script) => ({ script, line: 1, column: 1, function: 'a.keep' }));
write('trace', {
  mapped: JSON.stringify({
    heapflame_trace: 1,
    scripts: [
      { url: 'node:events', source: '' },
      { url: '/app/node_modules/a/index.js', source: 'exports.keep = (x) => all.push(x);' },
      { url: '/app/a.js', source: `keep(x);\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(traceMap))}` },
    ],
    probes: ['container', 'constructor'].map((kind) => (
      { kind, object: 7, name: '', growth: 2, stacks: [{ added: 3, kept: 2, frames }, { added: 9, kept: 0, frames: frames.slice(1) }] })),
  }),
});

// Each change to the core is six bytes.
write('core', { changes: Uint8Array.from({ length: 60 }, (_, index) => (index * 37) % 251) });
