// The page's controls, on small profiles. heap-page.test.mjs has what only snapshots show.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { clickGraph, column, crumbs, detail, launch, selected, visit } from '../support/browser.mjs';
import { run, scratch } from '../support/heapflame.mjs';
import { MARKUP, app, writeProfile } from '../support/stacks.mjs';

const folder = scratch();
const output = join(folder, 'report.html');
const profile = writeProfile(join(folder, 'app'), app);
const browser = await launch();
after(() => browser.close());

function open(args, use, options) {
  run([...args, '-o', output]);
  return visit(browser, output, use, options);
}

const explore = (use, options) => open(['report', profile], use, options);
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

test('it opens on the total and the biggest sites, which lead to the graph', () =>
  explore(async (page) => {
    assert.equal(await page.textContent('.total'), '1.0 MB');
    assert.match(await page.textContent('#biggest li'), /650 kB65\.0%parseparse\.js:7, called from load/);
    await page.click('#biggest li button');
    assert.equal(await detail(page, 'Size').textContent(), '500 kB (50.0%)');
  }));

test('a click selects, a second zooms, and Back, Forward and reloading follow', () =>
  explore(async (page) => {
    await clickGraph(page, 0.7, 2);
    assert.deepEqual([await selected(page), await crumbs(page)], ['render', ['all']]);
    await clickGraph(page, 0.7, 2);
    assert.deepEqual(await crumbs(page), ['all', 'main', 'render']);
    await clickGraph(page, 0.9, 3);
    assert.equal(await selected(page), 'paint');
    await page.click('#breadcrumbs button:text-is("main")');
    await page.goBack();
    assert.deepEqual(await crumbs(page), ['all', 'main', 'render']);
    await page.goForward();
    await page.reload();
    assert.deepEqual([await selected(page), await crumbs(page)], ['paint', ['all', 'main']]);
  }));

test('the canvas has the colour of each frame where the frame is', () =>
  explore(async (page) => {
    const line = await page.$eval('#graph', (canvas) => [...canvas.getContext('2d').getImageData(0, 3 * 21 + 2, canvas.width, 1).data]);
    const pixel = (share) => line.slice(4 * Math.round((line.length / 4) * share)).slice(0, 4);
    assert.deepEqual(pixel(0.49), [0xf8, 0xc7, 0x7e, 255]);
    assert.deepEqual(pixel(0.51), [0, 0, 0, 0]);
  }));

test('search counts nested matches once, and steps through them, zooming to a speck', () =>
  explore(async (page) => {
    await page.fill('#search', 'load|parse');
    assert.equal(await page.textContent('#matched'), '750 kB (75.0%) · 3 frames');
    await press(page, 'Enter', 'Enter');
    assert.equal(await detail(page, 'Size').textContent(), '500 kB (50.0%)');
    await page.click('#previous');
    await page.click('#previous');
    assert.equal(await page.textContent('#matched'), '750 kB (75.0%) · 3 of 3 frames');
    await page.fill('#search', 'speck');
    await page.click('#next');
    assert.deepEqual(await crumbs(page), ['all', 'timer', 'speck']);
    await page.fill('#search', '(unclosed');
    assert.equal(await page.textContent('#matched'), 'No match');
  }));

