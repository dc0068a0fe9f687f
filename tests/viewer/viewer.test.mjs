// The viewer that $HEAPFLAME_VIEWER names, opened from file:// in Chromium and given real files.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { clickGraph, detail, launch, selected, visit } from '../support/browser.mjs';
import { esbuild, project, snapshotOf } from '../support/builds.mjs';
import { corpus, json, root, run, scratch } from '../support/heapflame.mjs';
import { MARKUP, app, writeProfile } from '../support/stacks.mjs';

const viewer = process.env.HEAPFLAME_VIEWER ?? join(root, 'build/wasm/heapflame-viewer.html');
const folder = scratch();
const at = (name) => join(folder, name);
writeFileSync(at('shop.js'), `
class Session {
  constructor(n) {
    this.user = { name: ['customer', n].join('-') };
    this.cart = new Array(n === 77 ? 50000 : 500).fill(0.5);
  }
}
const sessions = new Map();
for (let n = 0; n < 400; n++) sessions.set(['key', n].join('-'), new Session(n));
globalThis.shop = { find: (key) => sessions.get(key), note: [...${JSON.stringify([...MARKUP])}].join('') };
class User {}
class Happening {}
class Catalog {}
const users = [new User()], usersById = new Map([[1, users[0]]]), events$ = [new Happening()], catalog = new Catalog();
globalThis.store = { catalog, find: () => [users, usersById, events$, catalog], text: ['a'.repeat(300), 'needle', 'b'.repeat(300)].join('') };
require('v8').writeHeapSnapshot('shop.heapsnapshot');`);
execFileSync(process.execPath, ['shop.js'], { cwd: folder, env: {} });
const heap = at('shop.heapsnapshot');

const browser = await launch();
after(() => browser.close());

async function choose(page, files) {
  await page.setInputFiles('#file-picker', files);
  await page.locator('#explorer:visible, #message:visible').first().waitFor();
}

const open = (files, use, options) => visit(browser, viewer, async (page) => (await choose(page, files), use(page)), options);

// The inspector's rows, once it has its answer.
async function rows(page) {
  await page.locator('#inspector [aria-busy]').waitFor({ state: 'detached' });
  assert.deepEqual(await page.locator('#inspector .failure').allTextContents(), []);
  return page.locator('#inspector .rows .what, #inspector .route > b').allTextContents();
}

const row = (page, text) => page.locator('#inspector .rows .row', { hasText: text }).first();
const ask = (page, topic) => page.click(`#inspector .tabs :text-is("${topic}")`);
async function askWhy(page, target) {
  await page.fill('#find', target);
  await page.press('#find', 'Enter');
  await ask(page, 'Why alive');
}

const heading = (page) => page.textContent('#inspector h3');

test('the report that it shows and saves is the one that the command writes', () =>
  open(heap, async (page) => {
    assert.match(await page.textContent('#biggest li'), /sessions: Mapholds 400 × Session, in shop\.js$/);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
    assert.ok(readFileSync(await download.path(), 'utf8') === run(['report', basename(heap)], { cwd: folder }).stdout);
  }));

test('from a frame to its objects, their fields and retainers, and why one is alive; and Back retraces it', () =>
  open(heap, async (page) => {
    const { id } = json(['objects', heap, '--class', 'Session']).objects[0];
    await page.click('#biggest li button');
    await page.keyboard.press('ArrowDown');
    await page.click('#details :text-is("Objects"):not(dt)');
    assert.equal((await rows(page))[0], `Session@${id}`);
    assert.match(await page.textContent('#inspector .body'), /^400 objects/);
    await row(page, 'Session').locator('.link').click();
    assert.deepEqual((await rows(page)).map((text) => text.split(':')[0]), ['cart', 'user']);
    await row(page, 'user').locator('.twisty').click();
    assert.match((await rows(page))[2], /^name: "customer-77"/);
    await ask(page, 'Retainers');
    assert.match((await rows(page))[0], /in Map/);
    await ask(page, 'Why alive');
    assert.match((await rows(page))[0], /^shop\.js > sessions/);
    await page.fill('#inspector input[type=search]', 'sessions');
    await page.keyboard.press('Enter');
    assert.deepEqual(await rows(page), []);
    assert.match(await page.textContent('#inspector .body'), /Nothing else holds it/);

    for (let i = 0; i < 3; i++) await page.goBack();
    assert.equal(await heading(page), `Session @${id}`);
    assert.equal((await rows(page)).length, 3, 'the field that was opened is still open');
    await page.goBack();
    assert.equal(await heading(page), '[]: Session');
    await page.goBack();
    assert.deepEqual([await page.isVisible('#inspector'), await selected(page)], [false, '[]: Session']);
    await page.goForward();
    assert.equal((await rows(page)).length, 30);
  }));

