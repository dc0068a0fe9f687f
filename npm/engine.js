// Chooses how heapflame runs on this machine, and runs it.
'use strict';
const { accessSync, constants } = require('node:fs');
const { join, resolve } = require('node:path');

const root = join(__dirname, '..');

/**
 * The first of these files of the package that can be used.
 * @param {string[]} paths
 * @param {number} use
 */
function find(paths, use) {
  return paths
    .map((path) => join(root, path))
    .find((path) => {
      try {
        accessSync(path, use);
        return true;
      } catch {
        return false;
      }
    });
}

/**
 * The native binary where there is one for this system, else WebAssembly. The tarball has both; an install from
 * source has what it built.
 */
function chooseEngine() {
  const wanted = process.env.HEAPFLAME_ENGINE || undefined;
  if (wanted && wanted !== 'native' && wanted !== 'wasm') throw new Error(`HEAPFLAME_ENGINE is 'native' or 'wasm', not '${wanted}'`);
  const system = `${process.platform}-${process.arch}`;
  const binary = wanted !== 'wasm' && find([`bin/${system}/heapflame`, 'build/npm/heapflame'], constants.X_OK);
  if (binary) return { isNative: true, path: binary };
  if (wanted === 'native') throw new Error(`this package has no native binary for ${system}\n  Unset HEAPFLAME_ENGINE.`);

  const module = find(['bin/heapflame.wasm', 'build/wasm/heapflame.wasm'], constants.R_OK);
  if (module) return { isNative: false, path: module };
  throw new Error(
    wanted
      ? 'an install from source has no WebAssembly engine\n  Unset HEAPFLAME_ENGINE, or install heapflame-VERSION.tgz.'
      : 'it was not built, because npm did not run its prepare script\n' +
          '  Install it again without --ignore-scripts, or install heapflame-VERSION.tgz.',
  );
}

/**
 * $HEAPFLAME names a build to use in place of the package's own.
 * @returns {string[]}
 */
function commandWords() {
  if (process.env.HEAPFLAME) return [resolve(process.env.HEAPFLAME)];
  const { isNative, path } = chooseEngine();
  return isNative ? [path] : [process.execPath, join(__dirname, 'heapflame.js')];
}

/**
 * Runs `heapflame ARGS...` in a process of its own, so that it adds nothing to the caller's heap.
 * It returns whatever the exit status is, and throws if heapflame could not start or was killed. It blocks, because
 * Node's streams need `process.nextTick`, which a test may have faked.
 * @param {string[]} args
 */
function run(args) {
  const [program, ...first] = commandWords();
  // The caller's preloads are not for us, and in Electron, process.execPath is the app.
  const env = { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' };
  const { spawnSync } = require('node:child_process');
  const { error, signal, status, stdout, stderr } = spawnSync(program, [...first, ...args], { env, encoding: 'utf8', maxBuffer: Infinity, windowsHide: true });
  if (error) throw error;
  if (status === null) throw new Error(`heapflame was ended by ${signal}\n${stderr}`);
  return { status, stdout, stderr };
}

module.exports = { chooseEngine, run };
