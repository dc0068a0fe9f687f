// A bundle with a map is shown, and judged, as its sources.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { esbuild, newFolder } from '../support/builds.mjs';
import { corpus, folded, json, root, run, weigh } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';

const withEsbuild = (options) => (folder) => esbuild(folder, { entryPoints: ['src/main.js'], ...options });
const modules = { format: 'esm', splitting: true, outExtension: { '.js': '.mjs' } };

const withVite = (options) => (folder) => {
  const output = { entryFileNames: 'main.mjs', chunkFileNames: '[name]-[hash].mjs', ...options };
  const build = { sourcemap: true, modulePreload: false, minify: true, ssr: 'src/main.js', rollupOptions: { output } };
  writeFileSync(join(folder, 'vite.config.mjs'), `export default ${JSON.stringify({ build, ssr: { noExternal: true } })}`);
  execFileSync(process.execPath, [join(root, 'node_modules/vite/bin/vite.js'), 'build'], { cwd: folder });
};

// Builds corpus/bundle and runs it. Gives three snapshots, after 300, 600 and 900 rounds.
function record(build, main = 'main.js') {
  const folder = newFolder();
  cpSync(corpus('bundle/src'), join(folder, 'src'), { recursive: true });
  cpSync(corpus('bundle/packages'), join(folder, 'node_modules'), { recursive: true });
  build(folder);
  const rounds = `for (const n of [1, 2, 3]) { await grow(300); v8.writeHeapSnapshot(n + '.heapsnapshot') }`;
  execFileSync(process.execPath, ['-e', `import('./dist/${main}').then(async () => { ${rounds} })`], { cwd: folder, env: {} });
  return [1, 2, 3].map((number) => join(folder, `${number}.heapsnapshot`));
}

// Each with the numbers that a round adds to it.
const holders = [
  ['(app);src/main.js;bus: Object;.handlers: Array;', 100],
  ['(packages);legacy-log;index.js;logLines: Array;', 200],
  ['(app);src/orders.js;cache: Array;', 300],
  ['(app);src/users.js;cache: Array;', 400],
  ['(app);src/charts.js;drawnPoints: Array;', 500],
];

