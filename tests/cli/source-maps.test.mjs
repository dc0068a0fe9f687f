import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assertAllNames, esbuild, newFolder, open, project, snapshotOf } from '../support/builds.mjs';
import { binary, folded, json, root, run, weigh } from '../support/heapflame.mjs';

const bundle = esbuild(project());
const snapshot = snapshotOf(bundle);
const [script, map] = ['dist/main.js', 'dist/main.js.map'].map((name) => join(bundle, name));
const sessions = (summary) => summary.classes.find((row) => row.name === 'Session');

// Runs `use` while a file has other contents, or is absent.
function replacing(path, contents, use) {
  renameSync(path, `${path}.kept`);
  try {
    if (contents !== null) writeFileSync(path, contents);
    return use();
  } finally {
    renameSync(`${path}.kept`, path);
  }
}

const builds = {
  'a minified bundle': [{}],
  'a bundle that is not minified': [{ minify: false }],
  'a bundle in a function, with an inline map': [{ format: 'iife', sourcemap: 'inline' }],
  'a bundle whose map has no sources in it': [{ sourcesContent: false }],
  'an ES module': [{ format: 'esm', outExtension: { '.js': '.mjs' } }, { main: 'dist/main.mjs' }],
  'files minified one by one': [{ bundle: false, format: 'cjs', entryPoints: ['src/*.ts'] }],
};
for (const [name, [options, how]] of Object.entries(builds))
  test(`esbuild: ${name} gets its names, lines and variables back`, () => {
    const path = snapshotOf(esbuild(project(), options), how);
    assertAllNames(open(path));
    const stacks = folded([path]);
    assert.ok(weigh(stacks, 'store.ts;sessionCache: Map;', 'Session') > 400_000);
    for (const variable of ['keptThings: Array', 'hitLog: Array', 'pendingJobs: Set']) assert.ok(weigh(stacks, variable), variable);
  });

test('tsc: each file goes by the name of its source, under sourceRoot', () => {
  const folder = project();
  const flags = '--outDir dist --sourceMap --sourceRoot /code/app --target es2022 --module commonjs --noCheck --lib es5';
  execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), 'src/main.ts', ...flags.split(' ')], { cwd: folder });
  const path = snapshotOf(folder);
  assertAllNames(open(path));
  assert.ok(weigh(folded([path]), '/store.ts;', 'sessionCache: Map') > 400_000);
  assert.match(run(['flame', path, '--format', 'speedscope']).stdout, /"\/code\/app\/store\.ts"/);
});

test('--no-source-maps keeps the generated names, and no size changes', () => {
  const [mapped, plain] = [json(['summary', snapshot]), json(['summary', snapshot, '--no-source-maps'])];
  assert.equal(sessions(plain), undefined);
  const sizes = ({ classes }) => classes.map((row) => [row.count, row.shallow_bytes, row.retained_bytes].join()).sort();
  assert.deepEqual(sizes(mapped), sizes(plain));
});

test('--source-maps finds a build that has moved, and a map without its script', () => {
  const copy = newFolder();
  cpSync(join(bundle, 'dist'), join(copy, 'release/dist'), { recursive: true });
  replacing(script, null, () => {
    assertAllNames(open(snapshot, '--source-maps', copy));
    assert.ok(weigh(folded([snapshot, '--source-maps', copy]), 'store.ts;sessionCache: Map'));
    rmSync(join(copy, 'release/dist/main.js'));
    assertAllNames(open(snapshot, '--source-maps', copy), ['enqueue']);
  });
});

