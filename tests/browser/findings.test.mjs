// What the page shows of a verdict: findings with their code, each process, and memory over time.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, selected, visit } from '../support/browser.mjs';
import { corpus, json, run, scratch } from '../support/heapflame.mjs';
import { recording } from '../support/recordings.mjs';

const folder = scratch();
const at = (name) => join(folder, name);
const lists = [...'abcdefghijk'].map((letter) => `list_${letter}`);
const program = `const orders = [];
${lists.map((name) => `const ${name} = [];`).join(' ')}
function remember(order) {
  orders.push(order);
}
function checkOut() {
  remember(new Array(500).fill(0.5));
}
globalThis.api = require('./api');
globalThis.serve = () => {
  checkOut();
  ${lists.map((name) => `${name}.push(new Array(200).fill(0.5));`).join(' ')}
};
require('fs').mkdirSync(process.argv[2]);
for (let round = 1; round <= 3; round++) {
  for (let i = 0; i < Number(process.argv[3]); i++) serve();
  require('v8').writeHeapSnapshot(\`\${process.argv[2]}/\${process.argv[2]}.\${round}.heapsnapshot\`);
}`;
mkdirSync(at('api'));
writeFileSync(at('index.js'), program);
writeFileSync(at('api/index.js'), 'const table = new Array(1e6).fill(0.5);\nexports.look = (i) => table[i];');
execFileSync(process.execPath, ['index.js', 'busy', '300'], { cwd: folder, env: {} });
execFileSync(process.execPath, ['index.js', 'idle', '0'], { cwd: folder, env: {} });

const browser = await launch();
after(() => browser.close());

function open(args, use) {
  run(['report', ...args, '-o', at('report.html')]);
  return visit(browser, at('report.html'), use);
}

const fact = (page, term) => page.locator('.finding').first().locator(`dt:text-is("${term}") + dd`);

// A copy of a series, with one more file beside its snapshots.
function beside(series, name, text) {
  const copy = mkdtempSync(at('beside-'));
  cpSync(at(series), copy, { recursive: true });
  writeFileSync(join(copy, name), text);
  return copy;
}

test('a finding links to its own index.js and shows the line that adds, and the findings past the tenth are a click away', () =>
  open([at('busy'), '--embed-source', '--source-root', folder, '--source-url', 'https://example.test/{relative}#L{line}'], async (page) => {
    assert.equal(await fact(page, 'Added at').locator('a').getAttribute('href'), 'https://example.test/index.js#L4');
    assert.equal(await fact(page, 'Added at').locator('mark').textContent(), '4 ▸   orders.push(order);');
    assert.equal(await fact(page, 'Declared').textContent(), 'index.js:1');
    assert.equal(await page.locator('.finding').count(), 10);
    await page.click('#more-findings:text-is("Show the other 2")');
    assert.deepEqual((await page.locator('.finding h3 button').allTextContents()).sort(), [...lists, 'orders']);
    assert.doesNotMatch(await page.textContent('#leaks'), /--limit/);
  }));

test('a traced finding shows its stack, with each line of source', () => {
  const [{ kind, object }] = json(['leaks', at('busy'), '--probes'], { status: 1 }).probes;
  const frames = [[4, 10, 'remember'], [7, 3, 'checkOut'], [11, 3, 'serve']].map(([line, column, name]) => ({ script: 0, line, column, function: name }));
  const trace = { heapflame_trace: 1, scripts: [{ url: at('index.js'), source: program }], probes: [{ kind, object, stacks: [{ added: 9, kept: 9, frames }] }] };
  return open([beside('busy', 'trace.json', JSON.stringify(trace))], async (page) => {
    assert.deepEqual(await fact(page, 'Seen added at').locator('li > span').allTextContents(), ['index.js:4, in remember', 'index.js:7, in checkOut', 'index.js:11, in serve']);
    assert.deepEqual(await fact(page, 'Seen added at').locator('code').allTextContents(), ['orders.push(order);', 'remember(new Array(500).fill(0.5));', 'checkOut();']);
    assert.equal(await fact(page, 'Added at').count(), 0);
  });
});

