// Times the viewer on snapshots, in milliseconds of the clock and of all Chromium's processes:
// node tests/viewer/measure.mjs heapflame-viewer.html SNAPSHOT...
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch } from '../support/browser.mjs';

const [viewer, ...snapshots] = process.argv.slice(2);
const browser = await launch();
const system = await browser.newBrowserCDPSession();
const cpuNow = async () => 1000 * (await system.send('SystemInfo.getProcessInfo')).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
for (const snapshot of snapshots) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(0);
  await page.goto(pathToFileURL(viewer).href);
  await page.evaluate(() => {
    globalThis.pauses = [0];
    new PerformanceObserver((tasks) => globalThis.pauses.push(...tasks.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' });
  });
  const times = {};
  async function time(name, act, selector = '#inspector .body > :not([aria-busy])') {
    const cpu = await cpuNow();
    const start = performance.now();
    await act();
    await page.waitForFunction((done) => document.querySelector(done), selector, { polling: 20 });
    times[name] = { wall: Math.round(performance.now() - start), cpu: Math.round((await cpuNow()) - cpu) };
    const failure = await page.locator('.failure').allTextContents();
    if (failure.length) throw new Error(failure.join('\n'));
  }
  const click = (selector) => () => page.locator(selector).first().dispatchEvent('click');
  await time('usable', () => page.setInputFiles('#file-picker', resolve(snapshot)), '#biggest button, .failure');
  await click('#biggest button')();
  await time('objects', click('#details .questions button'));
  await time('fields', click('#inspector .row .link'));
  await time('why', click('#inspector .tabs :text("Why alive")'));
  await time('strings', click('#strings'));
  console.log(snapshot, JSON.stringify({ ...times, longestPause: await page.evaluate(() => Math.max(...globalThis.pauses)) }));
  await page.close();
}
await browser.close();
