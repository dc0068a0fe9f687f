// node scripts/healthy-checks.mjs [COUNT] [RUNNER...]: runs expectNoLeak on work that does not leak, COUNT times (50) under
// each runner, and counts the false failures. It takes many minutes, so CI does not run it. Build heapflame first.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { project } from '../tests/support/runners.mjs';

const [count = 50, ...chosen] = process.argv.slice(2);

// Each file has `test` and `expect`. The checks take the kinds of work in turn.
const inNode = `
  const { EventEmitter, once } = process.getBuiltinModule('node:events');
  const { createServer } = process.getBuiltinModule('node:http');
  const { readFile } = process.getBuiltinModule('node:fs/promises');
  const { AsyncLocalStorage } = process.getBuiltinModule('node:async_hooks');
  const bus = new EventEmitter(), cache = new Map(), storage = new AsyncLocalStorage();
  const server = createServer((request, response) => response.end(request.url)).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  let n = 0;
  const kinds = [
    () => JSON.parse(JSON.stringify({ rows: [n++] })),
    () => { const listener = () => {}; bus.on('update', listener).emit('update'); bus.off('update', listener); },
    () => { cache.set(n++, { at: new Date() }); if (cache.size > 50) cache.delete(cache.keys().next().value); },
    () => new Promise((resolve) => setTimeout(resolve, 1)),
    async () => (await fetch('http://127.0.0.1:' + server.address().port + '/' + n++)).text(),
    () => readFile('package.json', 'utf8'),
    () => storage.run({ id: n++ }, async () => { await null; return storage.getStore(); }),
    () => expect({ id: n }).toEqual({ id: n++ }),
    () => Promise.reject(new Error('refused ' + n++)).catch((error) => error.stack),
    () => new Promise((resolve) => setTimeout(resolve, 2)).then(() => console.log('handled', n++)),
  ];
  try { await expectNoLeak(kinds[number % kinds.length]); } finally { server.close(); server.closeAllConnections(); }`;

const inPage = `
  await page.setContent('<main></main>');
  await page.addScriptTag({ path: 'page.js' });
  const kinds = [
    async () => { await page.click('#open'); await page.click('#close'); },
    () => page.click('#shuffle'),
    () => page.evaluate(() => new Promise(requestAnimationFrame)),
    async () => { await page.click('#open'); await page.hover('li'); await page.keyboard.press('Escape'); },
  ];
  await expectNoLeak(kinds[number % kinds.length], { page });`;

const app = `
  import { useEffect, useState } from 'react';
  import { createRoot } from 'react-dom/client';
  function Dialog({ close }) {
    useEffect(() => { addEventListener('keydown', close); return () => removeEventListener('keydown', close); });
    return <dialog open><button id="close" onClick={close}>Close</button></dialog>;
  }
  function App() {
    const [open, setOpen] = useState(false), [first, setFirst] = useState(0);
    return <>
      <button id="open" onClick={() => setOpen(true)}>Open</button><button id="shuffle" onClick={() => setFirst(first + 5)}>More</button>
      <ul>{[0, 1, 2, 3, 4].map((row) => <li key={first + row}>{first + row}</li>)}</ul>
      {open && <Dialog close={() => setOpen(false)} />}
    </>;
  }
  createRoot(document.querySelector('main')).render(<App />);`;

const checks = (body, parameters = '', timeout = '') => `
  for (let number = 0; number < ${Number(count)}; number++)
    test('check ' + number, async (${parameters}) => {
      const start = Date.now();
      let outcome = 'passed';
      try { ${body} } catch (error) { outcome = error.message; }
      appendFileSync('outcomes', JSON.stringify({ number, outcome, ms: Date.now() - start }) + '\\n');
    }${timeout});`;

const imports = (runner) => `${runner}; import { appendFileSync } from 'node:fs'; import { expectNoLeak } from 'heapflame';`;
const vitest = ['checks.test.mjs', imports("import { test, expect } from 'vitest'") + checks(inNode, '', ', 600_000')];
const files = {
  'node:test': ['checks.test.mjs', imports("import { test } from 'node:test'; import assert from 'node:assert'") +
    'const expect = (a) => ({ toEqual: (b) => assert.deepEqual(a, b) });' + checks(inNode)],
  Jest: ['checks.test.js', "const { appendFileSync } = require('node:fs'), { expectNoLeak } = require('heapflame');" + checks(inNode, '', ', 600_000')],
  'Vitest threads': vitest,
  'Vitest forks': vitest,
  'Playwright Test': ['checks.spec.mjs', imports("import { test } from '@playwright/test'") + checks(inPage, '{ page }')],
  Puppeteer: ['checks.test.mjs', imports("import { after, test } from 'node:test'; import puppeteer from 'puppeteer-core'") + `
    const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM, args: ['--no-sandbox'] });
    after(() => browser.close());` + checks(`const page = await browser.newPage(); ${inPage} await page.close();`)],
};

const { outputFiles } = buildSync({
  stdin: { contents: app, loader: 'jsx', resolveDir: import.meta.dirname },
  bundle: true, minify: true, write: false, jsx: 'automatic',
});

for (const runner of chosen.length > 0 ? chosen : Object.keys(files)) {
  const [name, text] = files[runner];
  const { folder, write, run } = project();
  write({ [name]: text, 'page.js': outputFiles[0].text, outcomes: '' });
  const { status, output } = run(runner === 'Puppeteer' ? 'node:test' : runner, name);
  const outcomes = readFileSync(join(folder, 'outcomes'), 'utf8').split('\n').filter(Boolean).map((line) => JSON.parse(line));
  const failures = outcomes.filter(({ outcome }) => outcome !== 'passed');
  const times = outcomes.map(({ ms }) => ms).sort((a, b) => a - b);
  console.log(`${runner}: ${failures.length} false failures in ${outcomes.length} checks; median ${times[times.length >> 1]} ms, longest ${times.at(-1)} ms`);
  for (const { number, outcome } of failures) console.log(`check ${number}: ${outcome}\n`);
  if (status !== 0) console.log(output.slice(-2000));
  if (status !== 0 || failures.length > 0) process.exitCode = 1;
}
