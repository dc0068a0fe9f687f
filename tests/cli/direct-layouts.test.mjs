// Learning a Node binary's layout: that it is right on each Node, what is never run, and the cache.
import assert from 'node:assert/strict';
import { appendFileSync, chmodSync, chownSync, copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, scratch } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';
import { readAtStops } from '../support/stops.mjs';

const home = scratch();
const newFolder = () => mkdtempSync(join(home, 'test-'));

const STOP = 'process.kill(process.pid, "SIGSTOP");';

// A snapshot's nodes, each with the edges that the program could name, and those to what an object is made of.
function nodesOf(path) {
  const { snapshot, nodes: cells, edges, strings } = JSON.parse(readFileSync(path, 'utf8'));
  const { node_fields: fields, node_types: [nodeTypes], edge_types: [edgeTypes] } = snapshot.meta;
  const parts = ['elements', 'properties', 'table', 'context', 'previous', 'buffer', 'backing_store', 'first', 'second', 'parent'];
  const all = [];
  for (let at = 0, edge = 0; at < cells.length; at += fields.length) {
    const [type, name, , size, edgeCount] = cells.slice(at, at + 5);
    const node = { type: nodeTypes[type], name: strings[name], size, edges: new Map(), targets: [] };
    for (const end = edge + 3 * edgeCount; edge < end; edge += 3) {
      const kind = edgeTypes[edges[edge]];
      const label = kind === 'element' ? edges[edge + 1] >>> 0 : strings[edges[edge + 1]];
      const key = `${kind} ${label}`;
      node.targets.push(edges[edge + 2] / fields.length);
      if (!['property', 'element', 'context'].includes(kind) && !(kind === 'internal' && parts.includes(label))) continue;
      // Two symbols can have one description.
      node.edges.set(key, node.edges.has(key) ? undefined : edges[edge + 2] / fields.length);
    }
    all.push(node);
  }
  return all;
}

// Where a direct read is meant to differ, or where the difference concerns no object of a program.
const mayBeExtra = ({ name }, key) => key.startsWith('context ') || /^((Shared)?ArrayBuffer|global)\b/.test(name);
const mayBeNamedOtherwise = ({ name }) => ['system / Oddball', 'global (global)', 'Boolean', 'Number', 'String', '???'].includes(name);

// Walks both graphs in step from the specimens, so it needs neither ids nor addresses.
function differences(v8, direct) {
  const start = (graph) => graph.findIndex((node) => node.type === 'object' && node.name === 'Specimens');
  const paired = new Map([[start(v8), { ours: start(direct), path: 'specimens' }]]);
  const constants = new Set(v8.find((node) => node.name === '(Read-only roots)').targets);
  const found = [];
  for (const [theirs, { ours, path }] of paired) {
    const [a, b] = [v8[theirs], direct[ours]];
    const [described, ourDescription] = [a, b].map(({ type, name, size }) => `${type} ${mayBeNamedOtherwise(a) ? '' : name} of ${size} bytes`);
    if (described !== ourDescription) found.push(`${path}: ${described}, read as ${ourDescription}`);
    for (const key of new Set([...a.edges.keys(), ...b.edges.keys()])) {
      const [target, ourTarget] = [a.edges.get(key), b.edges.get(key)];
      const step = `${path.slice(-120)} > ${key}`;
      if (!a.edges.has(key)) found.push(...(mayBeExtra(a, key) ? [] : [`${step}: extra`]));
      else if (target === undefined || (key.startsWith('internal') && constants.has(target))) continue;
      else if (ourTarget === undefined) found.push(`${step}: missing, or there twice`);
      else if (!paired.has(target)) paired.set(target, { ours: ourTarget, path: step });
      else if (paired.get(target).ours !== ourTarget) found.push(`${step}: another object`);
    }
  }
  return { compared: paired.size, found };
}

