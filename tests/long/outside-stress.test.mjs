// The addon that samples malloc, loaded late into a program that allocates in every way, on each Node that it is used on.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, root } from '../support/heapflame.mjs';
import { REQUIRE_ADDON } from '../support/leaky-addon.mjs';
import { nodes } from '../support/nodes.mjs';
import { project, start } from '../support/record.mjs';

const AGENT = join(root, 'live/outside/heapflame-outside.js');
const LIBRARY = join(dirname(binary), 'outside.node');

const STRESS = `${REQUIRE_ADDON}
function leak() {
  addon.churn();
  addon.keep();
}
const { Worker, isMainThread, parentPort } = require('worker_threads'), fs = require('fs'), { promisify } = require('util');
let hash = require('crypto').createHash('sha1');
const add = (value) => hash.update(String(value));
const database = parseInt(process.versions.node) > 20 && new (require('node:sqlite').DatabaseSync)(':memory:');

async function round(n) {
  if (isMainThread) addon.keepLater();
  const deoptimized = new Function('o', 'let sum = ' + n + '; for (let i = 0; i < 50; i++) sum += o.x; return sum');
  for (let i = 0; i < 3000; i++) deoptimized({ x: i });
  add(deoptimized({ y: 1, x: 'a' }));
  for (let i = 0; i < 100; i++) {
    leak();
    add(new ArrayBuffer(40000 + i).byteLength + Buffer.from('é'.repeat(i * 99)).toString('base64') + URL.canParse('http://a/' + i));
    if (database) add(database.prepare('select ' + i + ' as x').get().x);
  }
  add(require('vm').runInNewContext('[1, ' + n + '].join()') + structuredClone(new Map([[n, n]])).size + new RegExp('a+' + n).test('aa3'));
  add((globalThis.memory = new WebAssembly.Memory({ initial: 20 })).grow(20));
  addon.spread();
  add((await promisify(require('zlib').gzip)('x'.repeat(n * 999))).length);
}

async function phase() {
  hash = require('crypto').createHash('sha1');
  const worker = new Worker(__filename);
  const answer = require('events').once(worker, 'message');
  for (let n = 0; n < 4; n++) await round(n);
  add(require('child_process').execSync('echo hi') + (await answer));
  await worker.terminate();
  return hash.digest('hex');
}

// As live/outside/agent.c does it. A library samples once, so each visit has a copy.
function visit(subject) {
  const copy = __dirname + '/' + process.pid + '-' + visit.count++ + '.node';
  fs.copyFileSync(${JSON.stringify(LIBRARY)}, copy);
  require(${JSON.stringify(AGENT)}).enter(copy, 1e6);
  const agent = process[Symbol.for('heapflame-outside')];
  agent.measure(true);
  const session = new (require('inspector').Session)();
  session.connect();
  if (agent.prepare().mustDiscard)
    for (const method of ['enable', 'startPreciseCoverage', 'stopPreciseCoverage', 'disable']) session.post('Profiler.' + method);
  session.disconnect();
  agent.start(subject);
  return agent;
}
visit.count = 0;

// A line needs a tick of V8's profiler, which a busy machine may withhold. So each visit is repeated until it has its lines.
const hasLine = ({ frames }) => frames.some(({ file }) => file === __filename);
const isComplete = [
  (stacks) => ['keep_block', 'keep_in_pool'].every((name) => stacks.some((stack) => stack.frames.at(-1)?.name === name && hasLine(stack))),
  (stacks) => stacks.some(hasLine),
  (stacks) => stacks.some(hasLine),
];

async function main() {
  const isSampled = process.argv[2] === 'sampled', stacks = [[], [], []], outputs = new Set();
  await round(9);
  for (const subject of [0, 1, 2]) {
    do {
      const agent = isSampled && visit(subject);
      outputs.add(await phase());
      if (agent) stacks[subject].push(...agent.finish().stacks);
    } while (isSampled && !isComplete[subject](stacks[subject]) && visit.count < 30);
  }
  fs.writeSync(1, [...outputs].join());
  if (isSampled) fs.writeFileSync('stacks.json', JSON.stringify(stacks)), visit(0);
  process.exit(7); // while it samples
}

if (isMainThread) main();
else round(1).then(() => (setInterval(addon.churn, 1), parentPort.postMessage(hash.digest('hex'))));
`;

const lineOf = (text) => STRESS.split('\n').findIndex((line) => line.includes(text)) + 1;
const innermostLine = ({ frames }) => frames.findLast(({ file }) => file.endsWith('stress.js'))?.line;

test('it is used on just the versions that are tested here', () => {
  assert.ok(readFileSync(AGENT, 'utf8').includes(`SAMPLED_VERSIONS = [${Object.keys(nodes).join(', ')}];`));
});

for (const [version, node] of Object.entries(nodes)) {
  test(`on Node ${version} it changes no output, and gives the right lines`, async (t) => {
    const cwd = project({ 'stress.js': STRESS });
    const run = (mode) => start(t, node, ['--no-warnings', 'stress.js', mode], { cwd }).ended;
    const plain = await run('plain');
    assert.equal(plain.status, 7, plain.stderr);
    assert.deepEqual(await run('sampled'), plain);

    const [memory, threads, wasm] = JSON.parse(readFileSync(join(cwd, 'stacks.json'), 'utf8'));
    const inAddon = (name) => memory.filter(({ frames }) => frames.at(-1)?.name === name);
    assert.deepEqual(new Set(inAddon('keep_block').map(innermostLine).filter(Boolean)), new Set([lineOf('addon.keep()')]));
    assert.deepEqual(new Set(inAddon('keep_in_pool').map(innermostLine).filter(Boolean)), new Set([lineOf('addon.keepLater()')]));
    assert.deepEqual([...inAddon('free_blocks'), ...inAddon('v8::base::OS::Allocate')], []);
    assert.ok(wasm.some((stack) => innermostLine(stack) === lineOf('WebAssembly.Memory')));
    assert.ok(threads.some((stack) => [lineOf('new Worker'), lineOf('addon.spread()')].includes(innermostLine(stack))));
  });
}
