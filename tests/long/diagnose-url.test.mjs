// `heapflame diagnose URL`, in real Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { buildSync, transformSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { launchOptions } from '../support/browser.mjs';
import { run } from '../support/heapflame.mjs';
import { diagnose, filesIn, project, until } from '../support/record.mjs';

const SOURCE = `const main = document.querySelector('main');
const openTables = [];
const views = {
  '/': () => main.replaceChildren('Welcome'),
  '/help': () => main.replaceChildren('Ask us'),
  '/orders': function showOrders() {
    const table = Object.assign(document.createElement('table'), { rowsOfData: new Array(50_000).fill(0) });
    openTables.push(table);
    main.replaceChildren(table);
  },
};
const show = () => views[location.pathname]();
for (const link of document.querySelectorAll('a.routed'))
  link.onclick = (event) => (event.preventDefault(), link.pathname in views ? (history.pushState(null, '', link.href), show()) : fetch(link.href));
document.querySelector('button').onclick = () => fetch('/pressed');
onpopstate = show;
`;
const { code, map } = transformSync(SOURCE, { minify: true, format: 'iife', sourcemap: true, sourcefile: 'src/shop.js' });
const PAGE = `<!doctype html><link rel="icon" href="data:,">
  <a class="routed" href="/account/7">Sign out</a> <a class="routed" href="/orders/7/delete">Bin</a> <a href="/elsewhere">Plain</a>
  <a class="routed" href="/help">Help</a> <a class="routed" href="/orders">Orders</a>
  <button id="pay">Pay now</button><main></main><script src="/assets/a1.js"></script>`;

// As a reactive framework does, it keeps much in a WeakMap for each object that a timer holds.
const CLOCK = `<!doctype html><link rel="icon" href="data:,"><button>Start</button><script>const tracked = new WeakMap();
  function track(row) { tracked.set(row, { row, effects: new Array(100).fill(0) }); return tracked.get(row); }
  document.querySelector('button').onclick = function start() {
    const rows = Array.from({ length: 100 }, () => track({}).row);
    const first = tracked.get(rows[0]);
    setInterval(function tick() { return [rows, first]; }, 1e6);
  };</script>`;

// A click is passed on to each other heap, and each keeps it. The page has loaded once all of them run.
const keeper = (name, listen = 'onmessage = keep') => `const ${name} = [];
const keep = () => void ${name}.push(new Array(5000).fill(0));
${listen};`;
const HOST = `<!doctype html><link rel="icon" href="data:,"><button>Send</button><iframe></iframe><img src="/once-ready"><script>
  const [worker, { port }] = [new Worker('/worker.js'), new SharedWorker('/shared.js')];
  const greeting = (from) => new Promise((resolve) => (from.onmessage = resolve));
  navigator.serviceWorker.register('/service.js');
  Promise.all([greeting(worker), greeting(port), navigator.serviceWorker.ready]).then(() => fetch('/ready'));
  document.querySelector('iframe').src = 'http://localhost:' + location.port + '/frame';
  document.querySelector('button').onclick = function send() {
    URL.createObjectURL(new Blob([new Uint8Array(40_000)]));
    for (const other of [worker, port, frames[0]]) other.postMessage('', { targetOrigin: '*' });
    fetch('/sent');
  };</script>`;
const PAGES = { '/clock': CLOCK, '/host': HOST, '/frame': `<!doctype html><script>${keeper('inFrame')}</script>` };
const WORKERS = {
  '/worker.js': keeper('inWorker', 'onmessage = keep; postMessage(0)'),
  '/shared.js': keeper('inShared', 'onconnect = ({ ports: [port] }) => ((port.onmessage = keep), port.postMessage(0))'),
  '/service.js': keeper('inService', 'onfetch = keep'),
};