test('the keyboard moves, zooms, inverts and resets', () =>
  explore(async (page) => {
    await page.focus('#viewport');
    await press(page, 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
    assert.deepEqual(await crumbs(page), ['all', 'main', 'render']);
    await press(page, 'Backspace', 'ArrowLeft');
    assert.deepEqual([await selected(page), await crumbs(page)], ['load', ['all', 'main']]);
    await press(page, 'i', 'ArrowDown');
    assert.deepEqual([await selected(page), await detail(page, 'Size').textContent()], ['parse', '650 kB (65.0%)']);
    await press(page, 'ArrowDown', 'ArrowRight');
    assert.deepEqual([await selected(page), await detail(page, 'Size').textContent()], ['render', '150 kB (15.0%)']);
    await press(page, '/', 't', 'i');
    assert.equal(await page.inputValue('#search'), 'ti');
    await press(page, 'Escape');
    assert.equal(await page.inputValue('#search'), '');
    await press(page, 'Escape');
    assert.equal(new URL(page.url()).hash, '#inverted=1');
  }));

test('the table sorts both ways, filters, and leads to the graph', () =>
  explore(async (page) => {
    assert.deepEqual((await column(page, 1)).slice(0, 2), ['parse', 'tick']);
    await page.click('th button:text-is("Total")');
    assert.equal((await column(page, 1))[0], 'main');
    await page.click('th button:text-is("Total")');
    assert.equal((await column(page, 1))[0], 'speck');
    await page.fill('#filter', '^pa');
    assert.deepEqual(await column(page, 1), ['paint', 'parse']);
    await page.click('#table button:text-is("paint")');
    assert.equal(await selected(page), 'paint');
  }));

test('what was pruned is shown as such', () =>
  open(['report', profile, '--min-percent', 10], async (page) => {
    assert.match(await page.textContent('#legend'), /\(other\): 50\.1 kB/);
    await clickGraph(page, 0.78, 3);
    assert.match(await detail(page, 'Pruned').textContent(), /too small/);
  }));

test('a nonsensical fragment opens the page as new', () =>
  explore(async (page) => assert.deepEqual(await crumbs(page), ['all']), { fragment: '#view=x&metric=y&zoom=1e9&select=-7&sort=-z&table=q' }));

test('it follows the dark scheme, and fits a phone', () =>
  explore(async (page) => {
    const background = () => page.$eval('body', (body) => getComputedStyle(body).backgroundColor);
    assert.equal(await background(), 'rgb(17, 20, 24)');
    await page.click('#theme');
    assert.equal(await background(), 'rgb(245, 246, 248)');
    await clickGraph(page, 0.2, 3);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  }, { colorScheme: 'dark', viewport: { width: 375, height: 700 } }));

test('flame --format html is the graph alone, and can be a differential', () =>
  open(['flame', profile, '--base', writeProfile(join(folder, 'old'), [[['gone'], 3e6]])], async (page) => {
    assert.deepEqual([await page.isVisible('#answer'), await page.isVisible('#tables')], [false, false]);
    await clickGraph(page, 0.1, 1);
    assert.equal(await page.textContent('#details h3'), 'gone · Gone');
    assert.equal(await detail(page, 'Size').textContent(), '3.0 MB → 0 B (-3.0 MB)');
  }));

test('capital keys work as the help shows them, a path link keeps the focus, and the theme outlasts a reload', () =>
  explore(async (page) => {
    await page.fill('#search', 'parse');
    await page.focus('#viewport');
    await press(page, 'N', 'N', 'P');
    assert.match(await page.textContent('#matched'), /1 of 2 frames/);
    await page.press('#details .trail button', 'Enter');
    await press(page, 'ArrowDown');
    assert.equal(await selected(page), 'load');
    await press(page, 'I');
    assert.equal(await page.isChecked('#inverted'), true);
    await page.click('#theme');
    await page.reload();
    assert.equal(await page.getAttribute('html', 'data-theme'), 'dark');
  }));

test('a profile without weight still opens', () =>
  open(['report', writeProfile(join(folder, 'empty'), [])], async (page) => {
    await clickGraph(page, 0.5, 2);
    assert.equal(await page.textContent('.total'), '0 B');
  }));

test('names stay text, and a script URL in a file name makes no link', () =>
  open(['report', writeProfile(join(folder, 'odd'), [[[[MARKUP, 'javascript:alert(1)', 1]], 8]]), '--title', MARKUP], async (page) => {
    await clickGraph(page, 0.5, 1);
    assert.deepEqual([await page.textContent('h1'), await selected(page), await column(page, 1)], [MARKUP, MARKUP, [MARKUP]]);
    assert.equal(await page.locator('#injected, a').count(), 0);
  }));

test('the policy forbids the network', async () => {
  run(['report', profile, '-o', output]);
  const page = await browser.newPage();
  await page.goto(pathToFileURL(output).href);
  assert.equal(await page.evaluate(() => fetch('data:,x').then(() => 'fetched', () => 'refused')), 'refused');
  await page.close();
});

test('--source-url fills its template, and refuses one that could run', async () => {
  const links = [
    [[], 'file:///srv/app/parse.js'],
    [['--source-url', 'vscode://file{path}:{line}:{column}'], 'vscode://file/srv/app/parse.js:7:1'],
    [['--source-url', 'https://example.test/{relative}#L{line}', '--source-root', '/srv/'], 'https://example.test/app/parse.js#L7'],
  ];
  for (const [args, href] of links)
    await open(['report', profile, ...args], async (page) => {
      await clickGraph(page, 0.2, 3);
      assert.equal(await page.getAttribute('#details a', 'href'), href);
    });
  await open(['report', profile, '--source-url', 'https://example.test/{relative}', '--source-root', '/elsewhere'], async (page) =>
    assert.equal(await page.locator('a').count(), 0));
  for (const url of ['JavaScript:{path}', ' javascript:{path}', 'java\tscript:{path}', 'data:text/html,{path}', '{relative}', 'https://x/{file}'])
    assert.match(run(['report', profile, '--source-url', url], { status: 2 }).stderr, /--source-url (must|needs)/);
});

test('--embed-source holds the lines around a frame, from source files only', async () => {
  const at = (name) => join(folder, name);
  writeFileSync(at('my app.js'), Array.from({ length: 50 }, (_, i) => `step(${i + 1})`).join('\n'));
  writeFileSync(at('secret.env'), 'PASSWORD');
  symlinkSync(at('secret.env'), at('link.js'));
  execFileSync('mkfifo', [at('pipe.js')]);
  const others = ['secret.env', 'link.js', 'pipe.js', 'absent.js'].map((name) => [[['f', at(name), 1]], 1]);
  const input = writeProfile(at('sources'), [[[['run', pathToFileURL(at('my app.js')).href, 20]], 100], ...others]);
  assert.doesNotMatch(run(['report', input]).stdout, /step\(20\)/);
  await open(['report', input, '--embed-source'], async (page) => {
    await clickGraph(page, 0.5, 1);
    assert.equal(await page.textContent('.source mark'), '20 ▸ step(20)');
  });
  assert.doesNotMatch(readFileSync(output, 'utf8'), /PASSWORD|step\(40\)/);
});

test('--embed-source shows the lines of a long function that make its wide calls, and says when a file is too large', async () => {
  const [long, huge] = ['long.js', 'huge.js'].map((name) => join(folder, name));
  const filler = '  count++;\n'.repeat(40);
  writeFileSync(long, `function load(text) {\n${filler}  parse(text);\n${filler}}\n`);
  writeFileSync(huge, '');
  truncateSync(huge, 33 << 20);
  const input = writeProfile(join(folder, 'long'), [[[['load', long, 1], ['parse', huge, 1]], 100]]);
  assert.match(run(['report', input, '--embed-source']).stderr, /^[^\n]*left out \S*huge\.js, which is larger than 32 MiB\n$/);
  await open(['report', input, '--embed-source'], async (page) => {
    await clickGraph(page, 0.5, 1);
    assert.deepEqual((await page.locator('.source > *').allTextContents()).slice(-2), [' ⋮', '42     parse(text);']);
  });
});

test('flame --inverted opens with its box ticked, and Escape in the search box clears the search', () =>
  open(['flame', profile, '--inverted'], async (page) => {
    assert.equal(await page.isChecked('#inverted'), true);
    await page.fill('#search', 'parse');
    await press(page, 'Escape');
    assert.deepEqual([await page.inputValue('#search'), await page.textContent('#matched')], ['', '']);
    await page.uncheck('#inverted');
    await clickGraph(page, 0.1, 1);
    assert.equal(await selected(page), 'main');
  }));

test('several profiles are added together', () =>
  open(['report', profile, profile], async (page) => assert.equal(await page.textContent('.total'), '2.0 MB')));

test('a function without a location leads to its own frames, and not to those of its namesakes', () => {
  const stacks = [[['main', ['', '/srv/app/a.js', 3]], 9000], [['timer', ''], 1000]];
  return open(['report', writeProfile(join(folder, 'anonymous'), stacks)], async (page) => {
    for (const link of ['#biggest li:nth-child(2) button', '#table tbody tr:nth-child(2) button']) {
      await page.click(link);
      assert.equal(await page.textContent('#matched'), '1.0 kB (10.0%) · 1 of 1 frame');
      await press(page, 'Escape');
    }
  });
});

test('a capital makes a search match case, but the capital of an escape does not', () =>
  open(['report', writeProfile(join(folder, 'cases'), [[['Parse'], 600], [['parse'], 400]])], async (page) => {
    for (const [query, matched] of [['^pa\\S+$', /2 frames$/], ['^Pa\\S+$', /1 frame$/]]) {
      await page.fill('#search', query);
      assert.match(await page.textContent('#matched'), matched);
    }
  }));

test('a link to a frame opens with the graph in view', () =>
  explore(async (page) => assert.ok((await page.locator('#graph').boundingBox()).y < 200), { fragment: '#select=2', viewport: { width: 400, height: 400 } }));

test('in the dark theme, the selected frame has a dark line inside its pale one', () =>
  explore(async (page) => {
    await press(page, 'Escape');
    await page.press('#viewport', 'ArrowUp');
    const reds = await page.$eval('#graph', (canvas) => [...canvas.getContext('2d').getImageData(600, 0, 1, 3).data].filter((_, i) => i % 4 === 0));
    assert.deepEqual([reds[0] > 200, reds[2] < 60], [true, true]);
  }, { colorScheme: 'dark' }));
