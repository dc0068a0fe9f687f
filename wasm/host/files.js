// The module's files and terminal, over Node's blocking calls.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const { basename, dirname, join } = require('node:path');
const { systemError } = require('./runtime');

const isWindows = process.platform === 'win32';

/** @param {string} path */
const ownPath = (path) => (path === '/dev/null' ? os.devNull : path);

/** @param {import('./runtime').OpenFlags} flags */
function openBits({ read, write, create, exclusive, truncate, append }) {
  const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = fs.constants;
  const access = write ? (read ? O_RDWR : O_WRONLY) : O_RDONLY;
  return access | (create ? O_CREAT : 0) | (exclusive ? O_EXCL : 0) | (truncate ? O_TRUNC : 0) | (append ? O_APPEND : 0);
}

/** @param {unknown} error */
const isEndOfPipe = (error) => /** @type {NodeJS.ErrnoException} */ (error).code === 'EOF'; // as Windows says it

/** @type {import('./runtime').System['read']} */
function read(descriptor, bytes, position) {
  try {
    return fs.readSync(descriptor, bytes, 0, bytes.length, position);
  } catch (error) {
    if (isEndOfPipe(error)) return 0;
    throw error;
  }
}

/** @type {import('./runtime').System['write']} */
function write(descriptor, bytes, position) {
  try {
    return fs.writeSync(descriptor, bytes, 0, bytes.length, position);
  } catch (error) {
    throw isEndOfPipe(error) ? systemError('EPIPE') : error;
  }
}

/**
 * The C code builds paths with `/`, which Windows takes too.
 * @param {string} path
 */
const withSlashes = (path) => (isWindows ? path.replaceAll('\\', '/') : path);

/** @param {string} path */
function realpath(path) {
  // The system's own call fails on some of Windows' drives, and Node's takes `link/..` for `.`.
  return withSlashes(isWindows ? fs.realpathSync(path) : fs.realpathSync.native(path));
}

/**
 * Windows' shells leave `run-*.heapsnapshot` to the program. Only a word that ends like one of our inputs is taken for such
 * a pattern, and a command after `--` is left as it is.
 * @param {string[]} args
 */
function expandWildcards(args) {
  return args.flatMap((word, i) => {
    const name = basename(word);
    if (!/[*?].*\.(heap\w+|cpuprofile|folded|json|txt|gz|zst)$/i.test(name) || args.slice(0, i).includes('--')) return word;
    const pattern = new RegExp(`^${name.replace(/[^\w*?]/g, '\\$&').replaceAll('?', '.').replaceAll('*', '.*')}$`, 'i');
    const found = fs.existsSync(dirname(word)) ? fs.readdirSync(dirname(word)).filter((other) => pattern.test(other)) : [];
    return found.length ? found.sort().map((other) => word.slice(0, -name.length) + other) : word;
  });
}

const randomBytes = (/** @type {number} */ count) => require('node:crypto').randomBytes(count);

function openScratch() {
  const path = join(os.tmpdir(), `.heapflame-${randomBytes(8).toString('hex')}`);
  const descriptor = fs.openSync(path, 'wx+', 0o600);
  fs.unlinkSync(path);
  return descriptor;
}

/** @type {import('./runtime').System['run']} */
function run([program, ...args], stdio) {
  const { error, status } = require('node:child_process').spawnSync(program, args, { stdio });
  if (error) throw error;
  return status ?? 1;
}

/** @satisfies {Partial<import('./runtime').System>} */
const files = {
  open: (path, flags, mode) => fs.openSync(ownPath(path), openBits(flags), mode),
  close: fs.closeSync,
  read,
  write,
  stat: (path, followsLink) => (followsLink ? fs.statSync : fs.lstatSync)(ownPath(path), { bigint: true }),
  fstat: (descriptor) => fs.fstatSync(descriptor, { bigint: true }),
  list: (path) => fs.readdirSync(path),
  realpath,
  readlink: (path) => fs.readlinkSync(path),
  randomize: (bytes) => bytes.set(randomBytes(bytes.length)),
  chmod: fs.chmodSync,
  fchmod: fs.fchmodSync,
  rename: fs.renameSync,
  unlink: fs.unlinkSync,
  mkdir: (path, mode) => void fs.mkdirSync(path, mode),
  rmdir: (path) => fs.rmdirSync(path),
  openScratch,
  run,
};

module.exports = { expandWildcards, files, isWindows, withSlashes };
