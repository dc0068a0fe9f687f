import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, visit } from '../support/browser.mjs';
import { corpus, run, scratch } from '../support/heapflame.mjs';
import { MARKUP, app, writeProfile } from '../support/stacks.mjs';

const folder = scratch();
const browser = await launch();
after(() => browser.close());

function draw(input, use, options) {
  run(['flame', ...[input].flat(), '-o', join(folder, 'out.svg')]);
  return visit(browser, join(folder, 'out.svg'), use, options);
}

const profile = writeProfile(join(folder, 'app'), app);
const frame = (page, name) => page.locator(`[data-name="${name}"]`).first();
const widthOf = async (page, name) => Math.round(Number(await frame(page, name).getAttribute('width')));

test('a click zooms, and Escape or the button resets', () =>
  draw(profile, async (page) => {
    const whole = await widthOf(page, 'all');
    for (const reset of [() => page.keyboard.press('Escape'), () => page.click('#reset')]) {
      await frame(page, 'render').click();
      assert.equal(await widthOf(page, 'paint'), whole / 4);
      assert.equal(await frame(page, 'timer').isVisible(), false);
      await reset();
      assert.equal(await widthOf(page, 'paint'), Math.round(whole / 20));
    }
  }));

test('search gives the matched share, counting nested matches once', () =>
  draw(profile, async (page) => {
    const answers = { parse: 'Matched at least 650 kB (65.0%)', 'load|parse\\.js': 'Matched at least 750 kB (75.0%)', '(oth': 'Matched 100 B (0.0%)', zebra: 'No match in the frames drawn' };
    for (const [query, answer] of Object.entries(answers)) {
      await page.fill('#search', query);
      assert.equal(await page.textContent('#matched'), answer);
    }
  }));

test('without scripts there are labels, tooltips and a legend', () =>
  draw(profile, async (page) => {
    assert.equal(await frame(page, 'parse').locator('text').textContent(), 'parse parse.js:7 · 500 kB');
    assert.equal(await frame(page, 'parse').locator('title').textContent(), 'parse /srv/app/parse.js:7\n500 kB (50.0%)');
    assert.deepEqual(await page.locator('#legend text').allTextContents(), ['Your code', 'Runtime', 'Too small to show']);
  }, { javaScriptEnabled: false }));

test('labels fitted without a font stay inside their frames', () =>
  draw(corpus('profiles/node26.heapprofile.gz'), async (page) => {
    const spare = await page.$$eval('#frames text:not(:empty)', (texts) => texts.map((text) => text.parentNode.width.baseVal.value - text.getComputedTextLength()));
    assert.ok(spare.length > 20 && Math.min(...spare) >= 4, `${Math.min(...spare)} pixels to spare`);
  }, { javaScriptEnabled: false }));

test('markup in a name stays text', () =>
  draw(writeProfile(join(folder, 'odd'), [[[MARKUP], 8]]), async (page) => {
    assert.equal(await page.locator('#frames text').last().textContent(), `${MARKUP} · 8 B`);
    assert.equal(await page.locator('#injected').count(), 0);
  }));

test('a profile without weight says so', () =>
  draw(writeProfile(join(folder, 'empty'), []), async (page) => {
    assert.equal(await page.getByText('nothing to draw').count(), 1);
  }));

test('a narrow window and a long title leave the total readable, and a search gives the change', () =>
  draw([profile, '--base', writeProfile(join(folder, 'old'), [[['gone'], 3e6]]), '--title', 'a long title '.repeat(20)], async (page) => {
    await page.fill('#search', 'gone');
    assert.equal(await page.textContent('#matched').then((text) => text.slice(0, 15)), 'Matched -3.0 MB');
    const [total, search, root] = await Promise.all([page.locator('#heading span'), page.locator('#search'), frame(page, 'all').locator('rect')].map((it) => it.boundingBox()));
    assert.ok(total.x + total.width <= 400 && total.y + total.height <= search.y && search.y + search.height <= root.y);
    assert.deepEqual([root.height >= 20, await widthOf(page, 'all')], [true, 376]);
  }, { viewport: { width: 400, height: 700 } }));
