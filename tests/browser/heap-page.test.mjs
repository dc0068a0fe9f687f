// What the page and the picture show of real heap snapshots.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { column, detail, launch, selected, visit } from '../support/browser.mjs';
import { binary, folded, json, run, scratch, weigh } from '../support/heapflame.mjs';

const folder = scratch();
const at = (name) => join(folder, name);
writeFileSync(at('shop.js'), `
class Session {
  cart = new Array(1000).fill(0.5);
}
const sessions = new Map();
const token = ['SECRET', 'VALUE'].join('-').repeat(1e4);
globalThis.serve = () => sessions.set(sessions.size, new Session()).size + token.charCodeAt(7);
const small = (() => class Entry { body = new Array(100).fill(0.5) })();
const large = (() => class Entry { body = new Array(9000).fill(0.5) })();
globalThis.drafts = Array.from({ length: 50 }, () => new small());
globalThis.archive = Array.from({ length: 20 }, () => new large());
globalThis.pairs = Array.from({ length: 500 }, () => ({ req: [0.5], res: [0.5] }));
globalThis.mixed = [10, 40000, 20].map((length) => new Array(length).fill(0.5));
require('fs').mkdirSync('heaps');
for (let round = 1; round <= 3; round++) {
  for (let i = 0; i < 400; i++) serve();
  require('v8').writeHeapSnapshot('heaps/' + round + '.heapsnapshot');
}
require('v8').writeHeapSnapshot('idle.heapsnapshot');`);
execFileSync(process.execPath, ['shop.js'], { cwd: folder, env: {} });
const heap = at('heaps/3.heapsnapshot');
run(['report', heap, '-o', at('one.html'), '--embed-source']);

const browser = await launch();
after(() => browser.close());
const explore = (use, options) => visit(browser, at('one.html'), use, options);

test('it opens on the biggest holder in words, and has no contents of strings', () =>
  explore(async (page) => {
    assert.match(await page.textContent('#biggest li'), /^9\.\d MB.*%sessions: Mapholds 1,200 × Session, in shop\.js$/);
    assert.match(await page.textContent('#total'), /in [\d,]+ objectsArrays/);
    assert.doesNotMatch(readFileSync(at('one.html'), 'utf8'), /SECRET-VALUE/);
  }));

test('a selected frame has its count, retained size, code and a command to copy', () =>
  explore(async (page) => {
    await page.click('#biggest li button');
    await page.keyboard.press('ArrowDown');
    assert.equal(await selected(page), '[]: Session');
    assert.equal(await detail(page, 'Objects').textContent(), '1,200');
    assert.match(await detail(page, 'Retained').textContent(), /^9\.\d MB$/);
    assert.match(await page.textContent('.source mark'), /class Session/);
    await page.click('#details .command button');
    await page.getByText('Copied').waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `heapflame why ${heap} 'shop.js > sessions: Map > []: Session'`);
    await page.click('.ids button');
    assert.match(await page.textContent('#details .command code'), / @\d+$/);
  }, { permissions: ['clipboard-read', 'clipboard-write'] }));

test('every view adds up to the heap, and Back returns to the view and metric before', () =>
  explore(async (page) => {
    const whole = async () => {
      await page.press('#viewport', 'ArrowUp');
      return page.textContent('.figures dd');
    };
    const total = `${await page.textContent('.total')} (100.0%)`;
    await page.click('#views :text("Dominators")');
    assert.equal(await whole(), total);
    await page.check('#inverted');
    assert.equal(await whole(), total);
    await page.selectOption('#metric', 'objects');
    assert.match(await whole(), /^[\d,]+ objects/);
    for (let i = 0; i < 3; i++) await page.goBack();
    assert.deepEqual([await page.textContent('#views [aria-pressed=true]'), await page.inputValue('#metric'), await page.isChecked('#inverted')], ['Owners', 'bytes', false]);
  }));

test('the tables of holders and classes lead to the graph', () =>
  explore(async (page) => {
    await page.fill('#filter', '^\\.cart');
    await page.click('#table td button');
    assert.equal(await selected(page), '.cart: Array');
    await page.click('#table-tabs :text("Classes")');
    await page.fill('#filter', 'shop\\.js');
    assert.deepEqual([await column(page, 1), await column(page, 4)], [['Session', 'Entry', 'Entry'], ['1,200', '20', '50']]);
    await page.click('#table td button');
    assert.equal(await selected(page), '[]: Session');
  }));

test('a class leads to its own frames: a plain shape, and each of two classes with one name', () =>
  explore(async (page) => {
    await page.click('#table-tabs :text("Classes")');
    for (const [filter, row, holder] of [['^{req, res}$', 0, 'pairs'], ['^Entry$', 0, 'archive'], ['^Entry$', 1, 'drafts']]) {
      await page.fill('#filter', filter);
      await page.locator('#table td:first-child button').nth(row).click();
      assert.match(await detail(page, 'Path').textContent(), new RegExp(`${holder}: Array\\[\\]`));
    }
  }));

