// What the tests of `record` and `diagnose` share: programs to record, and processes to steer.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { binary, scratch, weigh } from './heapflame.mjs';

// HEAPFLAME_TEST_NODES lists more Node executables, as PATH lists folders.
export const nodes = [process.execPath, ...(process.env.HEAPFLAME_TEST_NODES ?? '').split(delimiter).filter(Boolean)];
export const knows = (node, flag) => execFileSync(node, ['--help'], { encoding: 'utf8' }).includes(flag);

// Source that holds about 8 MB for each 100,000 items, allocated by a function of this name.
export const holding = (name, items = 1e5) => `
  function ${name}() { const all = []; for (let i = 0; i < ${items}; i++) all.push({ i, s: 'k' + i }); return all; }
  globalThis.${name}Result = ${name}();`;

export const IDLE = 'setInterval(() => {}, 1000);';
export const READY = 'require("node:fs").writeSync(1, `ready ${process.pid}\\n`);';
export const LEAK = `
  globalThis.sessions = new Map();
  function remember() { for (let i = 0; i < 200; i++) sessions.set(sessions.size, { list: new Array(40).fill(i) }); }
  setInterval(remember, 10);`;

const PATIENCE_MS = 300_000;
const parent = scratch();
let folderCount = 0;

// A new folder that holds these files.
export function project(files = {}) {
  const folder = join(parent, String(++folderCount));
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

// Starts a process in a group of its own, which is killed when the test ends or takes too long.
export function start(t, command, args, options = {}) {
  const child = spawn(command, args.map(String), { detached: true, ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].on('data', (text) => (output[name] += text));
  const closed = once(child, 'close');
  const deadline = setTimeout(signalGroup, PATIENCE_MS, 'SIGKILL');
  t.after(async () => {
    clearTimeout(deadline);
    if (child.stdout.readable || child.stderr.readable) signalGroup('SIGKILL');
    await closed;
  });
  function signalGroup(signal) {
    try {
      process.kill(-child.pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
  const ended = closed.then(([status, signal]) => ({ status, signal, ...output }));
  async function prints(pattern) {
    const match = () => pattern.exec(output.stdout + output.stderr);
    await until(() => match() || !child.stderr.readable);
    if (!match()) {
      const { status, signal } = await ended;
      throw new Error(`${command} ended (${signal ?? status}) without printing ${pattern}\n${output.stderr}`);
    }
    return match();
  }
  return { child, output, ended, prints, signalGroup };
}

export async function until(condition) {
  for (const end = Date.now() + PATIENCE_MS; !(await condition()); await new Promise((next) => setTimeout(next, 10)))
    if (Date.now() > end) throw new Error(`gave up waiting for ${condition}`);
}

const running = (command) => (t, cwd, args, env) => start(t, binary, [command, ...args], { cwd, env: { ...process.env, ...env } });
export const record = running('record');
export const diagnose = running('diagnose');

// Records a new project to the end, and checks the exit status.
export async function recorded(t, files, args, { status = 0, env } = {}) {
  const folder = project(files);
  const done = await record(t, folder, args, env).ended;
  assert.ok([status].flat().includes(done.status), `status ${done.status}\n${done.stderr}`);
  return { folder, ...done };
}

// The weight of the stacks with every part, in a folded file.
export function weightIn(folder, name, ...parts) {
  const lines = readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean);
  return weigh(lines.map((line) => [line, Number(line.slice(line.lastIndexOf(' ')))]), ...parts);
}

export const filesIn = (folder, pattern = /./) => readdirSync(folder).filter((name) => pattern.test(name)).sort();