test('a long stretch of calls in a package is folded, and the app calls beyond it show', () => {
  const [{ kind, object }] = json(['leaks', at('busy'), '--probes'], { status: 1 }).probes;
  const scripts = [{ url: at('index.js'), source: program }, { url: at('node_modules/walker/index.js'), source: 'walk();' }];
  const frames = [{ script: 0, line: 4, column: 10 }, ...Array(9).fill({ script: 1, line: 1, column: 1 }), { script: 0, line: 11, column: 3 }];
  const trace = { heapflame_trace: 1, scripts, probes: [{ kind, object, stacks: [{ added: 9, kept: 9, frames }] }] };
  return open([beside('busy', 'trace.json', JSON.stringify(trace))], async (page) => {
    const shown = () => fact(page, 'Seen added at').locator('code:visible').allTextContents();
    assert.deepEqual(await shown(), ['orders.push(order);', 'walk();', 'walk();', 'checkOut();']);
    await page.click('summary:text-is("7 more calls outside your code")');
    assert.equal((await shown()).length, 11);
  });
});

test('a finding of several holders leads to all of them', () => {
  const series = recording(corpus('leaks/interval-closures.js'));
  const [{ bytes }] = json(['leaks', series], { status: 1 }).leaks;
  return open([series], async (page) => {
    await page.click('.finding h3 button');
    const shown = (await page.textContent('#matched')) || (await page.textContent('.figures dd'));
    const megabytes = Number(/\+([\d.]+) MB/.exec(shown)[1]);
    assert.ok(Math.abs(megabytes - (bytes.at(-1) - bytes[0]) / 1e6) < 0.1, `${shown}, of ${bytes}`);
  });
});

test('each process has its verdict, and the graph is of the worst', () =>
  open(['idle', 'busy'].flatMap((series) => readdirSync(at(series)).map((name) => at(`${series}/${name}`))), async (page) => {
    assert.deepEqual(await page.locator('#processes .verdict').allTextContents(), ['leak', 'clean']);
    assert.match(await page.getAttribute('#processes tbody tr', 'title'), /busy\.1.*\n.*busy\.2.*\n.*busy\.3/);
    await page.click('.finding h3 button');
    assert.equal(await selected(page), 'orders: Array');
  }));

test('memory is charted over time, and growth outside the heap is a finding', () => {
  const rows = Array.from({ length: 3001 }, (_, i) => {
    const event = { 0: 'snapshot-end', 999: 'snapshot-start' }[i % 1000] ?? 'sample';
    return `${i * 100},${i ? event : 'sample'},${1e8 + i * 1e5},${2e7},${1e7},${i % 7 ? 2e6 : ''}\n`;
  });
  const log = `heapflame-memory,1\ntime_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes\n${rows.join('')}`;
  return open([beside('idle', 'idle.memory.csv', log)], async (page) => {
    assert.match(await page.textContent('.verdict'), /^Suspect: resident memory/);
    assert.match(await page.textContent('.finding h3'), /^1\. \(outside the heap\)/);
    assert.equal(await page.getAttribute('#memory svg', 'aria-label'), 'RSS from 100 MB to 400 MB; Heap from 10.0 MB to 10.0 MB; External from 2.0 MB to 2.0 MB');
    assert.equal(await page.locator('#memory .snapshot').count(), 3);
    assert.ok(readFileSync(at('report.html'), 'utf8').split('"time_ms"').length < 1100);
  });
});

test('one snapshot opens on where memory piles up', () =>
  open([at('busy/busy.3.heapsnapshot')], async (page) => {
    assert.equal(await page.getAttribute('#answer > :first-child', 'id'), 'suspects');
    assert.match(await page.textContent('#suspects h3'), /^8\.0 MB, \d+\.\d% of the heap/);
    await page.click('#suspects dd button');
    assert.equal(await selected(page), 'table: Array');
  }));