test("a class lists all its objects, page by page, and a Map its keys", () =>
  open(heap, async (page) => {
    await page.click('#table-tabs :text("Classes")');
    await page.fill('#filter', '^Session$');
    await page.click('#table td.amount button');
    while ((await rows(page)) && (await page.locator('#inspector .more').count())) await page.click('#inspector .more button');
    assert.equal(new Set(await rows(page)).size, 400);
    await page.click('#biggest li button');
    await page.click('#details .ids button');
    assert.match((await rows(page))[0], /^"key-77" ⇒ Session/);
  }));

test('the box at the top finds a variable or an id, and suggests a near name', () =>
  open(heap, async (page) => {
    const find = (target) => page.fill('#find', target).then(() => page.press('#find', 'Enter'));
    await find('sessions');
    const [, id] = /^Map(@\d+)$/.exec((await rows(page))[0]);
    await find(id);
    assert.match((await rows(page))[0], /^"key-77"/);
    await find('sesions');
    assert.match(await page.textContent('#inspector .failure'), /Did you mean.*sessions/);
  }));

test('every frame can be opened, in either view, down to those that the report pruned', () =>
  open(heap, async (page) => {
    for (const view of ['Owners', 'Dominators']) {
      await page.click(`#views :text("${view}")`);
      await page.fill('#search', '^\\[\\]: Session');
      await page.keyboard.press('Enter');
      await page.click('#details :text-is("Inside")');
      assert.deepEqual((await rows(page)).slice(0, 2), ['.cart: Array×400', '.user: Object×400']);
      await ask(page, 'Objects');
      assert.match((await rows(page))[0], /^Session@/);
    }
  }));

test('strings are searched with a regular expression, stay text, and lead to their holder', () =>
  open(heap, async (page) => {
    await page.click('#strings');
    await page.keyboard.type('^Odd<.*src=x>\\]\\]>&"\'$\n');
    assert.ok((await rows(page))[0].startsWith(JSON.stringify(MARKUP)));
    assert.equal(await page.locator('#injected').count(), 0);
    await row(page, 'Odd').locator('.link').click();
    await ask(page, 'Why alive');
    assert.match((await rows(page))[0], /shop\.note/);
    await page.click('#strings');
    await page.keyboard.type('(unclosed\n');
    assert.match(await page.textContent('#inspector .failure'), /\(unclosed/);
  }));

test("a dropped series, compressed and in any order, gives its verdict and the finding's objects", () =>
  visit(browser, viewer, async (page) => {
    const files = [3, 1, 2].map((n) => [`${n}.heapsnapshot.gz`, readFileSync(corpus(`demo/${n}.heapsnapshot.gz`)).toString('base64')]);
    const dataTransfer = await page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, text] of files) transfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
      return transfer;
    }, files);
    await page.dispatchEvent('body', 'drop', { dataTransfer });
    assert.match(await page.textContent('.finding h3'), /^1\. inflight \(Map\)/);
    assert.doesNotMatch(await page.textContent('.caveats'), /--/);
    await page.click('.finding :text-is("Objects")');
    assert.match((await rows(page))[0], /^Map/);
    await page.click('.finding dt:text-is("Example") + dd button');
    assert.deepEqual((await rows(page)).map((text) => text.split(':')[0]).sort(), ['req', 'res']);
  }));

