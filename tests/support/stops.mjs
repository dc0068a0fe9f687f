// Reads a program's heap directly at each moment when it sends itself SIGSTOP, with tests/tools/read_at_stops.c.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binary, root, scratch } from './heapflame.mjs';
import { PREDICTABLE } from './recordings.mjs';

const home = scratch();
const tool = join(dirname(binary), 'tests/read_at_stops');

// Tests share the layouts that they learn, unless they give another environment.
const sharedCache = { XDG_CACHE_HOME: join(root, 'build/cache') };

// The reads are 1.heapsnapshot and so on in `folder`. `failure` is heapflame's message, or else empty.
export function readAtStops(command, env = sharedCache, options = {}) {
  const folder = mkdtempSync(join(home, 'reads-'));
  const done = spawnSync(tool, [folder, ...command], { env: { PATH: process.env.PATH, ...env }, encoding: 'utf8', ...options });
  return { folder, failure: done.status === 0 ? '' : done.stderr || `it ended with ${done.error ?? done.status ?? done.signal}` };
}

// The same for a program of corpus/leaks, which then stops wherever it would write a snapshot.

export function readInsteadOfSnapshots(node, program, env) {
  const stops = 'import v8 from "v8"; v8.writeHeapSnapshot = () => process.kill(process.pid, "SIGSTOP");';
  return readAtStops([node, ...PREDICTABLE, '--import', `data:text/javascript,${stops}`, program, home], { ...sharedCache, ...env });
}
