// Snapshots that are slow to take, kept in build/recordings, so that a sanitizer's run of the tests reads the same ones.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { corpus, root } from './heapflame.mjs';

// With these, V8 compiles and collects at the same moments on any machine, so a program's heap is always the same.
export const PREDICTABLE = ['--predictable', '--predictable-gc-schedule'];

const home = join(root, 'build/recordings');
const harness = ['leaks/lib', 'secrets'].flatMap((folder) => readdirSync(corpus(folder)).map((name) => corpus(`${folder}/${name}`)));

// The folder into which `node PROGRAM FOLDER` wrote, with this environment. Treat it as read-only.
export function recording(program, environment = {}) {
  const inputs = createHash('sha256').update(JSON.stringify([process.version, PREDICTABLE, environment]));
  for (const path of [program, ...harness, join(root, 'scripts/packages/package-lock.json')]) inputs.update(readFileSync(path));
  const folder = join(home, `${basename(program)}-${inputs.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  mkdirSync(home, { recursive: true });
  const unfinished = mkdtempSync(`${folder}.part-`);
  try {
    const { PATH, HOME, CHROMIUM } = process.env;
    execFileSync(process.execPath, [...PREDICTABLE, program, unfinished], { env: { PATH, HOME, CHROMIUM, ...environment }, stdio: 'pipe' });
    if (!existsSync(folder)) renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}