test("a frame's first example is its largest object, and a count of objects says what it leaves out", () =>
  explore(async (page) => {
    await page.click('#views :text("Dominators")');
    await page.fill('#search', '^\\.mixed');
    await page.keyboard.press('Enter');
    await page.press('#viewport', 'ArrowDown');
    const id = await page.textContent('.ids button');
    assert.ok(json(['show', heap, id]).retained_bytes > 320_000);
    assert.ok((await page.textContent('#details .command code')).endsWith(id));
    await page.selectOption('#metric', 'objects');
    assert.match(await page.textContent('#about'), /The heap's total also has their parts/);
  }));

test('a path that is too long for "Held by" keeps its end', () =>
  explore(async (page) => {
    await page.fill('#filter', '^\\.cart');
    const [cell, text] = await Promise.all(['.path', '.path bdi'].map((part) => page.locator(`#table ${part}`).first().boundingBox()));
    assert.ok(text.x < cell.x && text.x + text.width <= cell.x + cell.width + 1);
  }, { viewport: { width: 500, height: 900 } }));

test('a top-level variable shows its declaration and its uses, and the metric outlasts a change of view and a reload', () =>
  explore(async (page) => {
    await page.click('#biggest li button');
    assert.deepEqual((await detail(page, 'Declared').locator('.source > *').allTextContents()).map((line) => line.slice(0, 20)),
      ['5 ▸ const sessions =', '⋮', '7   globalThis.serve']);
    await page.selectOption('#metric', 'objects');
    await page.click('#views :text("Dominators")');
    await page.reload();
    assert.equal(await page.inputValue('#metric'), 'objects');
  }));

test('the picture labels a frame with its count, and its tooltip has the retained size', () => {
  const picture = run(['flame', heap]).stdout;
  assert.match(picture, />\[\]: Session ×1,200 · 9\.\d MB</);
  assert.match(picture, /\n1,200 objects, retaining 9\.\d MB</);
});

test('the same input gives the same page on one thread or two', () => {
  assert.ok(run(['report', heap, '--threads', 1]).stdout === run(['report', heap, '--threads', 2]).stdout);
});

test('a series opens on the leak, with its chart, and leads to the graph of the change', () => {
  run(['report', at('heaps'), '-o', at('series.html')]);
  return visit(browser, at('series.html'), async (page) => {
    assert.match(await page.textContent('.verdict'), /^Leak: 1 holder/);
    assert.match(await page.textContent('.finding h3'), /^1\. sessions \(Map\) gains 3\.\d MB and 400 entries per interval$/);
    assert.match(await page.getAttribute('.finding .chart', 'aria-label'), /^3\.\d MB, then 6\.\d MB, then 9\.\d MB$/);
    await page.click('.finding h3 button');
    assert.equal(await selected(page), 'sessions: Map');
    assert.match(await detail(page, 'Size').textContent(), /^3\.\d MB → 9\.\d MB \(\+6\.\d MB\)$/);
    await page.click('#views :text("Growth")');
    await page.fill('#search', '^sessions:');
    assert.match(await page.textContent('#matched'), /^6\.\d MB \((9\d|100)\.\d%\)/);
  });
});

test('a series without a leak says so', () => {
  run(['report', heap, at('idle.heapsnapshot'), '-o', at('clean.html')]);
  return visit(browser, at('clean.html'), async (page) => {
    assert.match(await page.textContent('.verdict'), /^No leak/);
    assert.equal(await page.locator('.finding').count(), 0);
  });
});

test('the growth between two heaps is under the variable that holds it', () => {
  const growth = folded([heap, '--base', at('heaps/1.heapsnapshot'), '--growth']);
  assert.ok(weigh(growth, 'sessions: Map') > 800 * 8000);
  assert.ok(weigh(growth, 'sessions: Map') > 0.95 * weigh(growth));
});

test('the commands that the page offers run in a shell, and find what they name', () =>
  explore(async (page) => {
    const answer = async () => {
      const command = await page.textContent('#details .command code');
      return execFileSync('sh', ['-c', command.replace('heapflame', '"$0"'), binary], { encoding: 'utf8' });
    };
    await page.click('#biggest li button');
    await page.keyboard.press('ArrowDown');
    assert.match(await answer(), /sessions[^]*Session/);
    await page.click('.ids button');
    assert.match(await answer(), /sessions[^]*Session/);
    await page.click('#details .trail button:text-is("shop.js")');
    assert.match(await answer(), /shop\.js/);
  }));

test("every class leads to a frame, and the page gives the class's own size beside the frame's", () =>
  explore(async (page) => {
    await page.click('#table-tabs :text("Classes")');
    while (await page.isVisible('#more')) await page.click('#more');
    const remarks = await page.$$eval('#table tbody tr', (rows) =>
      rows.map(({ cells: [name, retained] }) => {
        name.querySelector('button').click();
        return [name.textContent, retained.textContent, document.getElementById('remark').textContent, document.querySelector('#details h3') !== null];
      }));
    assert.ok(remarks.length > 100);
    for (const [name, retained, remark, isSelected] of remarks) assert.ok(isSelected && remark.startsWith(`${name}: `) && remark.includes(` ${retained}.`), `${name}: ${remark}`);
    assert.ok(remarks.some(([, , remark]) => remark.includes('No frame names them')));
  }));

test('the page quotes a word for each shell as heapflame does', async () => {
  const odd = ` it's "50%" $x’ \\`;
  mkdirSync(at(`maps${odd}`));
  writeFileSync(at(`maps${odd}/a.js.map`), '{"version": 3, "sources": [], "mappings": ""}');
  linkSync(heap, at(`heap${odd}`));
  const quotings = new Set();
  for (const env of [{ SHELL: 'sh' }, { SHELL: undefined, ComSpec: 'cmd', PROMPT: '$P' }, { SHELL: undefined, ComSpec: 'cmd' }]) {
    run(['report', `heap${odd}`, '--source-maps', `maps${odd}`, '-o', 'quoted.html'], { cwd: folder, env: { ...process.env, ...env } });
    await visit(browser, at('quoted.html'), async (page) => {
      const command = await page.textContent('#suspects .command code');
      const [, byHeapflame, rest] = /^heapflame why --source-maps[ =](.*?) (.heap .*)$/.exec(command);
      assert.ok(rest.startsWith(`${byHeapflame.replace('maps', 'heap')} `), command);
      quotings.add(byHeapflame);
    });
  }
  assert.equal(quotings.size, 3);
});
