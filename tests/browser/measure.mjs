// Times pages that heapflame wrote, in milliseconds: node tests/browser/measure.mjs PAGE.html...
/* global report, graph, go, amend */
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launch } from '../support/browser.mjs';

async function timeInPage() {
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  async function median(count, act) {
    const times = [];
    for (let i = 0; i < count; i++) {
      const start = performance.now();
      act(i);
      graph.context.getImageData(0, 0, 1, 1); // waits until the canvas is painted
      times.push(performance.now() - start);
      await nextFrame();
    }
    return Math.round(times.sort((a, b) => a - b)[count >> 1]);
  }
  await nextFrame();
  return {
    frames: report.views.reduce((sum, view) => sum + view.depth.length, 0),
    usable: Math.round(performance.now()),
    zoom: await median(41, (i) => go({ zoom: i % 2 ? i : 0, select: i })),
    search: await median(5, (i) => amend({ search: 'aenor'[i] })),
    invert: await median(1, () => go({ inverted: 1, search: '', select: -1 })),
  };
}

const browser = await launch();
for (const path of process.argv.slice(2)) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(pathToFileURL(path).href);
  console.log(path, JSON.stringify({ bytes: statSync(path).size, ...(await page.evaluate(timeInPage)) }));
  await page.close();
}
await browser.close();