// The framework runs the editor's component, which leaks, with no frame of the app on the stack.
const [bundleMap, bundle] = buildSync({
  absWorkingDir: project({
    'node_modules/frame/index.js': `const draw = (view) => [].concat(view).forEach(({ type }) => type()), update = (root) => draw(root());
      export const h = (type, props) => ({ type, props }), mount = (root) => addEventListener('click', () => update(root));`,
    'node_modules/editor/index.js': 'const themes = []; export function Editor() { themes.push(new Array(5000).fill(0)); }',
    'app.js': `import { h, mount } from 'frame';
      import { Editor } from 'editor';
      mount(function App() {
        return h(Editor, {});
      });`,
  }),
  ...{ entryPoints: ['app.js'], outfile: 'bundle.js', bundle: true, minify: true, sourcemap: true, write: false },
}).outputFiles;
PAGES['/editor'] = '<!doctype html><link rel="icon" href="data:,"><button>Open</button><script src="/bundle.js"></script>';

// Whoever has been here before is signed in.
PAGES['/members'] = `<!doctype html><link rel="icon" href="data:,"><button>Guest</button>
  <script>const button = document.querySelector('button');
  if (document.cookie) button.innerText = 'Member';
  button.onclick = () => fetch('/as-' + button.innerText);
  document.cookie = 'user=1';</script>`;

