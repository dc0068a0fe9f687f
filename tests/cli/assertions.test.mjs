// expectNoLeak, expectCollected and findLeaks, each program in a Node process of its own.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { json, run } from '../support/heapflame.mjs';
import { project } from '../support/runners.mjs';

const shop = project();

// Gives what the body returns. Its first line is line 2 of app.js.
function evaluate(body) {
  shop.write({
    'app.js': `const { expectNoLeak, expectCollected, findLeaks, LeakError } = require('heapflame'); (async () => {\n${body}
    })().then((value) => console.log(JSON.stringify(value)));`,
  });
  const { status, stdout, output } = shop.run('node', 'app.js');
  assert.equal(status, 0, output);
  assert.deepEqual(shop.leftovers(), []);
  return JSON.parse(stdout);
}

const place = ({ file, line, function: name }) => `${file}:${line} ${name}`;

test('the branch that forgets to clean up is named, though it is the rarer, and its entries are small', async (t) => {
  const { isLeakError, message, result, size } = evaluate(`const inflight = new Map(); let calls = 0;
    function track(id) { inflight.set(id, { id }); }
    async function found(id) { track(id); await null; inflight.delete(id); }
    async function notFound(id) { await null; track(id); }
    const error = await expectNoLeak(() => (++calls % 4 ? found(calls) : notFound(calls)), { iterations: 600, keep: 'kept' }).catch((e) => e);
    return { isLeakError: error instanceof LeakError, message: error.message, result: error.result, size: inflight.size - Math.floor(calls / 4) };`);
  assert.deepEqual([isLeakError, size, result.verdict, result.leaks.length], [true, 0, 'leak', 1]);
  const [{ holder, evidence, grows_at: growsAt, stack }] = result.leaks;
  assert.deepEqual([holder, evidence, place(growsAt)], ['inflight', 'traced', 'app.js:3 track']);
  assert.deepEqual(stack.map(place), ['app.js:3 track', 'app.js:5 notFound', 'app.js:6 null']);
  assert.match(message, /inflight \(Map\) gains 1 entry and \d+ B every 4 calls/);
  assert.match(message, /added at app\.js:3, in track\n +3 \| function track\(id\).*\n +called from app\.js:5, in notFound\n/);

  const folder = join('kept', readdirSync(join(shop.folder, 'kept'))[0]);
  const tracePath = join(shop.folder, folder, 'trace.json');
  const trace = readFileSync(tracePath, 'utf8');
  const leaks = () => json(['leaks', folder, '--iterations', 600], { cwd: shop.folder, status: 1 });

  await t.test('keep leaves the snapshots, a report, and a trace that leaks reads', () => {
    assert.match(readdirSync(join(shop.folder, folder)).join(), /^\.gitignore,(\d\.heapsnapshot,){3}report\.html,trace\.json$/);
    assert.equal(readFileSync(join(shop.folder, folder, '.gitignore'), 'utf8'), '*\n');
    for (const name of readdirSync(join(shop.folder, folder)).filter((file) => /heapsnapshot|trace/.test(file)))
      assert.equal(statSync(join(shop.folder, folder, name)).mode & 0o777, 0o600, name);
    assert.ok(message.includes(join(folder, 'report.html')));
    assert.deepEqual(leaks().leaks[0].stack, stack);
  });

  await t.test("the order of the trace's keys does not matter", () => {
    const reversed = (key, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value);
    writeFileSync(tracePath, JSON.stringify(JSON.parse(trace), reversed, 8));
    assert.deepEqual(leaks().leaks[0].stack, stack);
  });

  await t.test('--pacing says to stop, and refuses what it cannot use', () => {
    const ask = (...more) => ['leaks', folder, ...more];
    assert.deepEqual(json(ask('--iterations=600', '--pacing=1,0.5,1,20'), { cwd: shop.folder, status: 1 }).pacing, { move: 'stop', iterations: 600 });
    for (const more of [['--pacing=1,0.5,1,20'], ['--iterations=600', '--pacing=1,0.5,-1,20'], ['--iterations=600', '--pacing=1']])
      assert.match(run(ask(...more), { cwd: shop.folder, status: 2 }).stderr, /--pacing needs --iterations, and four numbers/);
  });

  await t.test('without the number of calls, so little is noise', () => {
    assert.match(run(['leaks', folder], { cwd: shop.folder }).stdout, /^No leak/);
  });

  await t.test("the finding stands when the trace is damaged, another tool's, or of other snapshots", () => {
    for (const [text, warning] of [
      [trace.slice(0, -20), /trace\.json is left out/],
      [trace.replace(':1,', ':2,'), /has version 2, and this heapflame reads version 1/],
      [trace.replace('"script":0', '"script":99'), /in none of the \d+ scripts/],
      ['{"traceEvents":[]}', /^$/],
      [trace.replaceAll('"object":', '"object":9'), /^$/],
    ]) {
      writeFileSync(tracePath, text);
      const { leaks: [finding], warnings = [] } = leaks();
      assert.deepEqual([finding.holder, finding.stack], ['inflight', []]);
      assert.match(warnings.join(), warning);
    }
  });
});