test('source maps that are added later give the names of the source, and outlast a bad file and the next drop', async () => {
  const built = esbuild(project());
  const snapshot = snapshotOf(built);
  await open(snapshot, async (page) => {
    assert.match(await page.textContent('#warnings'), /; drop its folder|and drop the build's folder/);
    assert.doesNotMatch(await page.textContent('#biggest'), /sessionCache/);
    await page.setInputFiles('#folder-picker', join(built, 'dist'));
    await page.click('#biggest button:text-is("sessionCache: Map")');
    await page.click('#details :text-is("Why alive")');
    assert.match((await rows(page))[0], /sessionCache/);
    await page.setInputFiles('#file-picker', { name: 'bad', mimeType: 'text/plain', buffer: Buffer.from('\0') });
    await page.click('#dismiss');
    await page.setInputFiles('#file-picker', { name: 'again.heapsnapshot', mimeType: 'text/plain', buffer: readFileSync(snapshot) });
    await page.locator('#title', { hasText: 'again' }).waitFor();
    assert.match(await page.textContent('#biggest'), /sessionCache/);
  });
});

test('a profile opens, and its frames can be listed', () =>
  open(writeProfile(at('app.heapprofile'), app), async (page) => {
    await clickGraph(page, 0.1, 1);
    await detail(page, 'Ask').getByText('Inside').click();
    assert.deepEqual(await rows(page), ['load', 'render']);
    assert.equal(await page.locator('#strings').count(), 0);
  }));

test("a bad file gets the command line's cause, with no option to give, and a good one can follow", () =>
  visit(browser, viewer, async (page) => {
    writeFileSync(at('cut.heapsnapshot'), readFileSync(heap).subarray(0, 100_000));
    writeFileSync(at('notes.txt'), '\0\x01 no heap');
    writeFileSync(at('empty'), '');
    for (const name of ['cut.heapsnapshot', 'notes.txt', 'empty']) {
      await choose(page, at(name));
      const message = await page.textContent('#message');
      assert.equal(`heapflame: ${message.split('\n')[0]}`, run(['report', name], { cwd: folder, status: 2 }).stderr.split('\n')[0]);
      assert.doesNotMatch(message, /--/);
    }
    await choose(page, heap);
    assert.match(await page.textContent('#biggest li'), /sessions/);
  }));

test('it shows its progress, and the page answers while the worker reads', () =>
  visit(browser, viewer, async (page) => {
    await page.evaluate(() => {
      globalThis.told = [];
      const activity = document.getElementById('activity');
      new MutationObserver(() => globalThis.told.push(activity.textContent)).observe(activity, { childList: true });
    });
    await choose(page, heap);
    const told = await page.evaluate(() => globalThis.told);
    assert.ok(told.some((text) => /^Reading shop\.heapsnapshot, [1-9]/.test(text)), told.join('\n'));
    assert.equal(told.at(-1), 'Working out what holds what…');
    assert.equal(page.workers().length, 1);
  }));

test('its policy forbids every request, in the page and in the worker', async () => {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(viewer).href);
  await choose(page, heap);
  for (const place of [page, page.workers()[0]])
    assert.equal(await place.evaluate(() => fetch('data:,x').then(() => 'fetched', () => 'refused')), 'refused');
  assert.match(await page.getAttribute('meta[http-equiv]', 'content'), /^default-src 'none'; script-src 'sha256-\S+ 'wasm-unsafe-eval'; style-src 'sha256-\S+; worker-src blob:;/);
  await page.close();
});

