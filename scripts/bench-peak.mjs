// What `peak` costs a job, and how near its figure is to the true peak. The jobs run on the Node that runs this.
//   node scripts/bench-peak.mjs [HEAPFLAME] [ROUNDS] [JOB...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const [binary = join(root, 'build/release/heapflame'), rounds = '5', ...chosen] = process.argv.slice(2);

const JOBS = {
  import: [join(root, 'tests/bench/import.js')],
  tsc: ['node_modules/typescript/bin/tsc', '--noEmit', '--types', 'node', '--lib', 'es2023,dom', 'main.ts'],
  vite: ['node_modules/vite/bin/vite.js', 'build'],
};

const FILES = {
  'main.ts': 'import ts = require("typescript");\nconsole.log(ts.version);\n',
  'index.html': '<script type="module">import ts from "typescript"; console.log(ts);</script>\n',

  // The main thread is stalled when it neither runs nor waits for a processor.
  'timing.cjs': `if (require('node:worker_threads').isMainThread) process.on('exit', () => {
    const fs = require('node:fs');
    const [running, queued] = fs.readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ').map((ns) => ns / 1e9);
    const { user, system } = process.cpuUsage();
    fs.writeFileSync('timing.json', JSON.stringify({ cpu: (user + system) / 1e6, stall: process.uptime() - running - queued }));
  });`,

  // heapflame may still hold a job after its last handler has run, so a shell takes the time.
  'timed.sh': 'TIMEFORMAT=%R; { time "$@" 2>/dev/null; } 2>wall.json\n',

  // A worker interrupts the job for a full collection after each 30 ms of its running, or each 1 ms under 60 MB.
  'truth.cjs': `const { Worker, isMainThread } = require('node:worker_threads');
  if (isMainThread) new Worker(__filename, { execArgv: [] }).unref();
  else if (require.main === module) {
    const session = new (require('node:inspector/promises').Session)();
    session.connectToMainThread();
    const expression = 'gc(), JSON.stringify(process.memoryUsage())';
    setInterval(() => {}, 1000);
    (async () => {
      for (let most = 0; ; await require('node:timers/promises').setTimeout(most < 60e6 ? 1 : 30)) {
        const { heapUsed, external } = JSON.parse((await session.post('Runtime.evaluate', { expression })).result.value);
        if (heapUsed + external > most) require('node:fs').writeFileSync('truth.json', String((most = heapUsed + external)));
      }
    })();
  }`,
};

const folder = mkdtempSync(join(tmpdir(), 'bench-peak-'));
const read = (/** @type {string} */ name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const median = (/** @type {number[]} */ values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {string} program @param {string[]} args @returns {{wall: number, cpu: number, stall: number, answer: number}} */
function time(program, args) {
  // In a virtual machine, memory that the run before has just freed is much cheaper than other memory.
  execFileSync('sleep', ['4']);
  const start = performance.now();
  execFileSync(program, args, { cwd: folder, stdio: 'ignore' });
  return { ...read('timing.json'), wall: read('wall.json'), answer: (performance.now() - start) / 1000 };
}

/** @param {string} name @param {string[]} job */
function measure(name, job) {
  const args = ['timed.sh', process.execPath, '-r', './timing.cjs', ...job];
  const runs = Array.from({ length: Number(rounds) }, () => {
    const alone = time('bash', args);
    const watched = time(resolve(binary), ['peak', '-o', 'peak.json', '--', 'bash', ...args]);
    rmSync(join(folder, 'heapflame-peak'), { recursive: true });
    return { alone, watched, bytes: read('peak.json').peak_bytes };
  });
  console.log(name);
  for (const key of /** @type {const} */ (['wall', 'cpu', 'stall', 'answer'])) {
    const [alone, watched] = [median(runs.map((run) => run.alone[key])), median(runs.map((run) => run.watched[key]))];
    console.log(`  ${key}: ${alone.toFixed(2)} s alone, ${watched.toFixed(2)} s with peak${key === 'stall' ? '' : `, ${(watched / alone).toFixed(2)} times`}`);
  }
  console.log(`  peak: ${runs.map((run) => (run.bytes / 1e6).toFixed(1)).join(', ')} MB`);
  execFileSync(process.execPath, ['--expose-gc', '-r', './truth.cjs', ...job], { cwd: folder, stdio: 'ignore' });
  console.log(`  true peak: ${(read('truth.json') / 1e6).toFixed(1)} MB`);
}

try {
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  for (const [name, job] of Object.entries(JOBS)) if (!chosen.length || chosen.includes(name)) measure(name, job);
} finally {
  rmSync(folder, { recursive: true });
}
