// The report of `peak` opens on the peak, its holders and memory over time.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, visit } from '../support/browser.mjs';
import { binary } from '../support/heapflame.mjs';
import { project, start } from '../support/record.mjs';

const browser = await launch();
after(() => browser.close());

test('the page has the peak, its holder, a chart and the allocations', { skip: process.arch !== 'x64' }, async (t) => {
  const folder = project({ 'app.js': 'globalThis.rows = []; while (rows.length < 20000) rows.push(new Array(100).fill(0));' });
  const done = await start(t, binary, ['peak', '--', process.execPath, 'app.js'], { cwd: folder }).ended;
  assert.equal(done.status, 0, done.stderr);
  await visit(browser, join(folder, 'heapflame-peak/report.html'), async (page) => {
    assert.match(await page.textContent('#peak .verdict'), /^Peak: [\d.]+ MB of live objects/);
    assert.match(await page.textContent('#peak .memory .live'), /^Live [\d.]+ MB/);
    assert.match(await page.textContent('#suspects'), /rows[^]*work in batches/);
    assert.equal(await page.getByText('Allocations', { exact: true }).count(), 1);
  });
});