test('the commands that an answer offers read the file as that answer did', () => {
  const copy = join(newFolder(), "the app's build");
  cpSync(join(bundle, 'dist'), copy, { recursive: true });
  const env = { PATH: dirname(binary) };
  const offered = (...args) => [...run([...args, '--source-maps', copy], { status: [0, 1] }).stdout.matchAll(/^ +(?:next: )?(heapflame .*)/gm)];
  const follow = ([, command]) => execFileSync('/bin/sh', ['-c', command], { env, cwd: copy, encoding: 'utf8' });
  const empty = join(copy, 'empty.heapsnapshot');
  execFileSync(process.execPath, ['-e', 'v8.writeHeapSnapshot(process.argv[1])', empty]);
  replacing(script, null, () => {
    const [why, accept] = offered('check', snapshot, '--baseline', empty, '--max-growth', 0, '--no-source-maps');
    assert.match(follow(why), /sessionCache/);
    assert.match(accept[1], / --no-source-maps /);
    follow(accept);
    assert.match(readFileSync(join(copy, 'heap-baseline.json'), 'utf8'), /sessionCache/);
    assert.match(follow(offered(snapshot).at(-1)), /sessionCache/);
  });
});

test('a folder without the map, with two that tie, or that is absent, says so', () => {
  const folder = newFolder();
  const warnings = () => json(['summary', snapshot, '--no-source-maps', '--source-maps', folder]).warnings.join();
  assert.match(warnings(), /no script has a source map in/);
  for (const name of ['client', 'server']) cpSync(map, join(folder, name, 'main.js.map'));
  assert.match(warnings(), /several source maps have its name/);
  cpSync(map, join(folder, 'dist/main.js.map'));
  assert.equal(warnings(), '');
  assert.match(run(['summary', snapshot, '--source-maps', join(folder, 'absent')], { status: 2 }).stderr, /absent/);
});

test('ordinary variations of a map, and an index map, give the same result', () => {
  const text = readFileSync(map, 'utf8');
  const parsed = JSON.parse(text);
  const [, banner, mappings] = parsed.mappings.match(/^(;*)(.*)$/);
  const other = { version: 3, sources: ['licence.txt'], names: ['licence'], mappings: 'AAAAA' };
  const variations = [
    gzipSync(text),
    Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    `)]}'\n${text}`,
    JSON.stringify(Object.fromEntries(Object.entries(parsed).reverse())),
    JSON.stringify({ ...parsed, sourceRoot: '../src', sources: parsed.sources.map((source) => source.replace('../src/', '')) }),
    JSON.stringify({
      version: 3,
      sections: [
        { offset: { line: 0, column: 0 }, map: other },
        { map: { ...parsed, mappings }, offset: { column: 0, line: banner.length } },
      ],
    }),
  ];
  const wanted = json(['summary', snapshot]);
  assert.equal(sessions(wanted).location, 'src/store.ts:9');
  for (const contents of variations) assert.deepEqual(replacing(map, contents, () => json(['summary', snapshot])), wanted);
});

test('a broken, missing or stale map is a warning, and changes nothing', () => {
  const text = readFileSync(map, 'utf8');
  const other = esbuild(project(), { format: 'iife', define: { globalThis: 'self' }, minifySyntax: false, minify: false, minifyWhitespace: true });
  const plain = json(['summary', snapshot, '--no-source-maps']);
  for (const [path, contents, warning] of [
    [map, text.slice(0, text.length / 2), /main\.js\.map.* is broken/],
    [map, JSON.stringify({ ...JSON.parse(text), sources: [] }), /source index out of range/],
    [map, null, /not a file that can be read/],
    [map, readFileSync(join(other, 'dist/main.js.map')), /another build/],
    [script, readFileSync(script, 'utf8').replace('*/\n', '*/\nvar added;'), /another build/],
  ]) {
    const result = replacing(path, contents, () => json(['summary', snapshot]));
    assert.match(result.warnings.join(), warning);
    assert.deepEqual(result.classes, plain.classes);
  }
});

