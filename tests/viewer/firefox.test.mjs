// The viewer in Firefox. viewer.test.mjs tries everything, in Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchFirefox, textOf, visitInFirefox } from '../support/firefox.mjs';
import { corpus, root } from '../support/heapflame.mjs';

const viewer = process.env.HEAPFLAME_VIEWER ?? join(root, 'build/wasm/heapflame-viewer.html');

test('in Firefox, the viewer judges a series and says why the holder is alive', async (t) => {
  const browser = await launchFirefox();
  t.after(() => browser.close());
  await visitInFirefox(browser, viewer, async (page) => {
    await (await page.$('#file-picker')).uploadFile(...[1, 2, 3].map((n) => corpus(`demo/${n}.heapsnapshot.gz`)));
    assert.match(await textOf(page, '.finding h3'), /^1\. inflight \(Map\)/);
    await page.click('.finding .questions :last-child');
    assert.match(await textOf(page, '#inspector .route > b'), /inflight/);
  });
});
