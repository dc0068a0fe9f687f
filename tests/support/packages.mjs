// Finds what ./dev package wrote, and installs it outside the checkout.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, scratch } from './heapflame.mjs';

const outside = scratch();
export const newFolder = () => mkdtempSync(join(outside, 'folder-'));
export const dist = (pattern) => join(root, 'dist', readdirSync(join(root, 'dist')).find((name) => pattern.test(name)));

// Returns both output streams, after checking the exit status.
export function call(program, args, { status = 0, ...options } = {}) {
  const done = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 30, ...options });
  assert.equal(done.status, status, `${program} ${args.join(' ')}\n${done.error ?? done.stderr}`);
  return done.stdout + done.stderr;
}

export function npmInstall(args, { cwd = newFolder(), ...options } = {}) {
  writeFileSync(join(cwd, 'package.json'), '{}');
  const said = call('npm', ['install', '--no-audit', '--no-fund', ...args], { cwd, ...options });
  return { said, project: cwd, heapflame: join(cwd, 'node_modules/.bin/heapflame'), folder: join(cwd, 'node_modules/heapflame') };
}

export const installTarball = (options) => npmInstall(['--ignore-scripts', '--offline', dist(/\.tgz$/)], options);

export const onEngine = (engine) => ({ ...process.env, HEAPFLAME: undefined, HEAPFLAME_ENGINE: engine });

export const assertDraws = (svg, frame) => assert.ok(svg.includes(`data-name="${frame}`), `there is no frame ${frame}`);

// A program that leaks at line 3 for as long as it runs.
export const LEAKING_PROGRAM = `const visitors = [];
function greet(id) {
  visitors.push({ id, seen: new Array(400).fill(id) });
}
setInterval(() => { for (let id = 0; id < 5; id++) greet(id); }, 10);
`;

// Prints what the package's assertion says of a leak at line 3.
export const FAILING_ASSERTION = `const { expectNoLeak } = require('heapflame');
const carts = new Map();
const checkOut = () => void carts.set(carts.size, new Array(500).fill(0));
expectNoLeak(checkOut).then(() => console.log('no leak'), (error) => console.log(error.message));
`;
