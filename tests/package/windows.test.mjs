// The npm package on Windows' own Node, under Wine. ./dev package test names that Node in WINDOWS_NODE.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, cpSync, mkdirSync, openSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { corpus } from '../support/heapflame.mjs';
import { FAILING_ASSERTION, LEAKING_PROGRAM, assertDraws, call, installTarball, newFolder } from '../support/packages.mjs';

const prefix = newFolder();
const env = {
  PATH: process.env.PATH,
  HOME: prefix,
  LANG: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEPATH: `Z:${process.env.WINDOWS_NODE}`,
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree,mshtml=', // or Wine offers to download them
};
call('wineserver', ['--persistent=60'], { env, stdio: 'ignore' });
after(() => call('wineserver', ['--kill'], { env }));
call('wine', ['winecfg', '-v', 'win10'], { env, stdio: 'ignore' });

const cwd = join(prefix, 'drive_c/Zoë and me/shop');
mkdirSync(cwd, { recursive: true });
const { heapflame: native } = installTarball({ cwd });
cpSync(corpus('demo'), join(cwd, 'my heaps'), { recursive: true });
const read = (name) => readFileSync(join(cwd, name), 'utf8');

// Under Wine, Node cannot write to a pipe of Linux's, so its streams are files.
function windows(words, status = 0) {
  const log = join(prefix, 'said.txt');
  const file = openSync(log, 'w+');
  const done = spawnSync('wine', words, { cwd, env, stdio: [file, file, file], timeout: 240_000 });
  closeSync(file);
  const said = readFileSync(log, 'utf8');
  assert.equal(done.status, status, `${words.join(' ')}\n${said}`);
  return said;
}

const COMMAND = 'node_modules\\heapflame\\npm\\heapflame.js';
const heapflame = (args, status) => windows(['node', COMMAND, ...args], status);

test('it is Windows', () => assert.equal(windows(['node', '-p', 'process.platform']), 'win32\n'));

test('a flamegraph is the one that Linux draws', () => {
  heapflame(['flame', 'C:\\Zoë and me\\shop\\my heaps\\3.heapsnapshot.gz', '-o', '.\\heap.svg']);
  assertDraws(read('heap.svg'), 'inflight');
  call(native, ['flame', 'my heaps/3.heapsnapshot.gz', '-o', 'linux.svg'], { cwd });
  assert.ok(read('heap.svg') === read('linux.svg'));
});

test('leaks takes a wildcard, and suggests a command that cmd.exe can run', () => {
  writeFileSync(join(cwd, 'heapflame.cmd'), `@node ${COMMAND} %*\r\n`);
  const said = windows(['cmd', '/c', 'heapflame', 'leaks', 'my heaps\\*.heapsnapshot.gz'], 1);
  assert.match(said, /1\. inflight \(Map\)/);
  writeFileSync(join(cwd, 'next.cmd'), `@${/next: (heapflame .*)/.exec(said)[1]}\r\n`);
  assert.match(windows(['cmd', '/c', 'next.cmd']), /inflight/);
});

test('export writes a database', () => {
  heapflame(['export', 'my heaps\\1.heapsnapshot.gz', '-o', 'C:\\Zoë and me\\shop\\heap.db']);
  assert.equal(call('sqlite3', ['heap.db', 'PRAGMA quick_check'], { cwd }), 'ok\n');
});

test("record draws a program that a batch file starts, and ends with the program's status", () => {
  writeFileSync(join(cwd, 'app.js'), `globalThis.kept = (function signIn() { return Array.from({ length: 50000 }, (_, id) => ({ id })); })();
    console.log(process.argv.slice(2).join('|')); process.exitCode = 3;`);
  writeFileSync(join(cwd, 'start-app.cmd'), '@node app.js %*\r\n');
  assert.match(heapflame(['record', '-o', 'run.svg', '--', 'start-app', 'a b', 'c&d'], 3), /^a b\|c&d$/m);
  assertDraws(read('run.svg'), 'signIn');
  assert.deepEqual(readdirSync(cwd).filter((name) => name.startsWith('.heapflame')), []);
});

test('--open gives Explorer a path with backslashes, and takes its status 1 for success', () => {
  writeFileSync(join(cwd, 'explorer.cmd'), '@echo %1> opened.txt\r\n@exit /b 1\r\n');
  const said = heapflame(['record', '--open', '-o', 'a,b.html', '--', 'node', '-e', 'globalThis.kept = Array(1e5).fill(0)']);
  assert.doesNotMatch(said, /could not open/);
  assert.match(read('opened.txt'), /^"C:\\[^/]+\\shop\\a,b\.html"/);
});

test('diagnose finds the line that leaks', () => {
  writeFileSync(join(cwd, 'server.js'), LEAKING_PROGRAM);
  assert.match(heapflame(['diagnose', '--', 'node', 'server.js'], 1), /visitors \(Array\)[^]*server\.js:3/);
});

test('an assertion names the holder and the line', () => {
  writeFileSync(join(cwd, 'check.js'), FAILING_ASSERTION);
  assert.match(windows(['node', 'check.js']), /carts \(Map\)[^]*check\.js:3/);
});

test('--pid says what to do instead', () => {
  assert.match(heapflame(['record', '--pid', '4'], 2), /needs Linux[^]*_debugProcess\(4\)/);
});
