// Small programs and profiles for the tests of `baseline` and `check`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json, run, scratch } from './heapflame.mjs';

const folder = scratch();
let made = 0;

export const newPath = (name) => join(folder, `${++made}`, name);

// Writes text, bytes or JSON to a path, and returns the path.
export function write(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof contents === 'string' || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents));
  return path;
}

export const file = (contents, name = 'file.json') => write(newPath(name), contents);

// What the programs share. Each session holds a string of 1 kB.
export const prelude = `
class Session { constructor(id) { this.id = id; this.token = Buffer.alloc(1000, 'hunter2-' + id).toString('latin1'); } }
const sessions = (count) => Array.from({ length: count }, (_, id) => new Session(id));
`;

// Runs the first of the files in a checkout of its own, from outside it, and returns the path of its snapshot.
export function snapshot(files) {
  const out = newPath('run.heapsnapshot');
  const paths = Object.entries(files).map(([name, source]) => write(join(dirname(out), name), source));
  const take = `require(${JSON.stringify(paths[0])}); require('v8').writeHeapSnapshot(${JSON.stringify(out)}); process.exit()`;
  execFileSync(process.execPath, ['-e', take], { env: {}, cwd: folder });
  return out;
}

// A .heapprofile with these bytes by "file function", and one site of a single sample.
export function profile(sites, { sampleBytes = 32768, root = '/srv/app', line = 1 } = {}) {
  let id = 0;
  const node = (functionName, url, selfSize, children = []) => ({
    callFrame: { functionName, url, scriptId: '1', lineNumber: line, columnNumber: 0 },
    selfSize,
    id: ++id,
    children,
  });
  const children = Object.entries({ ...sites, 'main.js start': sampleBytes }).map(([site, bytes]) =>
    node(site.slice(site.indexOf(' ') + 1), `file://${root}/${site.split(' ')[0]}`, bytes),
  );
  return file({ head: node('(root)', '', 0, children), samples: [] }, 'run.heapprofile');
}

export const baselineOf = (...runs) => file(run(['baseline', ...runs]).stdout, 'heap-baseline.json');

// The JSON answer of `check`, whose exit status must agree with it.
export const passes = (...args) => json(['check', ...args]);
export const fails = (...args) => json(['check', ...args], { status: 1 });
export const refusal = (...args) => run(['check', ...args], { status: 2 }).stderr;

export const limits = (...rules) => ['--budgets', file({ limits: rules })];
export const blamed = (result) => result.holders.map((holder) => holder.path);
