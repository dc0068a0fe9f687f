// The tracer reaches each kind of holder without V8's ids, as it must after a direct read.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, root, scratch } from '../support/heapflame.mjs';
import { nodes } from '../support/nodes.mjs';

// Each function adds to a holder that a different kind of route leads to.
const files = {
  'exported.mjs': 'export const exportedList = [];',
  'app.mjs': `import { exportedList } from './exported.mjs';
    import { check } from './check.mjs';
    const row = () => new Array(200).fill(0), tag = Symbol('tag');
    class Store { #rows = new Set(); byPrivateField() { this.#rows.add(row()); } }
    const store = new Store(), fileList = [];
    globalThis.registry = new Map([['a', 1], [{}, []], ['b', [0, { [tag]: [] }]]]);
    globalThis.bound = function byBoundThis() { this.rows.push(row()); }.bind({ rows: [] });
    globalThis.lazy = (() => { const hidden = new Map(); return { get byGetter() { return hidden.set({}, row()); } }; })();
    function byEntry() { registry.get('b')[1][tag].push(row()); }
    function byPause() { fileList.push(row()); }
    function byExport() { exportedList.push(row()); }
    globalThis.weak = new WeakMap([[store, 1], [row, []], [Store, []]]);
    function byWeakValue() { weak.get(row).push(row()); }
    function byTimer() { setTimeout(Object, 1e8, row()).unref(); }
    function byEventName() { process.on('event ' + process.hrtime.bigint(), Object.bind(row())); }
    globalThis.table = {};
    function byKey() { table[Math.random()] = row(); }
    await check(() => (byKey(), byWeakValue(), byTimer(), byEventName(), byEntry(), bound(), lazy.byGetter, byPause(), store.byPrivateField(), byExport()));`,
  'check.mjs': `import { execFileSync } from 'node:child_process';
    import { Session } from 'node:inspector/promises';
    import { writeHeapSnapshot } from 'node:v8';
    import { trace } from ${JSON.stringify(join(root, 'record/trace/heapflame-tracer.js'))};
    export async function check(work) {
      for (const number of [1, 2, 3]) {
        for (let i = 0; i < 200; i++) work();
        writeHeapSnapshot(number + '.heapsnapshot');
      }
      const forgetful = new Session(), session = new Session(), awake = setInterval(() => {}, 10);
      forgetful.connect();
      forgetful.disconnect(); // V8 now knows no id
      session.connect();
      const send = (method, params) => (method.includes('ByHeapObjectId') ? process.exit(9) : session.post(method, params));
      const on = (event, listener) => (session.on(event, ({ params }) => listener(params)), () => session.removeAllListeners(event));
      for (const ignores = []; ignores.length < 10; ) {
        const ask = ['leaks', '.', '--format=json', '--probes', ...ignores];
        let plan;
        try { execFileSync(process.argv[2], ask); } catch ({ stdout }) { plan = JSON.parse(stdout); }
        let steps = 0;
        const { probes } = await trace({ send, on }, plan, { work: async () => { steps++; work(); }, now: () => steps, limitMs: 80, inThread: true });
        for (const { kind, stacks } of probes)
          if (stacks.length && kind !== 'constructor') console.log(stacks[0].frames.find((frame) => /by[A-Z]/.test(frame.function)).function);
        ignores.push(...plan.leaks.slice(0, 3).map(({ holder }) => '--ignore=^' + holder.replace(/[^\\w ]/g, '.') + '$'));
      }
      clearInterval(awake);
    }`,
};

for (const [version, node] of Object.entries(nodes))
  test(`Node ${version}: routes lead through entries, symbols, bound functions, scopes, private fields and pauses, and to Node's own holders`, () => {
    const cwd = scratch();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const caught = execFileSync(node, ['app.mjs', binary], { cwd, encoding: 'utf8' }).trim().split('\n');
    assert.deepEqual([...new Set(caught)].sort(), ['byBoundThis', 'byEntry', 'byEventName', 'byExport', 'byKey', 'byPause', 'byPrivateField', 'byTimer', 'byWeakValue', 'get byGetter']);
  });

test('a store is caught in a compiled callback of which a collection has left no instance', () => {
  const program = `const session = new (require('node:inspector/promises').Session)();
    const { trace } = require(${JSON.stringify(join(root, 'record/trace/heapflame-tracer.js'))});
    globalThis.table = {};
    const callback = () => function stores(key) { table[key] = 1; };
    let steps = 0;
    const work = async () => callback()(steps++);
    const on = (event, listener) => (session.on(event, ({ params }) => listener(params)), () => {});
    const probes = [{ kind: 'container', finding: 1, object: 1, name: '', legs: [{ kind: 'global' }, { kind: 'property', name: 'table' }] }];
    work().then(work).then(work).then(async () => {
      gc();
      session.connect();
      const awake = setInterval(() => {}, 10);
      const result = await trace({ send: (...call) => session.post(...call), on }, { probes }, { work, now: () => steps, limitMs: 80, inThread: true });
      console.log(result.probes[0].stacks[0]?.frames[0].function);
      clearInterval(awake);
    });`;
  const path = join(scratch(), 'app.js');
  writeFileSync(path, program);
  for (const node of Object.values(nodes)) assert.equal(execFileSync(node, ['--expose-gc', '--always-sparkplug', path], { encoding: 'utf8' }), 'stores\n');
});
