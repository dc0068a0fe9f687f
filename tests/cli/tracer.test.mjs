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
  const table = {}, bare = Object.create(null), slots = [], tail = Symbol('tail'), queue = { last: null, [tail]: null };
  let count = 0, gets = 0;
  const guarded = { get table() { return gets++, table; } };
  function put(into, key) { into[key] = {}; }
  function tidies() { const key = 'k' + count++; table[key] = 1; delete table[key]; }
  function forgets() { const key = 'k' + count++, was = table[key] = 1; return was; }
  function aliases() { put(bare, count++); }
  function indexes() { slots[slots.length] = {}; }
  function links() { queue.last = { before: queue.last }; queue[tail] = { before: queue[tail] }; }
  function guards() { guarded.table[guarded.table ? 'k' + count++ : 0] = 1; return gets; }
  function churns(other) { for (let i = 0; i < 20000; i++) other[i] = i; }
  const stores = { table, bare, slots, queue, tidies, forgets, aliases, indexes, links, guards, churns };
  return { ...stores, seen, schedules, appends, shadows, keeps, drops, stops, log: () => log, session: new Session(), frozen: Object.freeze([]) };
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

const evaluate = async (expression) => (await session.post('Runtime.evaluate', { expression })).result.objectId;
const idOf = async (expression) => Number((await session.post('HeapProfiler.getHeapObjectId', { objectId: await evaluate(expression) })).heapSnapshotObjectId);
const { internalProperties } = await session.post('Runtime.getProperties', { objectId: await evaluate('app.keeps') });
const script = Number(internalProperties.find(({ name }) => name === '[[FunctionLocation]]').value.value.scriptId);
const witness = await idOf('Object');

const probe = async (kind, member, name = '') =>
  ({ kind, finding: 0, object: await idOf(`app.${member}`), name, witness, script, names: [kind === 'variable' ? name : member] });

// The tracer's clock advances with each step of the work, so it gives up after 50 of them on any machine.
async function run(probes, work, options) {
  let steps = 0;
  const timing = { work: async () => (steps++, work(), tick()), now: () => steps, limitMs: 100, inThread: true, isTest: true, ownFolder: join(root, 'record/trace') };
  return trace(connection, { probes: await Promise.all(probes) }, { ...timing, ...options });
}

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

// Stacks that differ only in the test's own frames are one.
const outcomes = (result, number = 0) => [...new Map(result.probes[number].stacks.map((stack) => [inApp(result, stack).join(), stack.kept > 0]))];
const shape = (object) => [Object.getPrototypeOf(object), Object.values(Object.getOwnPropertyDescriptors(object)).every((own) => own.enumerable && own.writable)];

test('a dictionary is watched without being changed, and the store whose keys stay comes first', async () => {
  const globals = Reflect.ownKeys(globalThis);
  const result = await run([probe('container', 'table')], () => {
    app.tidies(), app.tidies(), app.forgets();
    assert.deepEqual([shape(app.table), Reflect.ownKeys(globalThis)], [[Object.prototype, true], globals]);
  });
  assert.deepEqual(outcomes(result), [['forgets:17', true], ['tidies:16', false]]);
});

test('so is one that is written under another name, and an array that grows past its methods', async () => {
  const aliased = await run([probe('container', 'bare')], () => (app.aliases(), assert.deepEqual(shape(app.bare), [null, true])));
  assert.deepEqual(outcomes(aliased), [['put:15,aliases:18', true]]);
  const indexed = await run([probe('container', 'slots')], () => (app.indexes(), assert.equal(Object.getPrototypeOf(app.slots), Array.prototype)));
  assert.deepEqual(outcomes(indexed), [['indexes:19', true]]);
});

test('a property stays a plain one while it is watched, whether its key is a name or a symbol', async () => {
  const probes = [probe('property', 'queue', 'last'), probe('property', 'queue', '<symbol tail>')];
  const result = await run(probes, () => (app.links(), assert.deepEqual(shape(app.queue), [Object.prototype, true])));
  assert.deepEqual([outcomes(result, 0), outcomes(result, 1)], Array(2).fill([['links:20', true]]));
});

test("watching a store runs none of the program's getters", async () => {
  let calls = 0;
  await run([probe('container', 'table')], () => assert.equal(app.guards(), 2 * ++calls));
  assert.ok(calls > 0);
});

test('a busy store to some other object loses its breakpoint', async () => {
  const result = await run([probe('container', 'table')], () => (app.churns({}), app.forgets()));
  assert.deepEqual(outcomes(result), [['forgets:17', true]]);
  assert.equal(result.pauses, 3); // two that remove it, and one for the schedulers of the stack
});

test("a hook's lease is renewed while the program's scripts are searched, however long that takes", async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout', 'setInterval'] });
  function send(method, params) {
    if (method === 'Debugger.getScriptSource') t.mock.timers.tick(500);
    return connection.send(method, params);
  }
  let steps = 0;
  const legs = ['', 'app', 'table'].map((name) => ({ kind: name ? 'property' : 'global', name }));
  const plan = { probes: [{ ...(await probe('container', 'table')), legs }] };
  const result = await trace({ ...connection, send }, plan, { work: async () => (steps++, app.forgets()), now: () => steps, limitMs: 100 });
  assert.deepEqual(outcomes(result), [['forgets:17', true]]);
});

test('stopping takes effect in the middle of the work, and all is undone', async () => {
  const stop = new AbortController();
  const work = () => (app.schedules(), queueMicrotask(() => stop.abort()), new Promise(() => {}));
  await run([probe('container', 'seen'), probe('container', 'table')], undefined, { work, signal: stop.signal });
  assert.deepEqual([Reflect.ownKeys(app.seen), session.eventNames()], [[], []]);
});

test('stopping does not wait for a program that no longer answers, which is still told to undo everything', async () => {
  const stop = new AbortController();
  const silent = { ...connection, send: (...call) => (stop.signal.aborted ? (connection.send(...call), new Promise(() => {})) : connection.send(...call)) };
  const plan = { probes: [await probe('container', 'seen')] };
  await trace(silent, plan, { work: async () => stop.abort(), signal: stop.signal, inThread: true, isTest: true });
  assert.deepEqual(Reflect.ownKeys(app.seen), []);
  await assert.rejects(session.post('Debugger.getScriptSource', { scriptId: '1' }), /not enabled/);
});

test("pauses are bounded, even by the program's own debugger statements", async () => {
  const stop = new AbortController();
  const work = () => {
    for (let i = 0; i < 100; i++) app.stops();
    stop.abort();
  };
  assert.equal((await run([probe('container', 'seen')], work, { signal: stop.signal })).pauses, 48);
});

test('an object that is gone is only a problem of its probe', async () => {
  const result = await run([{ kind: 'container', finding: 0, object: 2 ** 30 + 1, name: '', witness }], assert.fail);
  assert.match(result.probes[0].problem, /could not be reached/);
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
      const legs = [{ kind: 'global' }, { kind: 'property', name: 'kept' }];
      const plan = { probes: [{ kind: 'container', finding: 0, object: 1, name: '', legs }] };
      require(${JSON.stringify(join(root, 'record/trace/heapflame-tracer.js'))}).trace({ send, on }, plan, { limitMs: 600_000 });
    });`);
  const [, signal] = await once(spawn(process.execPath, ['--experimental-websocket', tracer, url], { stdio: 'inherit' }), 'exit');
  child.stdin.write('are you there?');
  assert.deepEqual([signal, (await once(child, 'exit'))[0]], ['SIGKILL', 42]);
});
