'use strict';
// The harness for pages: warm up, snapshot, N rounds, snapshot, N more rounds, snapshot, in headless Chromium.
// FIXED and ROUNDS mean what they do in harness.js. CHROMIUM names the browser's executable.
const fs = require('fs');
const http = require('http');
const path = require('path');
const { chromium } = require('playwright-core');

const FIXED = process.env.FIXED === '1';
const FLAGS = ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync'];
const HTML = '<!doctype html><meta charset="utf-8"><title>Case</title><link rel="icon" href="data:,">' +
  '<main id="app"></main><script src="/vendor.js"></script><script src="/app.js"></script>';

function findChromium() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  const folders = (process.env.PATH || '').split(path.delimiter).filter(Boolean);
  return folders.map((folder) => path.join(folder, 'chromium')).find(fs.existsSync) || '/usr/bin/chromium';
}

const launch = () => chromium.launch({ executablePath: findChromium(), args: FLAGS });

// Runs in the page. Like harness.js, it adds a static table and bounded churn beside the case.
function boot(app, FIXED) {
  const text = (length, seed) => {
    const unit = seed + ':lorem ipsum ';
    return new TextDecoder().decode(new TextEncoder().encode(unit.padEnd(length, unit).slice(0, length)));
  };
  const productCatalog = new Map();
  for (let i = 0; i < 6000; i++) productCatalog.set('sku-' + i, { sku: i, title: text(160, i), tags: [i, i + 1] });
  const recentLogLines = new Array(200).fill(null);
  const frame = () => new Promise((resolve) => globalThis.requestAnimationFrame(() => setTimeout(resolve)));
  const round = app({ text, FIXED });
  let done = 0;
  globalThis.runRounds = async (count) => {
    for (let i = 0; i < count; i++, done++) {
      await round(done);
      recentLogLines[done % 200] = { seq: done, line: text(80, done), known: productCatalog.has('sku-' + done) };
      if (done % 50 === 0) await frame();
    }
    await frame();
    await frame();
  };
}

// Bundles npm packages into a script that puts each on a global: { React: 'react' }.
function bundle(packages) {
  const contents = Object.entries(packages).map(([name, id]) => `globalThis.${name} = require('${id}');`).join('\n');
  if (!contents) return '';
  return require('esbuild').buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    write: false,
    define: { 'process.env.NODE_ENV': '"production"' },
  }).outputFiles[0].text;
}

async function serve(files) {
  const server = http.createServer((req, res) => {
    const [name] = req.url.split('?');
    const type = name.endsWith('.js') ? 'text/javascript' : 'text/html';
    res.writeHead(name in files ? 200 : 404, { 'content-type': type }).end(files[name]);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}/`;
}

async function evaluate(cdp, expression) {
  const { exceptionDetails } = await cdp.send('Runtime.evaluate', { expression, awaitPromise: true });
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description || exceptionDetails.text);
}

async function snapshot(cdp, file) {
  const fd = fs.openSync(file, 'w');
  const write = ({ chunk }) => fs.writeFileSync(fd, chunk);
  cdp.on('HeapProfiler.addHeapSnapshotChunk', write);
  await cdp.send('HeapProfiler.collectGarbage');
  await cdp.send('HeapProfiler.takeHeapSnapshot');
  cdp.off('HeapProfiler.addHeapSnapshotChunk', write);
  fs.closeSync(fd);
}

// `app` is sent to the page as source, so it cannot use variables from around it.
// There it is called with { text, FIXED } and returns the function that plays one round.
// With `byClick`, a real click starts each round, and the browser keeps its own notes on that.
async function main({ app, packages = {}, rounds = 300, warmup = 50, byClick = false }) {
  const out = process.argv[2];
  if (!out) {
    console.error('usage: node NAME.js OUTDIR');
    process.exit(2);
  }
  fs.mkdirSync(out, { recursive: true });
  const n = Number(process.env.ROUNDS) || rounds;
  const url = await serve({
    '/': HTML,
    '/vendor.js': bundle(packages),
    '/app.js': `'use strict';\n(${boot})(${app}, ${FIXED});\n`,
  });
  const browser = await launch();
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(url);
    // Object ids are comparable only within one DevTools connection, so all three snapshots share it.
    const cdp = await page.context().newCDPSession(page);
    await cdp.send('HeapProfiler.enable');
    if (byClick) await evaluate(cdp, 'onclick = () => { globalThis.played = runRounds(1); }');
    for (const [index, count] of [warmup, n, n].entries()) {
      for (let i = 0; byClick && i < count; i++) await page.mouse.click(5, 5);
      if (!errors.length) await evaluate(cdp, byClick ? 'played' : `runRounds(${count})`);
      if (errors.length) throw errors[0];
      await snapshot(cdp, path.join(out, index + 1 + '.heapsnapshot'));
    }
  } finally {
    await browser.close();
  }
  process.exit(0);
}

exports.launch = launch;
exports.serve = serve;
exports.runPage = (options) => main(options).catch((error) => { console.error(error); process.exit(1); });
