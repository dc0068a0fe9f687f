// Takes heapflame's options out of the environment that the program sees, and gives them to each process and worker
// that it starts. So a program that replaces NODE_OPTIONS is followed, and one that saves its environment, as pm2 does,
// saves nothing of ours.
'use strict';
const childProcess = require('node:child_process');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');
const threads = require('node:worker_threads');
const { tell } = require('./heapflame-channel.js');

const PRELOAD = join(__dirname, 'heapflame-preload.js');
const WORKER_FLAG = `--require=${PRELOAD}`;
const WORKER_OPTIONS = `--require ${JSON.stringify(PRELOAD)}`;

const isRecording = () => existsSync(join(__dirname, 'plan.json'));

/** @param {string} ours @param {string} [theirs] */
const joined = (ours, theirs = '') => (theirs.includes(ours) ? theirs : `${ours} ${theirs}`.trim());

/** @param {string} options */
function hide(options) {
  const theirs = process.env.NODE_OPTIONS?.replace(options, '').replace(WORKER_OPTIONS, '').trim();
  if (theirs) process.env.NODE_OPTIONS = theirs;
  else delete process.env.NODE_OPTIONS;
  process.execArgv = process.execArgv.filter((flag) => flag !== WORKER_FLAG);
}

/** @param {{ args?: string[], envPairs?: string[] }} start What Node has made of the arguments of `spawn`. @param {string} options */
function withOptions(start, options) {
  const isOptions = (/** @type {string} */ pair) => pair.startsWith('NODE_OPTIONS=');
  const theirs = start?.envPairs?.find(isOptions)?.slice('NODE_OPTIONS='.length);
  // Under Node 20's permission model, a program that may not read the preload fails to start.
  if (!start?.envPairs || !isRecording() || /--(experimental-)?permission\b/.test(`${start.args} ${theirs}`)) return start;
  tell({ task: 'emit', event: 'spawned' });
  return { ...start, envPairs: [...start.envPairs.filter((pair) => !isOptions(pair)), `NODE_OPTIONS=${joined(options, theirs)}`] };
}

/** Only its parent learns of which signal a process died. @this {import('node:child_process').ChildProcess} */
function reportEnd() {
  const signal = this.signalCode ? constants.signals[this.signalCode] : 0;
  if (signal) tell({ task: 'emit', event: 'childKilled', pid: this.pid, signal });
}

/** @param {string} options */
function followProcesses(options) {
  /** @type {any} */
  const { prototype } = childProcess.ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {object} */ start) {
    return spawn.call(this.once('exit', reportEnd), withOptions(start, options));
  };
  // Nothing but this binding lies under all the synchronous ways.
  const wasQuiet = Reflect.get(process, 'noDeprecation');
  Reflect.set(process, 'noDeprecation', true);
  const binding = /** @type {any} */ (process).binding('spawn_sync');
  if (!wasQuiet) Reflect.deleteProperty(process, 'noDeprecation');
  const spawnSync = binding.spawn;
  binding.spawn = (/** @type {object} */ start) => spawnSync(withOptions(start, options));
}

/** A worker inherits the preload, unless it has flags or variables of its own. @param {any} [options] */
function withPreload(options) {
  if (!isRecording()) return options;
  if (Array.isArray(options?.execArgv)) return { ...options, execArgv: [WORKER_FLAG, ...options.execArgv] };
  if (typeof options?.env !== 'object' || !options.env) return options;
  return { ...options, env: { ...options.env, NODE_OPTIONS: joined(WORKER_OPTIONS, options.env.NODE_OPTIONS) } };
}

/** @param {string} options */
function passOn(options) {
  hide(options);
  followProcesses(options);
  /** @type {ProxyHandler<typeof threads.Worker>} */
  const handler = { construct: (Worker, [file, given], target) => Reflect.construct(Worker, [file, withPreload(given)], target) };
  threads.Worker = new Proxy(threads.Worker, handler);
}

/** Tells heapflame that this process only starts others, so that it is not missed. */
const standAside = () => writeFileSync(join(__dirname, `${process.pid}.launcher`), '');

/**
 * Node ignores NODE_OPTIONS in an `--env-file` when the variable is set, as it was by heapflame. Options count only as
 * Node starts, so this process then becomes a wrapper, and does not return.
 */
function restoreDisplacedOptions() {
  if (process.env.NODE_OPTIONS || process.env.NODE_CHANNEL_FD) return;
  const files = process.execArgv.flatMap((flag, i) => {
    const match = /^--env-file(?:-if-exists)?(?:=(.*))?$/.exec(flag);
    return match ? [match[1] ?? process.execArgv[i + 1]] : [];
  });
  const variablesOf = (/** @type {string} */ file) => require('node:util').parseEnv?.(readFileSync(file, 'utf8'));
  const { NODE_OPTIONS } = Object.assign({}, ...files.filter(existsSync).map(variablesOf));
  if (!NODE_OPTIONS?.trim()) return;
  standAside();
  process.on('SIGINT', () => {}); // the terminal sends it to the new process too
  const words = [...process.execArgv, ...process.argv.slice(1)];
  const { status, signal } = childProcess.spawnSync(process.execPath, words, { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS } });
  process.removeAllListeners('SIGINT');
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

module.exports = { passOn, restoreDisplacedOptions, standAside };
