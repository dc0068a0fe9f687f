// Builds corpus/maps with real compilers, runs the result, and reads back what heapflame calls things.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { corpus, run, scratch } from './heapflame.mjs';

const workspace = scratch();
export const newFolder = () => mkdtempSync(join(workspace, 'build-'));

export function project() {
  const folder = newFolder();
  cpSync(corpus('maps'), join(folder, 'src'), { recursive: true });
  return folder;
}

// The banner takes the script past the 1,024 characters that a snapshot keeps of it.
export function esbuild(folder, options = {}) {
  buildSync({
    absWorkingDir: folder,
    entryPoints: ['src/main.ts'],
    outdir: 'dist',
    bundle: true,
    minify: true,
    sourcemap: true,
    charset: 'utf8',
    platform: 'node',
    logLevel: 'error',
    banner: { js: `/* ${'licence '.repeat(140)}*/` },
    ...options,
  });
  return folder;
}

// Loads dist/main.js, runs `after`, and gives the path of a snapshot.
export function snapshotOf(folder, { main = 'dist/main.js', after = 'grow(300)', flags = [] } = {}) {
  const script = `import('./${main}').then(() => { ${after}; require('v8').writeHeapSnapshot('app.heapsnapshot') })`;
  execFileSync(process.execPath, [...flags, '-e', script], { cwd: folder, env: {} });
  return join(folder, 'app.heapsnapshot');
}

// Exports a snapshot. Gives the warnings, and a function that runs a query.
export function open(snapshot, ...options) {
  const path = join(newFolder(), 'heap.sqlite');
  const { stderr } = run(['export', snapshot, '-o', path, ...options]);
  const query = (sql) => JSON.parse(execFileSync('sqlite3', ['-json', path, sql], { maxBuffer: 1 << 28 }).toString() || '[]');
  return { query, stderr };
}

// The names of the functions on each line of store.ts, and those that its comments ask for.
export function namesByLine({ query }) {
  const found = new Map();
  for (const { name, location } of query("SELECT name, location FROM objects WHERE class = 'Function' AND location LIKE '%store.ts:%'")) {
    const line = Number(location.split(':').pop());
    found.set(line, (found.get(line) ?? new Set()).add(name || '(anonymous)'));
  }
  const wanted = readFileSync(corpus('maps/store.ts'), 'utf8')
    .split('\n')
    .flatMap((text, index) => (/. \/\/ /.test(text) ? [[index + 1, text.split(' // ').pop()]] : []));
  assert.ok(wanted.length > 20);
  return { found, wanted };
}

export function assertAllNames(heap, except = []) {
  const { found, wanted } = namesByLine(heap);
  assert.equal(heap.stderr, '');
  for (const [line, name] of wanted)
    assert.equal(found.get(line)?.has(name), !except.includes(name), `line ${line}, ${name}: ${[...(found.get(line) ?? [])]}`);
  assert.equal(heap.query("SELECT * FROM objects WHERE class = 'Session' AND location LIKE '%store.ts:9'").length, 300);
}
