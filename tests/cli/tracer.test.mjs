// The tracer against a real inspector, with plans that are written by hand.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { runInThisContext } from 'node:vm';
import { trace } from '../../record/trace/heapflame-tracer.js';
import { root, scratch } from '../support/heapflame.mjs';

const source = `(() => {
  const seen = new Map(), kept = [];
  let log = '';
  class Session { #last; constructor() { this.open = true; } link() { this.#last = { before: this.#last }; } }
  function store() { seen.set({}, 1); }
  function schedules() { setImmediate(store); }
  function appends() { log += 'x'; }
  function shadows() { let log = 0; return log === 1; }
  function keeps() { kept.push(new Session()); }
  function drops() { new Session(); }
  function stops() { debugger; }
  return { seen, schedules, appends, shadows, keeps, drops, stops, log: () => log, session: new Session(), frozen: Object.freeze([]) };
})()`;
const app = (globalThis.app = runInThisContext(source, '/app/a b.js'));

const session = new Session();
session.connect();
const awake = setInterval(() => {}, 10);
after(() => (clearInterval(awake), session.disconnect()));
await session.post('HeapProfiler.takeHeapSnapshot');

const connection = {
  send: (method, params) => session.post(method, params),
  on(event, listener) {
    const unwrap = ({ params }) => listener(params);
    session.on(event, unwrap);
    return () => session.off(event, unwrap);
  },
};

async function probe(kind, member, name = '') {
  const { result } = await session.post('Runtime.evaluate', { expression: `app.${member}` });
  const { heapSnapshotObjectId } = await session.post('HeapProfiler.getHeapObjectId', { objectId: result.objectId });
  return { kind, finding: 0, object: Number(heapSnapshotObjectId), name };
}

const run = async (probes, work, options) =>
  trace(connection, { probes: await Promise.all(probes) }, { work: async () => (work(), tick()), limitMs: 600_000, ...options });

const inApp = ({ scripts }, { frames }) =>
  frames.filter(({ script }) => scripts[script].url === '/app/a b.js').map((frame) => `${frame.function}:${frame.line}`);

test('a stack goes on through what scheduled it, and the trace has the text that ran', async () => {
  const result = await run([probe('container', 'seen')], app.schedules);
  assert.deepEqual(inApp(result, result.probes[0].stacks[0]), ['store:5', 'schedules:6']);
  assert.equal(result.scripts[0].source, source);
  assert.equal(result.pauses, 1);
  assert.deepEqual(Reflect.ownKeys(app.seen), []);
  assert.deepEqual(session.eventNames(), []);
});

test('a variable is caught where it is assigned, in four pauses, and keeps its value', async () => {
  let calls = 0;
  const result = await run([probe('variable', 'appends', 'log')], () => (calls++, app.shadows(), app.appends()));
  assert.deepEqual(result.probes[0].stacks.map((stack) => inApp(result, stack)), Array(4).fill(['appends:7']));
  assert.equal(result.pauses, 4);
  assert.equal(app.log(), 'x'.repeat(calls));
});

test('so is a private field', async () => {
  const result = await run([probe('variable', 'session', '#last')], () => app.session.link());
  assert.deepEqual(inApp(result, result.probes[0].stacks[0]), ['link:4']);
});

test('a constructor is the last resort, and tells the instances that stay from those that go', async () => {
  const result = await run([probe('container', 'frozen'), probe('constructor', 'session')], () => (app.drops(), app.keeps()));
  assert.match(result.probes[0].problem, /frozen/);
  const outcomes = result.probes[1].stacks.map((stack) => [inApp(result, stack)[1], stack.kept]);
  assert.deepEqual(outcomes, [['drops:10', 0], ['keeps:9', 1], ['drops:10', 0], ['keeps:9', 1]]);

  const answered = await run([probe('container', 'seen'), probe('constructor', 'session')], () => (app.schedules(), app.keeps()));
  assert.deepEqual(answered.probes[1].stacks, []);
});

test("pauses are bounded, even by the program's own debugger statements", async () => {
  const stop = new AbortController();
  const work = () => {
    for (let i = 0; i < 100; i++) app.stops();
    stop.abort();
  };
  assert.equal((await run([probe('container', 'seen')], work, { signal: stop.signal })).pauses, 24);
});

test('an object that is gone is only a problem of its probe', async () => {
  const result = await run([{ kind: 'container', finding: 0, object: 2 ** 30 + 1, name: '' }], assert.fail);
  assert.match(result.probes[0].problem, /not available/);
});

test('all is undone when the work throws', async () => {
  const failing = run([probe('container', 'seen'), probe('variable', 'appends', 'log')], () => assert.fail('the work failed'));
  await assert.rejects(failing, /the work failed/);
  assert.deepEqual(Reflect.ownKeys(app.seen), []);
  assert.deepEqual(session.eventNames(), []);
  await assert.rejects(session.post('Debugger.getScriptSource', { scriptId: '1' }), /not enabled/);
});

test('a program that is paused when its tracer is killed runs on', async () => {
  const program = `const kept = (globalThis.kept = new Set());
    setInterval(() => kept.add({}), 5);
    process.stdin.on('data', () => setTimeout(() => process.exit(kept.size > 0 ? 42 : 1)));`;
  const child = spawn(process.execPath, ['--inspect=127.0.0.1:0', '-e', program]);
  const [url] = String((await once(child.stderr, 'data'))[0]).match(/ws:\S+/);
  const tracer = join(scratch(), 'tracer.js');
  writeFileSync(tracer, `
    const socket = new WebSocket(process.argv[2]);
    const events = new (require('node:events'))();
    let last = 0;
    const send = (method, params) => new Promise((resolve) => {
      if (method === 'Debugger.resume') process.kill(process.pid, 'SIGKILL');
      events.once(++last, resolve);
      socket.send(JSON.stringify({ id: last, method, params }));
    });
    const on = (event, listener) => (events.on(event, listener), () => {});
    socket.onmessage = ({ data }) => { const m = JSON.parse(data); events.emit(m.id ?? m.method, m.result ?? m.params); };
    socket.addEventListener('open', async () => {
      let objectId;
      while (!objectId) ({ objectId } = (await send('Runtime.evaluate', { expression: 'globalThis.kept' }))?.result ?? {});
      await send('HeapProfiler.takeHeapSnapshot');
      const object = (await send('HeapProfiler.getHeapObjectId', { objectId })).heapSnapshotObjectId;
      const plan = { probes: [{ kind: 'container', finding: 0, object, name: '' }] };
      require(${JSON.stringify(join(root, 'record/trace/heapflame-tracer.js'))}).trace({ send, on }, plan, { limitMs: 600_000 });
    });`);
  const [, signal] = await once(spawn(process.execPath, ['--experimental-websocket', tracer, url], { stdio: 'inherit' }), 'exit');
  child.stdin.write('are you there?');
  assert.deepEqual([signal, (await once(child, 'exit'))[0]], ['SIGKILL', 42]);
});
