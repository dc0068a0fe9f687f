// Starts and stops programs for the module's thread (system/system.h).
'use strict';
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { statSync } = require('node:fs');
const { constants } = require('node:os');
const { delimiter, resolve, win32 } = require('node:path');
const { isWindows } = require('./files');

/** @type {Map<number, import('node:child_process').ChildProcess>} */
const children = new Map();

// Windows' Explorer opens the page for --open. It takes only backslashes, splits a path at a comma unless it is quoted, and
// ends with status 1 even when it works.
/** @type {Set<number>} */
const explorers = new Set();

// In the order of hf_streams.
/** @type {import('node:child_process').SpawnOptions[]} */
const STREAMS = [
  { stdio: 'inherit' },
  { stdio: [0, 2, 2] },
  { stdio: ['ignore', 2, 2], detached: !isWindows }, // on Windows, that would open a console window
  { stdio: 'ignore', detached: isWindows }, // and there, any other child ends when we do
  { stdio: 'ignore', detached: !isWindows },
];

/**
 * The script, such as npm.cmd, that Windows' shell would run for a name. Node runs only .exe files by itself.
 * @param {string} name
 */
function batchFileOf(name) {
  const folders = /[\\/]/.test(name) ? ['.'] : ['.', ...(process.env.PATH ?? '').split(delimiter)];
  const found = folders
    .flatMap((folder) => ['.exe', '.cmd', '.bat', ''].map((ending) => resolve(folder, name + ending)))
    .find((path) => /\.(exe|cmd|bat)$/i.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile());
  return found && !/\.exe$/i.test(found) ? found : undefined;
}

/**
 * Inside quotes, cmd.exe gives meaning only to `"` and `%`, and the program only to backslashes before a `"`.
 * @param {string} word
 */
const quoteForCmd = (word) => `"${word.replace(/(\\*)("|$)/g, '$1$1$2$2').replaceAll('%', '%%cd:~,%')}"`;

/**
 * Returns its process id.
 * @param {string[] | string} command words, or a line for the shell
 * @param {string | undefined} nodeOptions
 * @param {number} streams
 */
async function start(command, nodeOptions, streams) {
  const options = { ...STREAMS[streams], env: { ...process.env, NODE_OPTIONS: nodeOptions ?? process.env.NODE_OPTIONS } };
  const isExplorer = isWindows && command[0] === 'explorer' && command.length === 2;
  if (isExplorer) command = [command[0], win32.normalize(command[1])];
  const batchFile = isWindows && Array.isArray(command) && batchFileOf(command[0]);
  if (batchFile) command = [batchFile, ...command.slice(1)].map(quoteForCmd).join(' ');
  else if (isExplorer) {
    command = [command[0], `"${command[1]}"`];
    options.windowsVerbatimArguments = true;
  }
  const child =
    typeof command === 'string' ? spawn(command, { ...options, shell: true }) : spawn(command[0], command.slice(1), options);
  await once(child, 'spawn');
  children.set(Number(child.pid), child);
  if (isExplorer) explorers.add(Number(child.pid));
  return child.pid;
}

/**
 * Its exit status and signal, or undefined while it runs.
 * @param {number} id
 */
function endingOf(id) {
  const { exitCode = null, signalCode = null } = children.get(id) ?? {};
  if (signalCode) return [128 + constants.signals[signalCode], constants.signals[signalCode]];
  if (exitCode === 1 && explorers.has(id)) return [0, 0];
  return exitCode === null ? undefined : [exitCode, 0];
}

/**
 * @param {number} id
 * @param {number} number
 * @param {boolean} isApart
 */
function signal(id, number, isApart) {
  if (!isWindows) return void process.kill(isApart ? -id : id, number);
  // Windows has no signals, and a shell's children would outlive it.
  if (spawnSync('taskkill', ['/pid', String(id), '/t', '/f'], { stdio: 'ignore' }).status !== 0) children.get(id)?.kill();
}

module.exports = { start, endingOf, signal };
