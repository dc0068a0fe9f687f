// A project with the npm package installed, and the test runners that its users have.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { launchOptions } from './browser.mjs';
import { binary, root, scratch } from './heapflame.mjs';

const tool = (path) => join(root, 'node_modules', path);

// Node's arguments that run a test file.
export const runners = {
  'node:test': ['--test', '--test-reporter=spec'],
  Jest: [tool('jest/bin/jest.js'), '--config={"cacheDirectory":"<rootDir>/../cache"}'],
  'Vitest threads': [tool('vitest/vitest.mjs'), 'run', '--pool=threads'],
  'Vitest forks': [tool('vitest/vitest.mjs'), 'run', '--pool=forks'],
  'Playwright Test': [tool('@playwright/test/cli.js'), 'test', '--reporter=list', '--workers=1'],
  tsx: ['--import=tsx'],
  tsc: [tool('typescript/bin/tsc'), '--noEmit', '--strict', '--skipLibCheck', '--module', 'node16', '--lib', 'es2022,dom', '--types', 'node'],
  node: [],
};

// `leftovers` lists what heapflame has left in the project's $TMPDIR.
export function project() {
  const parent = scratch();
  const [folder, temporary] = [join(parent, 'shop'), join(parent, 'tmp')];
  mkdirSync(temporary);
  symlinkSync(join(root, 'node_modules'), join(parent, 'node_modules'));
  execFileSync(process.execPath, [join(root, 'packaging/npm/assemble.js'), join(folder, 'node_modules/heapflame'), binary]);

  function write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  }

  function run(runner, files, env = {}) {
    const inherited = { ...process.env, NODE_TEST_CONTEXT: undefined, FORCE_COLOR: undefined };
    const { status, stdout, stderr } = spawnSync(process.execPath, runners[runner].concat(files), {
      cwd: folder,
      env: { ...inherited, NO_COLOR: '1', TMPDIR: temporary, CHROMIUM: launchOptions.executablePath, ...env },
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    });
    return { status, stdout, output: stdout + stderr };
  }

  write({
    'package.json': '{ "name": "shop" }',
    'playwright.config.js': `module.exports = ${JSON.stringify({ timeout: 0, use: { launchOptions } })};`,
  });
  const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith('heapflame'));
  return { folder, leftovers, write, run };
}