test("under Vitest, a workspace package's fresh map is not called stale", () => {
  const folder = newFolder();
  const contents = 'const rows: object[] = []; export const add = (id: number) => rows.push({ id });';
  esbuild(folder, { entryPoints: undefined, outdir: undefined, outfile: 'lib/index.mjs', stdin: { contents, loader: 'ts' }, format: 'esm' });
  writeFileSync(join(folder, 'a.test.mjs'), `import { writeHeapSnapshot } from 'node:v8'; import { add } from './lib/index.mjs';
    test('adds', () => { add(1); writeHeapSnapshot('a.heapsnapshot'); }, 600_000);`);
  execFileSync(process.execPath, [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--globals'], { cwd: folder, stdio: 'pipe' });
  const answer = json(['why', join(folder, 'a.heapsnapshot'), 'index.mjs']);
  assert.deepEqual(answer.warnings, []);
});

test('a map that is a pipe or a folder is not opened', () => {
  for (const make of [() => execFileSync('mkfifo', [map]), () => mkdirSync(map)])
    replacing(map, null, () => {
      make();
      assert.match(json(['summary', snapshot], { timeout: 20_000 }).warnings.join(), /not a file that can be read/);
      rmSync(map, { recursive: true });
    });
});

test('leaks and why use the original names', () => {
  const folder = esbuild(project());
  const take = (name) => `grow(2000); require('v8').writeHeapSnapshot('${name}.heapsnapshot')`;
  const last = snapshotOf(folder, { after: `${take(1)}; ${take(2)}; grow(2000)` });
  const [leak] = json(['leaks', join(folder, '1.heapsnapshot'), join(folder, '2.heapsnapshot'), last], { status: 1 }).leaks;
  assert.equal(leak.holder, 'sessionCache');
  assert.match(leak.location, /^src\/\w+\.ts:\d+$/);
  assert.match(json(['why', last, 'Session']).paths[0].path, /sessionCache/);
});

test('allocation profiles, CPU profiles and timelines get names and lines', () => {
  const folder = esbuild(project());
  const flags = ['--no-opt', '--heap-prof', '--heap-prof-name=a.heapprofile', '--cpu-prof', '--cpu-prof-name=a.cpuprofile', '--cpu-prof-interval=100'];
  execFileSync(process.execPath, [...flags, '-e', "require('./dist/main.js'); grow(20000)"], { cwd: folder });
  for (const path of ['a.heapprofile', 'a.cpuprofile'].map((name) => join(folder, name))) {
    const { functions, total } = json(['summary', path]);
    const places = functions.map(({ name, file, line }) => `${name} ${file?.replace(/.*\/src\//, '')}:${line}`);
    for (const place of ['growCache main.ts:11', 'remember store.ts:20', 'Session store.ts:9']) assert.ok(places.includes(place), `${place} in ${places}`);
    assert.equal(total, json(['summary', path, '--no-source-maps']).total);
  }
  const timeline = snapshotOf(folder, { flags: ['--track-heap-objects'] });
  assert.ok(weigh(folded([timeline, '--view', 'allocations']), 'growCache', 'remember', 'Session', 'store.ts:9') > 400_000);
});

// The same program, built plainly, knows the right names. Functions are matched by their lines.
test('minified packages get the names that they have unminified, and no wrong one', (t) => {
  const [plain, minified] = [{}, { minifyWhitespace: true, minifyIdentifiers: true }].map((options) => {
    const folder = newFolder();
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
    const contents = `globalThis.kept = [require('lodash'), require('rxjs'), require('lru-cache'), require('express')(), require('react-dom/server')]`;
    esbuild(folder, { entryPoints: undefined, outdir: undefined, outfile: 'dist/main.js', stdin: { contents, resolveDir: folder }, minify: false, ...options });
    const { query, stderr } = open(snapshotOf(folder, { after: '' }));
    assert.equal(stderr, '');
    const inPackage = "f.class = 'Function' AND f.location NOT LIKE 'node:%' AND f.location NOT LIKE 'main.js:%'";
    return {
      functions: query(`SELECT DISTINCT location AS place, name FROM objects f WHERE ${inPackage} AND name != ''`),
      variables: query(`SELECT DISTINCT coalesce(v.location, v.class || ' ' || v.name) AS place, e.name
        FROM edges e CROSS JOIN objects v ON v.node = e.to_node WHERE e.type = 'context' AND (v.class IN ('Function', 'RegExp') OR v.class = '(string)' AND v.name NOT LIKE '/%')
          AND coalesce(v.location, '') NOT LIKE 'main.js:%' AND e.from_node IN
        (SELECT to_node FROM objects f JOIN edges c ON c.from_node = f.node WHERE c.name = 'context' AND ${inPackage})`),
    };
  });
  for (const kind of ['functions', 'variables']) {
    // esbuild numbers the names that clash in a bundle, and bundles in two ways.
    const key = ({ place, name }) => `${place.replace(/.*\//, '')} ${name.replace(/\d+\b/g, '')}`;
    const right = new Set(plain[kind].map(key));
    const others = minified[kind].filter((row) => !right.has(key(row)));
    const wrong = others.filter(({ name }) => name.split('.').every((word) => word.length > 3));
    t.diagnostic(`${kind}: ${minified[kind].length - others.length} of ${minified[kind].length} restored`);
    assert.deepEqual(wrong, []);
    assert.ok(minified[kind].length > 1000 && others.length < minified[kind].length / 10);
  }
});

test('a script on a network share is opened only if the user names that share', () => {
  const remote = join(newFolder(), 'remote.heapsnapshot');
  writeFileSync(remote, readFileSync(snapshot, 'utf8').replaceAll(`"${script}"`, `"/${script}"`));
  assert.equal(sessions(json(['summary', remote])), undefined);
  assert.equal(sessions(json(['summary', `/${remote}`])).count, 300);
});

test('files on a share are named from their common folder', () => {
  const remote = join(newFolder(), 'remote.heapsnapshot');
  writeFileSync(remote, readFileSync(snapshot, 'utf8').replaceAll(`"${script}"`, JSON.stringify('\\\\server\\share\\shop\\main.js')));
  const places = json(['summary', remote]).classes.map(({ location }) => location).filter((place) => place?.includes('main.js'));
  assert.ok(places.length);
  for (const place of places) assert.match(place, /^main\.js:\d+$/);
});

test('a text that a loader compiled in memory does not lend its lines to the file', () => {
  const cwd = newFolder();
  writeFileSync(join(cwd, 'typed.ts'), 'new (class Typed<T> {})');
  writeFileSync(join(cwd, 'rewritten.js'), 'new (class Rewritten {})');
  writeFileSync(join(cwd, 'loader.js'), `
    const map = '//# source' + 'MappingURL=data:application/json;base64,e30=';
    const load = (name, file, comment) => require('vm').runInThisContext('\\n\\nnew (class ' + name + ' {})\\n' + comment, require('path').resolve(file));
    globalThis.kept = [load('Typed', 'typed.ts', map), load('Rewritten', 'rewritten.js', map), load('Elsewhere', 'elsewhere.js', map), load('Stripped', 'stripped.ts', '')];
    require('v8').writeHeapSnapshot('1.heapsnapshot');`);
  execFileSync(process.execPath, ['loader.js'], { cwd });
  const { classes } = json(['summary', join(cwd, '1.heapsnapshot'), '--limit', '0']);
  const places = ['Typed', 'Rewritten', 'Elsewhere', 'Stripped'].map((name) => classes.find((row) => row.name === name).location);
  assert.deepEqual(places, ['typed.ts', 'rewritten.js', 'elsewhere.js:3', 'stripped.ts:3']);
  const drawn = run(['tree', join(cwd, '1.heapsnapshot'), 'kept', '--min-percent', '0']).stdout;
  assert.deepEqual(drawn.match(/\w+\.[jt]s[:\d]*/g).sort(), places.toSorted());
});
