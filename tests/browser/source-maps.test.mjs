import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch, visit } from '../support/browser.mjs';
import { assertAllNames, esbuild, open, project } from '../support/builds.mjs';
import { folded, json, run, weigh } from '../support/heapflame.mjs';

test("a minified page's snapshot and profile get their names from --source-maps, without a request", async (t) => {
  const folder = esbuild(project(), { platform: 'browser', format: 'iife' });
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const isScript = request.url.startsWith('/assets/main.js?');
    response.setHeader('content-type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(isScript ? readFileSync(join(folder, 'dist/main.js')) : '<link rel="icon" href="data:,"><script src="/assets/main.js?v=2"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await launch();
  t.after(() => browser.close().then(() => server.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const session = await page.context().newCDPSession(page);
  const chunks = [];
  session.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => chunks.push(chunk));
  await session.send('HeapProfiler.startSampling', { samplingInterval: 512 });
  await page.evaluate('grow(300)');
  const [snapshot, profile] = ['page.heapsnapshot', 'page.heapprofile'].map((name) => join(folder, name));
  writeFileSync(profile, JSON.stringify((await session.send('HeapProfiler.stopSampling')).profile));
  await session.send('HeapProfiler.takeHeapSnapshot');
  writeFileSync(snapshot, chunks.join(''));

  const maps = ['--source-maps', join(folder, 'dist')];
  assertAllNames(open(snapshot, ...maps));
  assert.ok(weigh(folded([snapshot, ...maps]), 'sessionCache: Map;', 'Session') > 400_000);
  assert.ok(weigh(folded([profile, ...maps]), 'growCache', 'remember', 'store.ts:20') > 300_000);
  assert.ok(!json(['summary', snapshot]).classes.some(({ name }) => name === 'Session'));
  run(['report', snapshot, ...maps, '-o', join(folder, 'report.html')]);
  await visit(browser, join(folder, 'report.html'), async (report) => {
    await report.click('#biggest li button');
    assert.ok((await report.textContent('#details code')).startsWith(`heapflame why ${maps.join(' ')} ${snapshot} `));
  });
  await page.evaluate('fetch("/last")');
  assert.deepEqual(requests, ['/', '/assets/main.js?v=2', '/last']);
});
