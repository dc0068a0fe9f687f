// What `watch` costs a loaded HTTP server, from the moment that it attaches. Two equal servers get the same requests at the
// same time, so that a busy machine slows both alike, and one of them is watched. How much memory a server has after its
// start is a matter of chance, so compare each one's RSS with its own first.
//   node scripts/bench-watch.mjs [HEAPFLAME] [SECONDS] [REQUESTS_A_SECOND]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { PerformanceObserver } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const RECORDS = 300_000;
const WARM_UP_SECONDS = 30;
const BURST_MS = 10;

/** @typedef {{ requests: number, cpuMs: number, collectingMs: number, rss: number }} Usage */

function serve() {
  const orders = Array.from({ length: RECORDS }, (_, id) => ({ id, name: `order ${id}`, lines: [id, { price: id / 7 }] }));
  let requests = 0;
  let collectingMs = 0;
  const server = createServer((request, response) => {
    if (request.url === '/last') return void response.end('\0');
    const first = (requests++ * 50) % RECORDS;
    response.end(JSON.stringify(orders.slice(first, first + 50).map((order) => ({ ...order, label: order.name.toUpperCase() }))));
  });
  server.listen(0, '127.0.0.1', () => process.send?.(server.address() ?? {}));
  new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (collectingMs += duration))).observe({ type: 'gc' });
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send?.({ requests, cpuMs: (user + system) / 1000, collectingMs, rss: process.memoryUsage.rss() });
  });
}

/**
 * Sends bursts of pipelined requests, which costs the client next to nothing. A burst is left out while a server is behind.
 * @param {number[]} ports @param {number} rate
 */
function startLoad(ports, rate) {
  let busyCount = 0;
  const sockets = ports.map((port) => connect(port, '127.0.0.1').on('data', (data) => (busyCount -= Number(data.at(-1) === 0))));
  const get = (/** @type {string} */ path) => `GET ${path} HTTP/1.1\r\nHost: bench\r\n\r\n`;
  const burst = get('/').repeat((rate * BURST_MS) / 1000) + get('/last');
  const timer = setInterval(() => {
    if (busyCount) return;
    busyCount = sockets.length;
    for (const socket of sockets.reverse()) socket.write(burst);
  }, BURST_MS);
  return () => (clearInterval(timer), sockets.forEach((socket) => socket.destroy()));
}

/** @param {Usage[]} usages One for each second. */
function summarize(usages) {
  const [first, last] = [usages[0], usages[usages.length - 1]];
  const megabytes = usages.map(({ rss }) => rss / 1e6);
  return {
    'CPU, s': Math.round(last.cpuMs - first.cpuMs) / 1000,
    'CPU a request, µs': Math.round((1e4 * (last.cpuMs - first.cpuMs)) / (last.requests - first.requests)) / 10,
    'paused by GC, ms': Math.round(last.collectingMs - first.collectingMs),
    'first RSS, MB': Math.round(megabytes[0]),
    'mean RSS, MB': Math.round(megabytes.reduce((sum, size) => sum + size) / megabytes.length),
    'highest RSS, MB': Math.round(Math.max(...megabytes)),
  };
}

/** @param {string} heapflame @param {number} seconds @param {number} rate */
async function compare(heapflame, seconds, rate) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-watch-'));
  // By chance, V8 may decide to put one server's garbage straight into the old generation, which costs it a fifth more CPU.
  const execArgv = ['--inspect-port=0', '--no-allocation-site-pretenuring'];
  const servers = [0, 1].map(() => fork(fileURLToPath(import.meta.url), ['--serve'], { execArgv }));
  const ports = await Promise.all(servers.map(async (server) => (await once(server, 'message'))[0].port));
  const measure = () => Promise.all(servers.map(async (server) => (server.send('usage'), (await once(server, 'message'))[0])));
  const stopLoad = startLoad(ports, rate);
  await sleep(WARM_UP_SECONDS * 1000);

  const usages = [await measure()];
  const watch = spawn(heapflame, ['watch', '--pid', String(servers[1].pid)], { cwd: folder, stdio: 'inherit' });
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(1000)) usages.push(await measure());
  watch.kill('SIGINT');
  await once(watch, 'exit');
  stopLoad();
  for (const server of servers) server.kill();

  const kept = join(folder, 'heapflame-watch');
  const polls = readdirSync(kept).filter((name) => name.endsWith('.heapprofile'));
  const count = Math.max(...polls.map((name) => JSON.parse(readFileSync(join(kept, name), 'utf8')).heapflame_marks.length));
  const [alone, watched] = servers.map((_, i) => summarize(usages.map((pair) => pair[i])));
  console.table({ alone, [`watched, with ${count} polls`]: watched });
  rmSync(folder, { recursive: true });
}

const [heapflame = 'build/release/heapflame', seconds = 240, rate = 8000] = process.argv.slice(2);
if (heapflame === '--serve') serve();
else await compare(resolve(heapflame), Number(seconds), Number(rate));
