// Sockets by number, for the module's thread to poll (system/system.h).
'use strict';
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const net = require('node:net');
const { systemError } = require('./runtime');

const WAIT_MILLISECONDS = 20;

/** @type {Map<number, net.Socket>} */
const sockets = new Map();
/** @type {Map<number, { server: net.Server, waiting: number[] }>} */
const listeners = new Map();
let lastNumber = 0;
let wake = () => {};

/** @param {net.Socket} socket */
function adopt(socket) {
  for (const event of ['connect', 'readable', 'error', 'close']) socket.on(event, () => wake());
  sockets.set(++lastNumber, socket);
  return lastNumber;
}

/** @param {number} number */
function socketOf(number) {
  const socket = sockets.get(number);
  if (!socket) throw systemError('EBADF');
  return socket;
}

/** @param {string} folder */
async function listen(folder) {
  const address = process.platform === 'win32' ? `\\\\.\\pipe\\heapflame-${randomUUID()}` : `${folder}/control`;
  if (Buffer.byteLength(address) > 103) throw systemError('ENAMETOOLONG'); // macOS's limit; Node would cut it short
  /** @type {number[]} */
  const waiting = [];
  const server = net.createServer((socket) => {
    waiting.push(adopt(socket));
    wake();
  });
  await once(server.listen(address), 'listening');
  listeners.set(++lastNumber, { server, waiting });
  return { number: lastNumber, address };
}

/** @param {number} listener */
const accept = (listener) => listeners.get(listener)?.waiting.shift() ?? -1;

/**
 * @param {string} host
 * @param {number} port
 */
const connect = (host, port) => adopt(net.connect({ host, port, autoSelectFamily: true, noDelay: true }));

/**
 * The address that answered, or undefined if none has after a short wait.
 * @param {number} number
 */
async function peerOf(number) {
  const socket = socketOf(number);
  if (socket.connecting) await nextEvent();
  const { code } = /** @type {NodeJS.ErrnoException | null} */ (socket.errored) ?? {};
  if (code) throw systemError(code === 'ENOTFOUND' || code.startsWith('EAI_') ? 'ENOENT' : code);
  return socket.connecting ? undefined : socket.remoteAddress;
}

/**
 * @param {number} number
 * @param {number} capacity
 */
function read(number, capacity) {
  const socket = socketOf(number);
  // Reading with nothing there is what lets a stream notice its end.
  const bytes = socket.read(Math.min(capacity, socket.readableLength));
  if (!bytes && socket.destroyed) throw systemError('ECONNRESET');
  return new Uint8Array(bytes ?? 0);
}

/**
 * @param {number} number
 * @param {Uint8Array} bytes
 */
function write(number, bytes) {
  if (!socketOf(number).writable) throw systemError('EPIPE');
  socketOf(number).write(bytes);
}

/** @param {number} number */
function close(number) {
  const socket = sockets.get(number);
  socket?.end(() => socket.destroy());
  listeners.get(number)?.server.close();
  sockets.delete(number);
  listeners.delete(number);
}

function nextEvent() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, WAIT_MILLISECONDS);
    wake = () => resolve(clearTimeout(timer));
  });
}

/** @param {number} number */
const hasNews = (number) =>
  listeners.get(number)?.waiting.length || sockets.get(number)?.readableLength || sockets.get(number)?.destroyed;

/** @param {number[]} numbers */
async function wait(numbers) {
  if (!numbers.some(hasNews)) await nextEvent();
}

module.exports = { listen, accept, connect, peerOf, read, write, close, wait };
