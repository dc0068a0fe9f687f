// Replays corpus/fuzz: the seeds, and every input that once found a fault.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, corpus } from '../support/heapflame.mjs';

const targets = readdirSync(corpus('fuzz'), { withFileTypes: true }).filter((entry) => entry.isDirectory());
for (const { name: target } of targets) {
  test(`the ${target} fuzz target survives its corpus`, () => {
    for (const name of readdirSync(corpus(`fuzz/${target}`))) {
      const replay = join(dirname(binary), `replay_${target}`);
      const done = spawnSync(replay, [corpus(`fuzz/${target}/${name}`)], { encoding: 'utf8', timeout: 60_000 });
      assert.equal(done.status, 0, `${name}: ${done.error ?? done.stderr}`);
    }
  });
}
