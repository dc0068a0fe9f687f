// The official builds of the Node versions that heapflame supports. Loading this module installs any that are missing,
// into a cache that all checkouts share. They stay out of node_modules, where their `node` would hide the one on PATH.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const VERSIONS = ['20.20.2', '22.24.0', '24.24.0', '26.15.1'];
const PACKAGE = `node-linux-${process.arch}`;
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'heapflame');

function install(version) {
  const folder = join(cache, `${PACKAGE}-${version}`);
  // npm writes this file last. The lock is for test files that run side by side.
  if (!existsSync(join(folder, 'package-lock.json'))) {
    mkdirSync(folder, { recursive: true });
    const options = ['--prefix', folder, '--ignore-scripts', '--no-bin-links', '--no-audit', '--no-fund', '--loglevel=error'];
    execFileSync('flock', [folder, 'npm', 'install', ...options, `${PACKAGE}@${version}`], { stdio: ['ignore', 2, 2] });
  }
  return join(folder, 'node_modules', PACKAGE, 'bin/node');
}

// The path of each `node`, by its major version: nodes[22].
export const nodes = Object.fromEntries(VERSIONS.map((version) => [parseInt(version), install(version)]));

// An environment in which the command `node` is this one.
export const withNode = (node, env = process.env) => ({ ...env, PATH: dirname(node) + delimiter + env.PATH });
