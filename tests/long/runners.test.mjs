// Runs the examples of docs/testing.md under their runners: they fail as shown, and pass once the leak is mended.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { root } from '../support/heapflame.mjs';
import { project } from '../support/runners.mjs';

const page = readFileSync(join(root, 'docs/testing.md'), 'utf8');
const blocks = Object.fromEntries([...page.matchAll(/^```\w+ (\S+)\n(.*?)^```/gms)].map(([, name, text]) => [name, text]));
const mended = {
  'shop.js': blocks['shop.js'].replace('close() {}', "close() { prices.removeAllListeners('change'); }"),
  'dialog.js': blocks['dialog.js'].replace("window.addEventListener('resize', ", "dialog.addEventListener('toggle', "),
};

const shop = project();

function run(runner, file, sources) {
  shop.write({ ...sources, [file]: blocks[file].replace('120_000', '3_600_000'), 'dist/index.html': '<button id="open">Open</button><script src="dialog.js"></script>' });
  buildSync({ absWorkingDir: shop.folder, entryPoints: ['dialog.js'], outdir: 'dist', bundle: true, minify: true, sourcemap: 'external' });
  const done = shop.run(runner, file, { SHOP_URL: pathToFileURL(join(shop.folder, 'dist/index.html')).href });
  assert.deepEqual(shop.leftovers(), []);
  return done;
}

// Sizes vary with Node's version, and counts with the machine's speed.
const lines = (text) => text.split('\n').map((line) => line.trim().replace(/(?<![:\d])\d[\d,.]*( [kM]?B)?(?![\d ]*\|)/g, 'N')).filter(Boolean);

const inShop = [/1 listener and [\d.]+ k?B a call/, /added at shop\.js:7, in openCart\n\s+7 \|\s+prices\.on\('…', function reprice/];
const examples = [
  ['node:test', 'cart.test.mjs', [...inShop, /was not collected[^]*prices[^]*reprice[^]*cart/]],
  ['Jest', 'cart.test.js', inShop],
  ['Vitest threads', 'cart.test.ts', inShop],
  ['Vitest forks', 'cart.test.ts', inShop],
  ['Playwright Test', 'dialog.spec.mjs', [/added at dialog\.js:4, in openDialog\n\s+4 \|\s+window\.addEventListener/, /centre/]],
  ['node', 'dialog.mjs', [/was not collected[^]*centre[^]*<dialog/]],
];

for (const [runner, file, expected] of examples) {
  test(`${file} fails under ${runner}, with the line`, () => {
    const { status, output } = run(runner, file, blocks);
    assert.equal(status, 1, output);
    for (const pattern of expected) assert.match(output, pattern);
    assert.doesNotMatch(output, /\n\s*2\. |next: /);
    if (runner === 'node:test') for (const line of lines(blocks.failure)) assert.ok(lines(output).join('\n').includes(line), `${line}\nis not in\n${output}`);
  });

  // scripts/healthy-checks.mjs has healthy work under every runner.
  if (runner === 'Jest' || runner === 'Vitest forks') continue;
  test(`${file} passes under ${runner} once the leak is mended`, () => {
    const { status, output } = run(runner, file, mended);
    assert.equal(status, 0, output);
  });
}
