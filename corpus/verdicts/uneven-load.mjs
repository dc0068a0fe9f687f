// Records healthy-server.js under a load that jumps about, and counts the false alarms.
// usage: node uneven-load.mjs HEAPFLAME FOLDER [RECORDINGS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const [heapflame, folder, recordings = 20] = process.argv.slice(2);
const server = fileURLToPath(new URL('healthy-server.js', import.meta.url));
const below = (most) => Math.floor(Math.random() * most);

async function load(port, isOver) {
  const agent = new Agent({ keepAlive: true });
  while (!isOver()) {
    const perTick = [0, 1, 2, 5, 15, 30][below(6)];
    for (let tick = 5 + below(20); tick > 0 && !isOver(); tick--) {
      for (let i = 0; i < perTick; i++) {
        const path = `/?page=${below(1000)}&wait=${below(400)}${below(5) ? '' : '&gzip'}`;
        get({ host: '127.0.0.1', port, path, agent }, (response) => response.resume()).on('error', () => {});
      }
      await sleep(100);
    }
  }
  agent.destroy();
}

async function record(cwd) {
  mkdirSync(cwd, { recursive: true });
  const command = ['record', '--snapshots', '3', '--every', '3s', '--', process.execPath, server, 'port'];
  const child = spawn(resolve(heapflame), command, { cwd, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const isOver = () => child.exitCode !== null || child.signalCode !== null;
  while (!existsSync(join(cwd, 'port')) && !isOver()) await sleep(50);
  await sleep(50);
  await load(Number(readFileSync(join(cwd, 'port'), 'utf8')), isOver);
  return (await exited)[0];
}

const statuses = [];
for (let i = 1; i <= recordings; i++) statuses.push(await record(join(folder, String(i))));
console.log(`false alarms: ${statuses.filter((status) => status === 1).length} of ${recordings}; exit statuses: ${statuses.join(' ')}`);