for (const [version, node] of Object.entries(nodes)) {
  test(`a direct read of Node ${version} has the objects and edges of V8's snapshot`, () => {
    const theirs = join(newFolder(), 'v8.heapsnapshot');
    const { folder, failure } = readAtStops([node, corpus('live/specimens.js'), theirs]);
    assert.equal(failure, '');
    const { compared, found } = differences(nodesOf(theirs), nodesOf(join(folder, '1.heapsnapshot')));
    assert.deepEqual(found.slice(0, 40), [], `${found.length} differences:\n${found.slice(0, 40).join('\n')}`);
    assert.ok(compared > 15_000, `${compared} objects`);
  });
}

for (const [version, node] of Object.entries(nodes)) {
  test(`strings that only Node ${version}'s cache of numbers holds are garbage`, () => {
    const program = `for (let id = 700000; id < 705000; id++) globalThis.last = String(id); ${STOP}`;
    const { strings } = JSON.parse(readFileSync(join(readAtStops([node, '-e', program]).folder, '1.heapsnapshot'), 'utf8'));
    assert.deepEqual(strings.filter((text) => /^70[0-4]\d{3}$/.test(text)), ['704999']);
  });
}

const readIdle = (env, node = nodes[24], options = {}) => readAtStops([node, '-e', STOP], env, options).failure;

test('a layout is learned once, and again if the cache is damaged', () => {
  const env = { HOME: newFolder() };
  const folder = join(env.HOME, '.cache/heapflame');
  assert.equal(readIdle(env), '');
  const [name, ...others] = readdirSync(folder);
  assert.deepEqual(others, []);
  const path = join(folder, name);
  const [bytes, { ino }] = [readFileSync(path), statSync(path)];
  assert.equal(readIdle(env), '');
  assert.equal(statSync(path).ino, ino);

  for (const damaged of [bytes.subarray(0, 1000), Buffer.from(bytes).fill(7, 100, 101)]) {
    writeFileSync(path, damaged);
    assert.equal(readIdle(env), '');
    assert.deepEqual([readdirSync(folder), statSync(path).size], [[name], bytes.length]);
    assert.notDeepEqual(readFileSync(path), damaged);
  }
});

test('learning needs no home and no temporary folder, and ignores NODE_OPTIONS', () => {
  const [cwd, runs] = [newFolder(), join(newFolder(), 'runs')];
  writeFileSync(`${runs}.cjs`, `require('fs').appendFileSync(${JSON.stringify(runs)}, 'run');`);
  assert.equal(readIdle({ TMPDIR: '/nowhere', NODE_OPTIONS: `--require ${runs}.cjs` }, nodes[24], { cwd }), '');
  assert.equal(readFileSync(runs, 'utf8'), 'run');
  assert.deepEqual(readdirSync(cwd), []);
  assert.equal(readIdle({ HOME: '/proc' }), '');
});

test('a binary that was deleted while it runs is learned all the same', () => {
  const copy = join(newFolder(), 'node');
  copyFileSync(nodes[22], copy);
  const { failure } = readAtStops([copy, '-e', `fs.rmSync(process.execPath); ${STOP}`], {});
  assert.deepEqual([failure, existsSync(copy)], ['', false]);
});

test('a program that is not Node is refused', () => {
  assert.match(readAtStops(['sh', '-c', 'kill -STOP $$'], {}).failure, /it is not Node/);
});

test('a Node with an application packed after its end is refused', () => {
  const packed = join(newFolder(), 'app');
  copyFileSync(nodes[20], packed);
  appendFileSync(packed, 'console.log("the application");'.repeat(1000));
  assert.match(readIdle({}, packed), /has an application packed into it/);
  rmSync(packed);
});

if (process.getuid() === 0) {
  test("root runs another user's binary as that user, and writes nothing in that user's home", () => {
    const [copy, HOME] = [join(newFolder(), 'node'), newFolder()];
    const readAsNobody = () => readAtStops([copy, '-e', `process.setgid(65534); process.setuid(65534); ${STOP}`], { HOME }).failure;
    copyFileSync(nodes[20], copy);
    chownSync(HOME, 65534, 65534);
    chmodSync(copy, 0o700);
    assert.match(readAsNobody(), /cannot start it: Permission denied/);
    chmodSync(copy, 0o755);
    assert.deepEqual([readAsNobody(), readdirSync(HOME)], ['', []]);
    rmSync(copy);
  });
}
