// Times the viewer in Chromium, from choosing a snapshot to each answer.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch } from '../support/browser.mjs';
import { root } from '../support/heapflame.mjs';

const ANSWER = '#inspector .body > :not([aria-busy])';

function noteFreezes() {
  globalThis.freezes = [0];
  new PerformanceObserver((tasks) => globalThis.freezes.push(...tasks.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' });
}

async function secondsUntil(page, selector, act) {
  const start = performance.now();
  await act();
  await page.waitForFunction((done) => globalThis.document.querySelector(done), `${selector}, .failure`, { polling: 20 });
  const seconds = (performance.now() - start) / 1e3;
  const failures = await page.locator('.failure').allTextContents();
  if (failures.length) throw new Error(failures.join('\n'));
  return seconds;
}

// The seconds for each command's answer include opening the file, as they do through the other ways.
export async function timeViewer(snapshot) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(0);
    await page.goto(pathToFileURL(join(root, 'build/wasm/heapflame-viewer.html')).href);
    await page.evaluate(noteFreezes);
    const click = (selector) => page.locator(selector).first().dispatchEvent('click');
    const ask = (selector) => secondsUntil(page, ANSWER, () => click(selector));

    const report = await secondsUntil(page, '#biggest button', () => page.setInputFiles('#file-picker', snapshot));
    await click('#biggest button');
    const objects = report + (await ask('#details .questions button'));
    const why = objects + (await ask('#inspector .row .link')) + (await ask('#inspector .tabs :text("Why alive")'));
    const strings = report + (await ask('#strings'));
    return { report, objects, why, strings, freeze: await page.evaluate(() => Math.max(...globalThis.freezes) / 1e3) };
  } finally {
    await browser.close();
  }
}
