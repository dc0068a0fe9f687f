// Verdicts that sizes alone get wrong. Each list gives an amount for each of the three snapshots.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertAccounted, json, run } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';

const program = (declarations, round) => ({
  'app.js': `let made = 0;
const item = () => ({ id: made++, body: text(200, made) });
const times = (count, work) => { for (let i = 0; i < count; i++) work(i); };
${declarations}
(async () => {
  for (let round = 0; round < 3; round++) {
    const amount = (...amounts) => amounts[round];
    ${round}
    snapshot();
  }
})();`,
});

const leaky = runProgram(
  program(
    `const dipping = [], backlog = [], requests = new Map(), beside = [], draining = [];
     let log = '', frames = Buffer.alloc(0), pollers = [];
     exports.state = () => [dipping, backlog, requests, beside, draining, log, frames, pollers];`,
    `times(amount(800, 800, 150), () => dipping.push(item()));
     times(2000, () => backlog.push(item()));
     backlog.splice(0, 1000);
     for (const [key, request] of requests) if (!request.failed) requests.delete(key);
     times(400 + amount(3000, 200, 1200), (i) => requests.set(made, { failed: i < 400, item: item() }));
     if (round === 0) times(20000, () => draining.push(item()));
     draining.length -= 6000;
     times(500, () => beside.push(item()));
     log = Buffer.from(log + text(200000, round)).toString();
     frames = Buffer.concat([frames, Buffer.alloc(200000)]);
     times(500, () => pollers.push({ state: item() }));
     pollers = pollers.map(({ state }) => ({ state }));`,
  ),
);
const found = json(['leaks', leaky.folder, '--limit', 0], { status: 1 }).leaks;

for (const [holder, shape] of Object.entries({
  dipping: 'entries that stay while traffic dips',
  backlog: 'a queue that fills faster than it drains',
  requests: 'a few entries that stay among many that come and go',
  beside: 'new entries while the heap as a whole shrinks',
  log: 'a string that is replaced by a longer one',
  frames: 'a buffer that is replaced by a longer one',
  pollers: 'state that piles up in wrappers that are replaced',
}))
  test(`a leak: ${shape}`, () => assert.ok(found.some((leak) => leak.holder === holder), `${found.map((leak) => leak.holder)}`));

test('among entries that come and go, those that stayed are counted, in any order of the files', () => {
  const reversed = json(['leaks', ...[3, 2, 1].map(leaky.at), '--limit', 0], { status: 1 }).leaks;
  for (const leaks of [found, reversed]) {
    const [first, second] = leaks.find((leak) => leak.holder === 'requests').counts;
    assert.ok(Math.abs(first - 400) < 25 && Math.abs(second - 800) < 50, `${first}, ${second}`);
  }
});

const healthy = runProgram(
  program(
    `const waiting = [], pool = Array.from({ length: 900 }, item), source = Array.from({ length: 3000 }, item), moved = [];
     const cache = new Map();
     let batch = [], byId = {}, borrowers = [], slow = [], seed = 1;
     async function handle() { const rows = [item(), item()]; await new Promise((resolve) => waiting.push(resolve)); return rows; }
     exports.state = () => [batch, byId, borrowers, slow, pool, source, moved, cache];`,
    `for (const resolve of waiting.splice(0)) resolve();
     await null;
     times(amount(50, 300, 900), handle);
     batch = Array.from({ length: amount(100, 1000, 2500) }, item);
     byId = {};
     times(amount(100, 1000, 2500), () => (byId['id' + made] = item()));
     borrowers = Array.from({ length: amount(50, 400, 900) }, (_, i) => ({ item: item(), connection: pool.pop() ?? i }));
     slow = slow.filter((request, i) => request.round === round - 1 && i % 20 === 0);
     times(amount(100, 600, 1500), () => slow.push({ round, item: item() }));
     moved.push(...source.splice(0, 1000));
     times(amount(9000, 1000, 3000), () => {
       const key = (seed = (seed * 48271) % 2147483647) % 4000, value = cache.get(key) ?? item();
       cache.delete(key);
       cache.set(key, value);
       if (cache.size > 1500) cache.delete(cache.keys().next().value);
     });`,
  ),
);