const series = record(withEsbuild());
const builds = {
  esbuild: () => series,
  'esbuild, in a function and not minified': () => record(withEsbuild({ format: 'iife', minify: false })),
  'esbuild, in chunks': () => record(withEsbuild(modules), 'main.mjs'),
  Vite: () => record(withVite(), 'main.mjs'),
  'Vite, with variables hoisted out of modules that start late': () => record(withVite({ strictExecutionOrder: true }), 'main.mjs'),
};
for (const [name, build] of Object.entries(builds))
  test(`${name}: each variable is under the file that declares it, and has its own lines`, () => {
    const snapshots = build();
    const last = snapshots[2];
    const stacks = folded([last]).map(([stack, bytes]) => [stack.replace(/ (\/|node_modules|\(bundles)[^;]*/g, ''), bytes]);
    for (const [path, numbers] of holders) {
      const share = weigh(stacks, path) / (900 * numbers * 8);
      assert.ok(share >= 1 && share < 1.3, `${path} ${share}`);
    }
    assert.equal(weigh(stacks, ';dist/'), weigh(stacks, ';dist/rolldown-runtime')); // which has no source
    assert.ok(weigh(stacks, '(app);(bundles);(source text)'));
    for (const [file, numbers] of [['orders', 300], ['users', 400]]) {
      const { paths } = json(['why', last, `src/${file}.js > cache: Array`]);
      assert.deepEqual(paths.map(({ path }) => path), [`src/${file}.js > cache: Array`]);
      assert.equal(Math.round(json(['why', last, `src/${file}.js > cache[]`]).retained_bytes / 900 / 800), numbers / 100);
    }
    // Two variables of one name are two findings, each with its own lines.
    const found = json(['leaks', ...snapshots], { status: 1 }).leaks.slice(0, 3);
    assert.deepEqual(
      found.map(({ location, grows_at: place }) => [location, `${place?.file}:${place?.line}`]),
      [['src/charts.js:2', 'src/charts.js:5'], ['src/users.js:2', 'src/users.js:5'], ['src/orders.js:1', 'src/orders.js:4']],
    );
  });

test("a variable is not marked as shared for being in the bundle's one scope", () => {
  assert.doesNotMatch(run(['flame', series[0], '--format', 'svg']).stdout, /drawnPoints: Array ⇄/);
});

test('without a map, a warning says how to get one', () => {
  const [path] = record(withEsbuild({ sourcemap: false }));
  assert.match(json(['summary', path]).warnings.join(), /main\.js is minified and has no source map.*--source-maps/);
  assert.deepEqual(json(['summary', path, '--no-source-maps']).warnings, []);
  assert.deepEqual(json(['summary', series[0]]).warnings, []);
});

test("the WebAssembly in Node's fetch is not taken for a minified app", () => {
  const program = runProgram({
    'app.js': `const server = require('http').createServer((request, response) => response.end()).listen(0, '127.0.0.1', async () => {
      await fetch('http://127.0.0.1:' + server.address().port);
      snapshot();
      process.exit();
    });`,
  });
  assert.deepEqual(json(['summary', program.at(1)]).warnings, []);
});

const files = newFolder();
let fileCount = 0;
function file(contents) {
  writeFileSync(join(files, `${++fileCount}.json`), typeof contents === 'string' ? contents : JSON.stringify(contents));
  return join(files, `${fileCount}.json`);
}
const check = (path, budgets, ...options) => json(['check', path, '--budgets', file(budgets), ...options], { status: [0, 1] });
const megabytes = ({ results }) => Object.fromEntries(results.map(({ subject, actual }) => [subject.split(', in ')[0], Math.round(actual / 1e6)]));
const released = corpus('baselines/bundle-v1.json');

test('a budget may name a source, a package or the bundle, whatever the baseline', () => {
  const limits = [{ file: 'users.js' }, { package: 'legacy-log' }, { file: 'main.js' }, { holder: 'main.js > drawnPoints' }];
  const budgets = { limits: limits.map((limit) => ({ ...limit, max_bytes: '1MB' })) };
  for (const baseline of [[], ...[released, series[0], file(run(['baseline', series[0]]).stdout)].map((path) => ['--baseline', path])]) {
    const answer = check(series[2], budgets, ...baseline);
    assert.deepEqual(megabytes(answer), {
      'file src/users.js': 3,
      'package legacy-log': 1,
      'file dist/main.js': 11,
      'holder src/charts.js > drawnPoints: Array': 4,
    });
    for (const { path } of answer.results.flatMap((result) => result.holders)) run(['why', series[2], path]);
  }
});

test('a released baseline of a bundle passes the same run, and fails one that has grown', () => {
  const budgets = { limits: [{ file: '*', max_growth: '100kB' }, { holder: '*', max_growth: '100kB' }] };
  assert.ok(check(series[0], budgets, '--baseline', released).passed);
  const grown = (baseline) => megabytes(check(series[1], budgets, '--baseline', baseline));
  assert.deepEqual(grown(released), grown(series[0]));
  assert.equal(grown(released)['file src/users.js'], 1);
});

test('a version 2 baseline opens, and knows the files inside the bundle', () => {
  const budgets = { limits: [{ file: 'users.js', max_growth: '100kB' }] };
  assert.deepEqual(megabytes(check(series[1], budgets, '--baseline', corpus('baselines/snapshot-v2.json'))), { 'file src/users.js': 1 });
});

test('any baseline tells the growth of a bundle, and of its sources', () => {
  const limits = [{ file: 'dist/main.js' }, { file: 'users.js' }].map((limit) => ({ ...limit, max_growth: '100kB' }));
  for (const baseline of [released, series[0], file(run(['baseline', series[0]]).stdout)])
    assert.deepEqual(megabytes(check(series[1], { limits }, '--baseline', baseline)), { 'file dist/main.js': 4, 'file src/users.js': 1 });
});

test('an ignored bundle takes its sources out of the total', () => {
  const budgets = { max_growth: '500kB', ignore: [{ file: 'dist/main.js', reason: 'it is measured elsewhere' }] };
  assert.ok(check(series[1], budgets, '--baseline', series[0]).passed);
});