test('"what if it were cleared" takes a name as it is shown, and no other', () =>
  open(heap, async (page) => {
    const without = async (name) => {
      await page.fill('#inspector input[type=search]', name);
      await page.keyboard.press('Enter');
      return (await rows(page)).join();
    };
    await askWhy(page, 'User');
    assert.match(await without('users'), /^shop\.js > usersById/);
    assert.match(await without('usersById: Map'), /^shop\.js > users\[/);
    assert.match(await without('user.'), /users/);
    assert.match(await page.textContent('#inspector .warning'), /nothing in this snapshot has that name/);
    await askWhy(page, 'Happening');
    assert.equal(await without('events$'), '');
    await page.press('#inspector input[type=search]', 'Escape');
    assert.match((await rows(page)).join(), /events\$/, 'emptying the box undoes it');
    await askWhy(page, 'Catalog');
    assert.equal(await without('.catalog'), 'shop.js > catalog: Catalog');
  }));

test('a folder that is dropped on the page opens', () =>
  visit(browser, viewer, async (page) => {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [corpus('demo')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) await session.send('Input.dispatchDragEvent', { type, x: 99, y: 99, data });
    assert.match(await page.textContent('.finding h3'), /^1\. inflight \(Map\)/);
  }));

test('a wrong file leaves the report open, and a damaged one of a series is named', () =>
  open(heap, async (page) => {
    writeFileSync(at('broken.heapsnapshot'), readFileSync(heap).subarray(0, 100_000));
    await page.setInputFiles('#file-picker', [heap, at('broken.heapsnapshot')]);
    await page.locator('#choose-other-folder').waitFor();
    assert.match(await page.textContent('#message'), /^broken\.heapsnapshot is left out/);
    await page.click('#dismiss');
    await askWhy(page, 'Session');
    assert.match((await rows(page))[0], /sessions/);
  }));

test("Back does not take one file's steps in another", () =>
  open(heap, async (page) => {
    await askWhy(page, 'Session');
    await page.setInputFiles('#file-picker', corpus('demo/3.heapsnapshot.gz'));
    await page.locator('#title', { hasText: '3.heapsnapshot' }).waitFor();
    await page.goBack();
    assert.deepEqual([await page.isVisible('#inspector'), new URL(page.url()).hash], [false, '']);
  }));

test('a long string is shown around its match, with a mark at each cut', () =>
  open(heap, async (page) => {
    await page.click('#strings');
    await page.keyboard.type('needleb\n');
    assert.match((await rows(page))[0], /^…"a{12}needleb+"…/);
  }));

test('the panel keeps the keys, the focus, the place and Internals', () =>
  open(heap, async (page) => {
    await page.click('#biggest li button');
    await page.keyboard.press('ArrowDown');
    const opener = page.locator('#details button:text-is("Objects")');
    await opener.scrollIntoViewIfNeeded();
    const { y } = await opener.boundingBox();
    await opener.click();
    await rows(page);
    assert.ok(Math.abs((await opener.boundingBox()).y - y) < 2, 'the button has not moved');

    const scrolled = () => page.evaluate(() => [scrollY, document.querySelector('#inspector .body').scrollTop]);
    const [behind] = await scrolled();
    await page.press('#inspector .tabs button', 'PageDown');
    const place = await scrolled();
    assert.deepEqual([place[0], place[1] > 200], [behind, true]);
    const link = page.locator('#inspector .rows .link').nth(20);
    await link.focus();
    const left = await scrolled();
    await page.keyboard.press('Enter');
    await page.goBack();
    assert.deepEqual([await scrolled(), await link.evaluate((element) => element === document.activeElement)], [left, true]);

    await page.goForward();
    await page.check('#inspector [type=checkbox]');
    await row(page, 'cart').locator('.link').click();
    assert.equal(await page.isChecked('#inspector [type=checkbox]'), true);
    await page.setViewportSize({ width: 400, height: 700 });
    await page.locator('#report[inert]').waitFor();
    await page.keyboard.press('Escape');
    assert.equal(await opener.evaluate((element) => element === document.activeElement), true);
  }, { viewport: { width: 1000, height: 500 } }));

test("a page's heap has a way to its detached DOM", () =>
  open(corpus('snapshots/chromium-2.heapsnapshot.gz'), async (page) => {
    await page.click('#detached');
    assert.equal((await rows(page))[0], json(['why', corpus('snapshots/chromium-2.heapsnapshot.gz'), 'Detached']).paths[0].path);
  }));