test('borrowed objects, moves and a full cache are no leak, and rising load is only a suspect', () => {
  const { verdict, settled, leaks, dismissed } = json(['leaks', healthy.folder, '--limit', 0], { status: 1 });
  assert.deepEqual([verdict, settled], ['suspect', false]);
  assert.deepEqual(leaks.map((leak) => leak.holder).sort(), ['batch', 'borrowers', 'byId', 'slow', 'waiting']);
  assert.ok(dismissed.some(({ holder }) => holder === 'moved'));
  assert.match(run(['leaks', healthy.folder], { status: 1 }).stdout, /no entry outlives an interval[^]*cannot tell rising load from a backlog/);
});

test('an array that gains nulls is a leak while its store still has room', () => {
  const { folder } = runProgram(
    program('const slots = []; exports.state = () => slots;', 'times(amount(210_000, 20_000, 20_000), () => slots.push(null));'),
  );
  const [first, last] = [1, 3].map((number) => json(['tree', `${folder}/${number}.heapsnapshot`, 'slots']).bytes);
  assert.equal(first, last);
  const [{ holder, cause, bytes }] = json(['leaks', folder], { status: 1 }).leaks;
  assert.deepEqual([holder, cause, bytes[2] - bytes[0]], ['slots', 'empty-slots', 40_000 * 8]);
});

test('the table of a WeakMap or a WeakSet whose keys have died is no leak, however it has grown', () => {
  const { folder } = runProgram(
    program(
      `const notes = new (class Notes extends WeakMap {})(), seen = new WeakSet(), lasting = Array.from({ length: 2000 }, item);
       const visit = (keys) => keys.forEach((key) => (notes.set(key, [key.id]), seen.add(key)));
       const burst = (length) => void visit(Array.from({ length }, item));
       exports.state = () => [notes, seen, lasting];
       visit(lasting);`,
      'burst(amount(8000, 16000, 32000));',
    ),
  );
  const [first, last] = [1, 3].map((number) => json(['tree', `${folder}/${number}.heapsnapshot`, 'seen']).bytes);
  assert.ok(last - first > 500_000, `${first} and ${last} bytes`);
  const { verdict, dismissed } = json(['leaks', folder, '--limit', 0]);
  assert.equal(verdict, 'clean');
  assert.ok(dismissed.some(({ rule }) => rule === 'spare-room'));
});

test("idle connections' timers are no leak, though the connections outlast them and get more", () => {
  const { folder } = runProgram(
    program(
      `const { Socket } = require('net'), open = [];`,
      `times(amount(4, 100, 200), () => open.push(new WeakRef(new Socket())));
       for (const socket of open) socket.deref().setTimeout(1e6);
       await new Promise(setImmediate);`,
    ),
  );
  const { dismissed } = json(['leaks', folder, '--limit', 0]);
  assert.ok(dismissed.some(({ holder, reason }) => holder.startsWith('timerListMap') && reason.startsWith('work in flight')));
});

test('timers are no leak if most of them fire within an interval, and all within two', () => {
  const { folder } = runProgram(
    program(
      'let timers = [];',
      `timers.forEach((timer, i) => (round === 2 && i % 8 === 0) || clearTimeout(timer.deref()));
       timers = Array.from({ length: amount(0, 1200, 2400) }, () => new WeakRef(setTimeout(console.log, 1e6, item()).unref()));
       await new Promise(setImmediate);`,
    ),
  );
  assert.equal(json(['leaks', folder]).verdict, 'clean');
});

const doubtful = runProgram(
  program(
    `const zlib = require('zlib'), streams = [], late = [], queue = [];
     let state = { orders: [] }, log = '';
     exports.state = () => [streams, late, queue, state, log];`,
    `times(amount(3000, 3000, 40), () => late.push(item()));
     times(1000, () => state.orders.push(item()));
     state = structuredClone(state);
     times(5000, () => queue.push(item()));
     queue.splice(0, 4500);
     times(1, () => void (log = Buffer.from(log + text(amount(1e6, 2e6, 1e5), round)).toString()));
     if (round === 0) times(40, () => streams.push(zlib.createDeflate()) && streams.at(-1).write('x'));`,
  ),
);

