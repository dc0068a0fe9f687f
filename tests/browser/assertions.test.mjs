// The assertions on a page that has more than one realm, heap or document.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { expectCollected, findLeaks } from '../../npm/index.js';
import { launch } from '../support/browser.mjs';
import { binary } from '../support/heapflame.mjs';

process.env.HEAPFLAME = binary;

const WORKER = `const answers = [];
onmessage = function answer({ data: keeps }) {
  if (keeps) answers.push(new Array(2000).fill(0));
  postMessage(answers.length);
};`;
const APP = '(() => { const clock = performance; globalThis.load = async () => [await (await fetch("/inner")).text(), clock.now()]; })();';
// Of its three URLs, two stay, and they share one Blob.
const PREVIEW = `function preview() {
  const [kept, dropped] = [new Blob([new Uint8Array(1e6)]), new Blob([new Uint8Array(1e6)])];
  URL.createObjectURL(kept), URL.createObjectURL(kept), URL.revokeObjectURL(URL.createObjectURL(dropped));
}`;
const BODIES = { '/': '<iframe src="/inner"></iframe><script>globalThis.worker = new Worker("/worker.js")</script><script src="/app.js"></script>', '/worker.js': WORKER, '/app.js': APP + PREVIEW };

const server = createServer((request, response) => {
  response.setHeader('content-type', request.url.endsWith('.js') ? 'text/javascript' : 'text/html');
  response.end(BODIES[request.url]);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const browser = await launch();
after(() => (server.close(), browser.close()));

const page = await browser.newPage();
const [worker] = await Promise.all([page.waitForEvent('worker'), page.goto(`http://127.0.0.1:${server.address().port}/`)]);
const heldIn = (place) => () => place.evaluateHandle(() => (globalThis.held = {}));

test('an object in a frame is found while it is held, and passes once it is not', async () => {
  const frame = page.frames()[1];
  await assert.rejects(expectCollected(heldIn(frame), { page, timeLimit: 1 }), { name: 'LeakError', message: /was not collected[^]*<iframe> > Window/ });
  await expectCollected(() => frame.evaluateHandle(() => ({})), { page, timeLimit: 600_000 });
});

test("an object in a worker's heap gets no verdict", () => assert.rejects(expectCollected(heldIn(worker), { page }), /not in this page's heap/));

test("a worker's leak is found, with its line, and a worker that keeps nothing passes", async () => {
  const ask = (keeps) => () => page.evaluate((message) => new Promise((done) => ((globalThis.worker.onmessage = () => done()), globalThis.worker.postMessage(message))), keeps);
  const { verdict, leaks, warnings } = await findLeaks(ask(true), { page, iterations: 30 });
  assert.deepEqual([verdict, leaks[0].holder, leaks[0].app_code.line], ['leak', 'answers', 3]);
  assert.match(warnings.at(-1), /heap of the worker from http:\/\/127.0.0.1/);
  assert.equal((await findLeaks(ask(false), { page, iterations: 30 })).verdict, 'clean');
});

test('object URLs that are never revoked are found with their size, and the page gets its own functions back', async () => {
  const originals = await page.evaluateHandle(() => [URL.createObjectURL, URL.revokeObjectURL]);
  const { leaks } = await findLeaks(() => page.evaluate('preview()'), { page, iterations: 10 });
  assert.deepEqual([leaks[0].cause, leaks[0].app_code.function], ['object-urls', 'preview']);
  assert.equal(Math.round((leaks[0].bytes[2] - leaks[0].bytes[1]) / 1e6), 10);
  assert.ok(await originals.evaluate(([create, revoke]) => create === URL.createObjectURL && revoke === URL.revokeObjectURL));
});

test("the browser's timings of fetches are no leak, even where a variable of the app leads to them", async () => {
  const { verdict, dismissed } = await findLeaks(() => page.evaluate('load()'), { page, iterations: 40 });
  assert.equal(verdict, 'clean');
  assert.ok(dismissed.some((row) => row.known_case === 'timings' && row.holder === 'clock'), JSON.stringify(dismissed));
});

test('work that reloads the page gets no verdict', () => assert.rejects(findLeaks(() => page.reload(), { page, iterations: 1 }), /loads a new document/));