async function serve(t) {
  const files = { '/assets/a1.js': `${code}//# sourceMappingURL=../maps/b2.map`, '/maps/b2.map': map, '/bundle.js': bundle.text, '/bundle.js.map': bundleMap.text, ...WORKERS };
  const asked = new Set();
  const server = createServer(async (request, response) => {
    asked.add(request.url);
    if (request.url === '/once-ready') await until(() => asked.has('/ready'));
    response.writeHead(200, { 'content-type': files[request.url] ? 'text/javascript' : 'text/html' }).end(files[request.url] ?? PAGES[request.url] ?? PAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (server.closeAllConnections(), server.close()));
  return { url: `http://127.0.0.1:${server.address().port}/`, asked };
}

describe('a page', { concurrency: 2 }, () => {
  test('is taken from its URL to the link and the original line that leak, and nothing else is touched', async (t) => {
    const { url, asked } = await serve(t);
    const [folder, temporary] = [project(), project()];
    const { status, stdout, stderr } = await diagnose(t, folder, [url, '--format', 'json'], { TMPDIR: temporary }).ended;
    assert.equal(status, 1, stderr);
    const { leaks, links } = JSON.parse(stdout);
    assert.deepEqual([leaks[0].holder, leaks[0].app_code.file.split('/').pop(), leaks[0].app_code.line], ['openTables', 'shop.js', 8]);
    assert.match(leaks[0].rate, /^gains 1 entry and .* a round$/);
    assert.deepEqual(links.map(({ path }) => path), ['/orders']);
    assert.ok(links[0].bytes_a_visit > 150_000 && links[0].bytes_a_visit < 300_000, stdout);
    assert.deepEqual([...asked].sort(), ['/', '/assets/a1.js', '/maps/b2.map']);
    assert.deepEqual(filesIn(join(folder, 'heapflame-diagnosis/source-maps/assets')), ['a1.js', 'a1.js.map']);
    assert.deepEqual(filesIn(temporary, /heapflame/), []);
    assert.ok(!readdirSync(temporary, { recursive: true }).some((path) => path.endsWith('SingletonSocket')));
  });

  test('that is clicked blames the timers, and not the WeakMap whose keys they keep', async (t) => {
    const { status, stdout, stderr } = await diagnose(t, project(), [`${(await serve(t)).url}clock`, '--click', 'start', '--format', 'json']).ended;
    assert.equal(status, 1, stderr);
    const { leaks } = JSON.parse(stdout);
    assert.deepEqual(leaks.map(({ cause, app_code: place }) => [cause, place.line]), [['timers', 6]]);
  });

  test('has its object URLs, its frame from another site and each kind of worker judged too', async (t) => {
    const { status, stdout, stderr } = await diagnose(t, project(), [`${(await serve(t)).url}host`, '--click', 'Send', '--format', 'json']).ended;
    assert.equal(status, 1, stderr);
    const found = JSON.parse(stdout).leaks.map(({ holder, app_code: traced, grows_at: place }) => `${holder}:${(traced ?? place)?.line}`);
    for (const leak of ['inFrame:2', 'inService:2', 'inShared:2', 'inWorker:2', 'object URLs:8']) assert.ok(found.includes(leak), `${leak} is not in ${found}`);
  });

  test("whose leak has none of its code on the stack gets the line that uses the package", async (t) => {
    const { status, stdout, stderr } = await diagnose(t, project(), [`${(await serve(t)).url}editor`, '--click', 'Open']).ended;
    assert.equal(status, 1, stderr);
    assert.match(stdout, /added at editor.index.js:1[^]*your code uses editor at app.js:4\n/);
  });

  test('has no verdict if a click matches nothing, or loads a new page', async (t) => {
    const { url, asked } = await serve(t);
    const complaint = async (...clicks) => {
      const { status, stderr } = await diagnose(t, project(), [url, ...clicks.flatMap((what) => ['--click', what])]).ended;
      assert.equal(status, 2);
      return stderr;
    };
    assert.match(await complaint('#pay', 'help', 'Basket ['), /nothing on the page matches --click 'Basket \['[^]*Orders\n +Pay now {2}#pay/);
    assert.ok(asked.has('/pressed'));
    assert.match(await complaint('Plain'), /loaded anew/);
  });

  test('that does not load is named', async (t) =>
    assert.match((await diagnose(t, project(), ['http://127.0.0.1:1/']).ended).stderr, /the page did not load: net::ERR/));

  test('is loaded again once the user has signed in, and a killed heapflame leaves no profile', async (t) => {
    const { url, asked } = await serve(t);
    const [folder, temporary] = [project({ browser: `#!/bin/sh\nexec '${launchOptions.executablePath}' --headless "$@"` }), project()];
    chmodSync(join(folder, 'browser'), 0o755);
    const diagnosis = diagnose(t, folder, [`${url}members`, '--sign-in', '--click', 'Member'], { CHROME_PATH: join(folder, 'browser'), TMPDIR: temporary });
    await diagnosis.prints(/press Enter/);
    assert.equal(filesIn(temporary, /heapflame/).length, 1);
    diagnosis.child.stdin.write('\n');
    await until(() => asked.has('/as-Member'));
    diagnosis.child.kill('SIGKILL');
    await until(() => filesIn(temporary, /heapflame/).length === 0);
  });

  test("has the cookies of the browser that --inspect names, whose own tab stays", async (t) => {
    const [profile, { url, asked }] = [project(), await serve(t)];
    const browser = await chromium.launchPersistentContext(profile, { ...launchOptions, args: [...launchOptions.args, '--remote-debugging-port=0'] });
    try {
      const [tab] = browser.pages();
      await tab.goto(`${url}members`);
      const [port] = readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
      const diagnosis = diagnose(t, project(), [`${url}members`, '--inspect', port, '--click', 'Member']);
      await until(() => asked.has('/as-Member'));
      diagnosis.child.kill('SIGINT');
      await diagnosis.ended;
      await until(() => browser.pages().length === 1);
      assert.equal(await tab.innerText('button'), 'Guest');
    } finally {
      await browser.close();
    }
  });

  test('takes its own options only', () => {
    const complaint = (...args) => run(['diagnose', ...args], { cwd: project(), status: 2 }).stderr;
    assert.match(complaint('--click', 'x', '--', 'true'), /need a URL/);
    assert.match(complaint('http://127.0.0.1:1/', '--work', 'true'), /not for a URL/);
    assert.match(complaint('http://127.0.0.1:1/', 'node'), /one URL/);
  });
});
