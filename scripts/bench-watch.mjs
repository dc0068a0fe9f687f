// What `watch` costs a loaded HTTP server. Two equal servers get the same requests at the same time, and one is watched.
//   node scripts/bench-watch.mjs [HEAPFLAME] [SECONDS]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { Agent, createServer, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const RECORDS = 300_000;
const WARM_UP_SECONDS = 20;

/** @returns {{cpuSeconds: number, rss: number}} */
function usage() {
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, rss: process.memoryUsage.rss() };
}

function serve() {
  const orders = Array.from({ length: RECORDS }, (_, id) => ({ id, name: `order ${id}`, lines: [id, { price: id / 7 }] }));
  let next = 0;
  const server = createServer((_, response) => {
    next = (next + 50) % RECORDS;
    response.end(JSON.stringify(orders.slice(next, next + 50).map((order) => ({ ...order, label: order.name.toUpperCase() }))));
  });
  server.listen(0, '127.0.0.1', () => process.send?.(server.address() ?? {}));
  process.on('message', () => process.send?.(usage()));
}

/** @param {number[]} ports @param {number} seconds */
async function load(ports, seconds) {
  const agent = new Agent({ keepAlive: true });
  const visit = (/** @type {number} */ port) =>
    new Promise((done) => get({ host: '127.0.0.1', port, agent }, (response) => response.resume().on('end', done)));
  const end = Date.now() + seconds * 1000;
  async function client() {
    while (Date.now() < end) await Promise.all(ports.map(visit));
  }
  await Promise.all(Array.from({ length: 16 }, client));
  agent.destroy();
}

/** @param {string} heapflame @param {number} seconds */
async function compare(heapflame, seconds) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-watch-'));
  const servers = [0, 1].map(() => fork(fileURLToPath(import.meta.url), ['--serve'], { execArgv: ['--inspect-port=0'] }));
  const ports = await Promise.all(servers.map(async (server) => (await once(server, 'message'))[0].port));
  const measure = () => Promise.all(servers.map(async (server) => (server.send('usage'), (await once(server, 'message'))[0])));
  const watch = spawn(heapflame, ['watch', '--pid', String(servers[1].pid)], { cwd: folder, stdio: 'inherit' });
  await load(ports, WARM_UP_SECONDS);
  const before = await measure();
  await load(ports, seconds);
  const after = await measure();
  watch.kill('SIGINT');
  await once(watch, 'exit');
  for (const server of servers) server.kill();

  const kept = join(folder, 'heapflame-watch');
  const polls = readdirSync(kept).filter((name) => name.endsWith('.heapprofile'));
  const count = Math.max(...polls.map((name) => JSON.parse(readFileSync(join(kept, name), 'utf8')).heapflame_marks.length));
  const rows = after.map(({ cpuSeconds, rss }, i) => ({ cpuSeconds: cpuSeconds - before[i].cpuSeconds, rssMB: Math.round(rss / 1e6) }));
  console.table({ alone: rows[0], [`watched, with ${count} polls`]: rows[1] });
  rmSync(folder, { recursive: true });
}

if (process.argv[2] === '--serve') serve();
else await compare(resolve(process.argv[2] ?? 'build/release/heapflame'), Number(process.argv[3] ?? 600));
