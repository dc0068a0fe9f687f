// Installs what ./dev package wrote, and the last commit through npm, outside the checkout.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../support/heapflame.mjs';
import { assertDraws, call, dist, installTarball, newFolder, npmInstall, onEngine } from '../support/packages.mjs';

const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const withoutRoot = process.getuid() !== 0 && 'this needs root';

const demo = newFolder();
const snapshot = join(demo, 'app.heapsnapshot');
writeFileSync(
  join(demo, 'app.js'),
  `globalThis.signIn = function signIn() { return Array.from({ length: 50000 }, (_, id) => ({ id })); };
   globalThis.sessions = signIn();
   if (process.argv[2]) require('v8').writeHeapSnapshot(process.argv[2]);`,
);
call(process.execPath, ['app.js', snapshot], { cwd: demo, env: {} });

function assertDoesTheMainJob(heapflame, env) {
  const cwd = newFolder();
  assert.equal(call(heapflame, ['--version'], { env }), `heapflame ${version}\n`);
  call(heapflame, ['flame', snapshot, '-o', 'heap.svg'], { cwd, env });
  assertDraws(readFileSync(join(cwd, 'heap.svg'), 'utf8'), '.sessions: Array');
  call(heapflame, ['export', snapshot, '-o', 'heap.sqlite'], { cwd, env });
  assert.equal(call('sqlite3', ['heap.sqlite', "SELECT count(*) FROM edges WHERE name = 'sessions' AND type = 'property'"], { cwd }), '1\n');
  call(heapflame, ['record', '-o', 'run.svg', '--', process.execPath, join(demo, 'app.js')], { cwd, env });
  assertDraws(readFileSync(join(cwd, 'run.svg'), 'utf8'), 'signIn');
}

async function assertPassesThrough(heapflame, env) {
  assert.match(call(heapflame, ['flame', '-', '--format', 'folded'], { env, input: 'a;b 7\n' }), /^a;b 7$/m);
  assert.match(call(heapflame, ['absent'], { env, status: 2, stdio: ['ignore', 'ignore', 'pipe'] }), /absent/);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    const child = spawn(heapflame, ['flame', '-'], { env });
    // This is more than a pipe holds, so heapflame is reading by the time that it is written.
    await new Promise((written) => child.stdin.write('a;b 7\n'.repeat(200000), written));
    child.kill(signal);
    assert.deepEqual(await once(child, 'close'), [null, signal]);
  }
  const pipeline = `"$0" objects <(cat "$1") --limit 0 | head -c 1 >/dev/null; echo "\${PIPESTATUS[0]}"`;
  assert.equal(call('bash', ['-c', pipeline, heapflame, snapshot], { env }), '0\n');
}

test('the Debian package depends on the libraries that it links', () => {
  const depends = call('dpkg-deb', ['--field', dist(/\.deb$/), 'Depends']).replace(/ \(.*?\)|\n/g, '');
  for (const library of ['libc6', 'libjemalloc2', 'libpcre2-8-0', 'libsqlite3-0', 'libyajl2', 'libzstd1', 'zlib1g'])
    assert.ok(depends.split(', ').includes(library), `${library} is not in ${depends}`);
});

test('the Debian package installs, with its man page and completions', { skip: withoutRoot }, (t) => {
  if (existsSync('/usr/bin/heapflame')) return t.skip('it would replace the heapflame that is installed');
  t.after(() => call('dpkg', ['--purge', 'heapflame']));
  call('dpkg', ['--install', dist(/\.deb$/)]);
  assertDoesTheMainJob('/usr/bin/heapflame');
  const files = call('dpkg', ['--listfiles', 'heapflame']).split('\n');
  for (const file of [
    'man/man1/heapflame.1.gz',
    'doc/heapflame/copyright',
    'doc/heapflame/CHANGELOG.md',
    'heapflame/heapflame-viewer.html',
    'bash-completion/completions/heapflame',
    'zsh/vendor-completions/_heapflame',
    'fish/vendor_completions.d/heapflame.fish',
  ])
    assert.ok(files.includes(`/usr/share/${file}`), file);
});

