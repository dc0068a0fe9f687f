// The page and the picture in Firefox. The other files here try everything, in Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launchFirefox, textOf, visitInFirefox } from '../support/firefox.mjs';
import { run, scratch } from '../support/heapflame.mjs';
import { app, writeProfile } from '../support/stacks.mjs';

const folder = scratch();
const profile = writeProfile(join(folder, 'app'), app);
const browser = await launchFirefox();
after(() => browser.close());

function open(command, name, use) {
  run([command, profile, '-o', join(folder, name)]);
  return visitInFirefox(browser, join(folder, name), use);
}

test('in Firefox, the report draws its graph, and takes clicks, keys and a search', () =>
  open('report', 'report.html', async (page) => {
    assert.equal(await textOf(page, '.total'), '1.0 MB');
    assert.equal(await page.$eval('#graph', (canvas) => canvas.getContext('2d').getImageData(canvas.width - 9, 3, 1, 1).data[3]), 255);
    await page.click('#biggest li button');
    await page.keyboard.press('ArrowUp');
    assert.match(await textOf(page, '#details h3'), /^load/);
    await page.type('#search', 'load|parse');
    assert.match(await textOf(page, '#matched'), /^750 kB \(75\.0%\)/);
  }));

test('in Firefox, the picture fits the window and is searched', () =>
  open('flame', 'flame.svg', async (page) => {
    assert.equal(await page.$eval('#frames svg', (frame) => frame.getAttribute('width')), String(1280 - 2 * 12));
    await page.type('#search', 'parse');
    assert.equal(await textOf(page, '#matched'), 'Matched at least 650 kB (65.0%)');
  }));
