// npm's `prepare` script: builds build/npm/heapflame, or says what is missing.
'use strict';
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { cpus } = require('node:os');
const { join } = require('node:path');

const root = join(__dirname, '../..');
const folder = join(root, 'build/npm');

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`heapflame cannot be built from source here.\n\n${reason.trim()}\n`);
  console.error('The package heapflame-VERSION.tgz runs on every system, and needs no compiler.');
  process.exit(1);
}

/** @param {string} program */
const isInstalled = (program) => !spawnSync(program, ['--version']).error;

// npm prepares a package from git by an `npm install` in a temporary clone. That inherits --global,
// and so installs a link to the clone, which is then deleted.
function checkGlobalInstall() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
  if (fromGit && isGlobal === 'true' && copies !== 'true')
    fail('With --global, npm would install only a link to a temporary folder. Add --install-links.');
}

function checkTools() {
  const missing = [
    !process.env.CC && !['cc', 'gcc', 'clang'].some(isInstalled) && 'a C compiler',
    !isInstalled('cmake') && 'CMake',
    !['ninja', 'make'].some(isInstalled) && 'Ninja or make',
    !isInstalled('esbuild') && 'esbuild',
  ].filter(Boolean);
  if (!missing.length) return;
  const packages = readFileSync(join(root, 'scripts/packages/build.txt'), 'utf8').match(/^[^#\s]+/gm) ?? [];
  fail(
    `Missing: ${missing.join(', ')}. On Debian or Ubuntu, this installs all that the build needs:\n` +
      `  apt-get install ${packages.join(' ')}`,
  );
}

/**
 * @param {string[]} args
 * @param {'configure' | 'build'} step
 */
function cmake(args, step) {
  const { status, stdout, stderr } = spawnSync('cmake', args, { encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) fail(step === 'build' ? stdout + stderr : stderr); // Ninja reports on stdout
}

if (process.platform === 'win32') fail('The native engine needs a POSIX system.');
checkGlobalInstall();
checkTools();
if (isInstalled('ninja')) process.env.CMAKE_GENERATOR ??= 'Ninja';
cmake(['-S', root, '-B', folder], 'configure');
cmake(['--build', folder, '--target', 'heapflame', '--parallel', String(cpus().length || 1)], 'build');