test('the static binary works wherever it is copied', () => {
  const copy = join(newFolder(), 'heapflame');
  copyFileSync(dist(/-linux-/), copy);
  assertDoesTheMainJob(copy);
});

test('the static binary needs no other file, even to look up a host', { skip: withoutRoot }, () => {
  const empty = newFolder();
  copyFileSync(dist(/-linux-/), join(empty, 'heapflame'));
  assertDraws(call('chroot', [empty, '/heapflame', 'flame', '-'], { input: readFileSync(snapshot) }), '.sessions: Array');

  // A container may name a service that only its own C library can load.
  mkdirSync(join(empty, 'etc'));
  writeFileSync(join(empty, 'etc/nsswitch.conf'), 'hosts: myhostname\n');
  writeFileSync(join(empty, 'etc/hosts'), '127.0.0.1 localhost\n');
  const script = `const server = require('net').createServer((socket) => socket.resume().end('+PONG\\r\\n'));
    server.listen(0, '127.0.0.1', () => require('child_process')
      .spawn('chroot', [process.argv[1], '/heapflame', 'record', '--inspect', 'localhost:' + server.address().port], { stdio: 'inherit' })
      .on('close', () => server.close()));`;
  assert.match(call(process.execPath, ['-e', script, empty]), /not an inspector/);
});

test('the npm tarball needs no script and no network, and carries the notices', async () => {
  const { heapflame, folder } = installTarball();
  for (const engine of ['native', 'wasm']) {
    assertDoesTheMainJob(heapflame, onEngine(engine));
    await assertPassesThrough(heapflame, onEngine(engine));
  }
  assert.ok(readFileSync(join(folder, 'heapflame-viewer.html')).equals(readFileSync(dist(/viewer/))));
  assert.match(readFileSync(join(folder, 'NOTICES'), 'utf8'), /= wasi-libc \d/);
  assert.match(readFileSync(join(folder, 'CHANGELOG.md'), 'utf8'), new RegExp(`^## ${version}`, 'm'));
  assert.match(readFileSync(join(folder, 'LICENSE'), 'utf8'), /The heapflame authors/);
  assert.match(readFileSync(join(folder, 'NOTICES'), 'utf8'), /= libjemalloc-dev \d[^]*GNU LESSER GENERAL PUBLIC LICENSE/);
});

const checkout = ['--allow-git=all', `git+${pathToFileURL(root)}`];

test('npm builds the checkout from source, and fetches nothing', async () => {
  const env = { ...process.env, CMAKE_BUILD_TYPE: 'None' }; // optimizing would take most of this file's time
  const { heapflame } = npmInstall(['--offline', '--cache', newFolder(), ...checkout], { env });
  assertDoesTheMainJob(heapflame);
  await assertPassesThrough(heapflame);
  assert.match(call(heapflame, ['--version'], { env: onEngine('wasm'), status: 2 }), /from source has no WebAssembly engine/);
});

test('a global install, which npm would leave as a dead link, says what to add', () => {
  const { said } = npmInstall(['--global', '--prefix', newFolder(), ...checkout], { status: 1 });
  assert.match(said, /Add --install-links/);
});

test('without a toolchain, npm names what to install', () => {
  const PATH = newFolder();
  for (const name of ['node', 'npm', 'git', 'sh', 'sed', 'basename', 'uname'])
    symlinkSync(call('sh', ['-c', `command -v ${name}`]).trim(), join(PATH, name));
  const { said } = npmInstall(checkout, { env: { ...process.env, PATH, CC: '' }, status: 1 });
  assert.match(said, /Missing: a C compiler, CMake, Ninja or make[^]*apt-get install cmake .*libyajl-dev/);
});

test('without the libraries, npm names their packages', () => {
  const toolchain = join(newFolder(), 'bare.cmake');
  writeFileSync(toolchain, `set(CMAKE_FIND_ROOT_PATH ${newFolder()})\nset(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)\n`);
  const { said } = npmInstall(checkout, { env: { ...process.env, CMAKE_TOOLCHAIN_FILE: toolchain }, status: 1 });
  assert.match(said, /libraries are missing[^]*apt-get install libyajl-dev .*libjemalloc-dev/);
});