test('a cache that fills during the check passes, and checks that are begun together wait their turn', () => {
  const outcomes = evaluate(`const cache = new Map(), kept = []; let calls = 0;
    const caches = () => { cache.set(calls++, new Array(40).fill(0)); if (cache.size > 2500) cache.delete(calls - 2501); };
    const leaks = () => kept.push({ calls });
    const [cached, leaked] = await Promise.all([findLeaks(caches), findLeaks(leaks, { iterations: 200, ignore: /^kept$/ })]);
    return [cached.verdict, leaked.verdict, kept.length];`);
  assert.deepEqual(outcomes, ['clean', 'clean', 400]);
});

test("Node's timings of fetches, which have a limit, are no leak, but marks are", () => {
  const holders = (work) => evaluate(`const server = require('node:http').createServer((request, response) => response.end()).listen(0, '127.0.0.1').unref();
    await require('node:events').once(server, 'listening');
    return (await findLeaks(${work}, { iterations: 20 })).leaks.map(({ holder }) => holder);`);
  assert.deepEqual(holders("async () => (await fetch('http://127.0.0.1:' + server.address().port)).text()"), []);
  assert.deepEqual(holders("() => performance.mark('a')"), ['markEntryBuffer']);
});

test('a small leak is found though something large is freed during the check', () => {
  const holders = evaluate(`globalThis.kept = [];
    globalThis.spare = Array.from({ length: 20000 }, () => ({}));
    const work = () => { if (kept.push({ at: [] }) === 30) globalThis.spare = null; };
    return (await findLeaks(work, { iterations: 20 })).leaks.map(({ holder }) => holder);`);
  assert.deepEqual(holders, ['kept']);
});

test('numbers count, also in a table that has room for them, and no getter is asked for a size', () => {
  const findings = evaluate(`class Ids extends Set { get size() { process.exit(9); } }
    const times = Array.from({ length: 1e5 }, Math.random), ids = new Ids(new Array(70000).keys());
    times.push(0.5);
    let id = 70000;
    const { leaks } = await findLeaks(() => {
      times.push(Math.random());
      ids.add(id++);
    }, { iterations: 500 });
    return leaks.map(({ holder, explanation, grows_at: at }) => [holder, /^gains 1 entry/.test(explanation), at.line]).sort();`);
  assert.deepEqual(findings, [['ids', true, 8], ['times', true, 7]]);
});

test('a leak that breaks the work only after the verdict is still reported, with its line and the error', () => {
  const { message, result } = evaluate(`const kept = [];
    const work = () => { if (kept.push({}) > 310) throw new RangeError('too many'); };
    const { message, result } = await expectNoLeak(work, { iterations: 100 }).catch((error) => error);
    return { message, result };`);
  assert.deepEqual([result.verdict, place(result.leaks[0].grows_at)], ['leak', 'app.js:3 work']);
  for (const text of [message, result.warnings.join()]) assert.match(text, /the work threw .*: RangeError: too many$/);
});