test('a copied list, a queue that turns over, and traffic that was low at the end are suspects', () => {
  const answer = json(['leaks', doubtful.folder], { status: 1 });
  assert.deepEqual([answer.verdict, answer.settled, answer.capture], ['suspect', false, 'v8']);
  const rules = Object.fromEntries(answer.leaks.map(({ holder, rule }) => [holder, rule]));
  assert.deepEqual(rules, { 'state.orders': 'backlog', queue: 'backlog', late: 'slowed', log: 'slowed' });
  assertAccounted(answer);
});

test('a heap that is much larger than heapUsed says how much of it is native', () => {
  assert.match(run(['leaks', doubtful.folder], { status: 1 }).stdout, /native memory that objects own, which heapUsed leaves out: 1\d\.\d MB/);
});

// One timer in 50 is an interval, and stays. The others are cleared after so many intervals.
for (const lifetime of [1, 2])
  test(`a few timers that stay are found among many that last for ${lifetime} of the intervals`, () => {
    const { folder } = runProgram(
      program(
        `const waves = [];
         function request(i) {
           const body = text(4000, made++);
           if (i % 50 === 0) setInterval(function heartbeat() { return body; }, 1e6).unref();
           return new WeakRef(setTimeout(function expire() { return body; }, 1e6).unref());
         }
         waves.push(Array.from({ length: 1000 }, (_, i) => request(i)));`,
        `if (waves.length === ${lifetime}) for (const timer of waves.shift()) clearTimeout(timer.deref());
         waves.push(Array.from({ length: 1000 }, (_, i) => request(i)));
         await new Promise(setImmediate);`,
      ),
    );
    const [{ holder, cause, subject, callback, counts }] = json(['leaks', folder], { status: 1 }).leaks;
    assert.deepEqual([holder, cause, subject, callback.name], ['Timeout > heartbeat', 'timers', 'setInterval', 'heartbeat']);
    assert.ok(Math.abs(counts[2] - counts[0] - 40) <= 4, `${counts}`);

    // A trace that ends before the timeouts have fired sees them stay too, and they are the many.
    const [url, [probe]] = [join(folder, 'app.js'), json(['leaks', folder, '--probes'], { status: 1 }).probes];
    const source = readFileSync(url, 'utf8');
    const lineOf = (name) => source.split('\n').findIndex((line) => line.includes(name)) + 1;
    const stacks = [{ added: 50, kept: 50, frames: [{ script: 0, line: lineOf('expire'), column: 31, function: 'request' }] }];
    writeFileSync(join(folder, 'trace.json'), JSON.stringify({ heapflame_trace: 1, scripts: [{ url, source }], probes: [{ ...probe, stacks }] }));
    assert.equal(json(['leaks', folder], { status: 1 }).leaks[0].grows_at.line, lineOf('heartbeat'));
  });

for (const [expected, count, ...idle] of [[['leak', 'Connection.listeners'], 3, 3, 0, 3], [['suspect'], 20, 18, 2, 15]])
  test(`listeners on ${count} connections that are idle in one snapshot and busy in the next are a ${expected[0]}`, () => {
    const pool = runProgram(
      program(
        `class Connection { listeners = []; }
         const pool = { idle: Array.from({ length: ${count} }, () => new Connection()), busy: [] };
         exports.state = () => pool;`,
        `pool.busy.push(...pool.idle);
         pool.busy.forEach((connection) => times(300, () => connection.listeners.push(item())));
         pool.idle = pool.busy.splice(0, amount(${idle}));`,
      ),
    );
    const { verdict, leaks } = json(['leaks', pool.folder], { status: 1 });
    assert.deepEqual([verdict, ...leaks.map(({ holder }) => holder)], expected);
  });

test('entries that pile up in two holders by turns are a suspect', () => {
  const turns = runProgram(
    program(
      'const state = (exports.state = { left: [], right: [] });',
      `state.right.push(...state.left);
       times(5000, () => state.right.push(item()));
       state.left = state.right.splice(0, amount(4500, 1000, 11000));`,
    ),
  );
  assert.equal(json(['leaks', turns.folder], { status: 1 }).verdict, 'suspect');
});