test('lines are those of the TypeScript source that tsx compiled, and fake timers do not hold a check up', () => {
  shop.write({
    'events.mts': `import { mock } from 'node:test';
      import { findLeaks } from 'heapflame';
      interface Entry { at: number }

      const history: Entry[] = [];
      function remember(entry: Entry, key = 'hunter2'): void { history.push(entry); }
      mock.timers.enable();
      const { leaks } = await findLeaks(() => remember({ at: history.length }), { iterations: 300 });
      console.log(JSON.stringify(leaks[0].stack));`,
  });
  const { stdout, output } = shop.run('tsx', 'events.mts');
  assert.match(stdout, /^\[/, output);
  const [storing, caller] = JSON.parse(stdout);
  assert.deepEqual([place(storing), place(caller)], ['events.mts:6 remember', 'events.mts:8 null']);
  assert.equal(storing.source, "function remember(entry: Entry, key = '…'): void { history.push(entry); }");
});

test('what Vitest keeps of each assertion is set aside, and the leak behind it has its original line', () => {
  shop.write({
    'asserts.test.mjs': `import { expect, test } from 'vitest'; import { findLeaks } from 'heapflame';
      const kept = [];
      const work = () => (kept.push({}), expect(Promise.resolve(1)).resolves.toBe(1));
      test('asserts', { timeout: 0 }, async () => {
        const { leaks } = await findLeaks(work, { iterations: 100 });
        expect(leaks.map(({ holder, grows_at: at }) => [holder, at.file, at.line])).toEqual([['kept', 'asserts.test.mjs', 3]]);
      });`,
  });
  const { status, output } = shop.run('Vitest forks', 'asserts.test.mjs');
  assert.equal(status, 0, output);
});

test('expectCollected gives the path, passes for what is let go later, and has the JSON of why', () => {
  const { message, result } = evaluate(`const sessions = new Set(); globalThis.count = () => sessions.size;
    await expectCollected(() => { const late = {}; setTimeout(() => late, 30); return late; }, { timeLimit: 600_000 });
    const error = await expectCollected(async () => { const session = {}; sessions.add(session); return session; }, { timeLimit: 1 }).catch((e) => e);
    return { message: error.message, result: error.result };`);
  assert.match(message, /^The object was not collected\.[^]*count > .* > sessions\[\]: Object/);
  assert.doesNotMatch(message, /next:|heapflame/);
  assert.ok(result.paths.length > 0 && result.paths.every(({ path }) => path.includes('sessions')));
});

test("mistakes are explained, and the work's own error comes through with nothing left on disk", () => {
  const messages = evaluate(`let calls = 0;
    const firefox = { isClosed: () => false, context: () => ({ newCDPSession: () => Promise.reject(new Error('only available in Chromium')) }) };
    return Promise.all([
      expectNoLeak(() => { if (++calls > 5) throw new Error('the work failed'); }, { iterations: 5 }),
      expectNoLeak(Promise.resolve()),
      expectNoLeak(() => {}, { iteration: 5 }),
      expectNoLeak(() => {}, { iterations: 0.5 }),
      expectNoLeak(() => {}, { page: {} }),
      expectNoLeak(() => {}, { page: firefox }),
      expectCollected(() => 7),
      expectNoLeak(() => {}, { ignore: '' }),
      expectNoLeak(() => {}, { ignore: [/cache/, new RegExp([].join('|'))] }),
      expectCollected(function* () {}),
      expectNoLeak(() => (async function* () {})()),
      expectNoLeak(() => expectCollected(() => ({}))),
      expectNoLeak(async () => { await null; await findLeaks(() => {}); }),
    ].map((check) => check.catch((error) => error.message)));`);
  const expected = [/^the work failed$/, /needs a function/, /no option `iteration`/, /`iterations` must be a whole number/,
    /must be a page of Playwright or Puppeteer/, /only check a page in Chromium/, /must return an object, not 7/,
    /`ignore` must be/, /does not match empty text/, /a generator/, /a generator/, /inside the function of another/, /inside the function of another/];
  expected.forEach((pattern, i) => assert.match(messages[i], pattern));
});

test('a clean verdict that never settles is no pass', () => {
  const answer = { verdict: 'clean', leaks: [], dismissed: [], warnings: [], probes: [], pacing: { move: 'give-up', iterations: 5 } };
  writeFileSync(join(shop.folder, 'unsure.sh'), `#!/bin/sh\necho '${JSON.stringify(answer)}'`, { mode: 0o755 });
  const messages = evaluate(`process.env.HEAPFLAME = 'unsure.sh';
    return Promise.all([expectNoLeak, findLeaks].map((check) => check(() => {}, { iterations: 5 }).catch((error) => error.message)));`);
  for (const message of messages) assert.match(message, /^heapflame could not tell whether the work leaks/);
});

test('a call that never ends fails its check, and not the next one', () => {
  const outcomes = evaluate(`const checks = [expectNoLeak(() => new Promise(() => {}), { timeLimit: 1 }), expectCollected(() => ({}))];
    return (await Promise.allSettled(checks)).map(({ status, reason }) => reason?.message.split('\\n')[0] ?? status);`);
  assert.deepEqual(outcomes, ['a call of the function has not finished after 5 seconds.', 'fulfilled']);
});

test('a check works with every timer faked, and says so if they were faked before it was loaded', () => {
  const outcomes = evaluate(`const clock = require('@sinonjs/fake-timers').install(), kept = [];
    const { leaks } = await findLeaks(() => kept.push({}), { iterations: 100 });
    for (const path of Object.keys(require.cache)) if (path.includes('/heapflame/')) delete require.cache[path];
    const error = await require('heapflame').expectCollected(() => ({})).catch((e) => e);
    clock.uninstall();
    return [leaks[0].grows_at.line, error.message.split(',')[0]];`);
  assert.deepEqual(outcomes, [3, 'timers were faked before heapflame was loaded']);
});

test("a check that traces leaves V8's block coverage as it was", () => {
  shop.write({ 'lib.js': "const kept = {}; let n = 0; exports.leak = (never) => { if (never) throw new Error('not covered'); kept['k' + n++] = {}; };" });
  const { line, before, after } = evaluate(`const session = new (require('node:inspector/promises').Session)();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    const { leak } = require('./lib.js');
    const uncovered = async () => (leak(), await session.post('Profiler.takePreciseCoverage')).result
      .find(({ url }) => url.endsWith('/lib.js')).functions.flatMap(({ ranges }) => ranges).filter(({ count }) => count === 0);
    const before = await uncovered();
    const { leaks } = await findLeaks(() => leak(), { iterations: 100 });
    return { line: leaks[0].grows_at.line, before, after: await uncovered() };`);
  assert.deepEqual([line, before.length, after], [1, 1, before]);
});

test('work that has V8 renumber its objects is counted and traced all the same', () => {
  const leaks = evaluate(`const bus = new (require('node:events'))().setMaxListeners(0), { Session } = require('node:inspector');
    function subscribe() { const rows = new Array(500).fill(0); bus.on('change', () => rows); }
    const work = () => { subscribe(); const session = new Session(); session.connect(); session.disconnect(); };
    return (await findLeaks(work, { iterations: 50 })).leaks;`);
  assert.deepEqual(leaks.map(({ grows_at: at }) => place(at)), ['app.js:3 subscribe']);
  assert.match(leaks[0].explanation, /; 150 listeners/);
});

test('the declarations serve CommonJS and ES modules, and take the pages of Playwright and Puppeteer', () => {
  const uses = `import { expectCollected, expectNoLeak, findLeaks, LeakError } from 'heapflame';
    export async function check(a: import('playwright-core').Page, b: import('puppeteer-core').Page, error: unknown) {
      await expectNoLeak(() => a.click('a'), { page: a, ignore: [/cache/] });
      await expectCollected(() => b.evaluateHandle('document.body'), { page: b });
      // @ts-expect-error it has no such option
      await expectCollected(() => ({}), { iterations: 5 });
      const line: number | null | undefined = (await findLeaks(() => 1)).leaks[0].app_code?.line;
      return error instanceof LeakError ? error.result : line;
    }`;
  shop.write({ 'uses.cts': uses, 'uses.mts': uses });
  const { status, output } = shop.run('tsc', ['uses.cts', 'uses.mts']);
  assert.equal(status, 0, output);
});
