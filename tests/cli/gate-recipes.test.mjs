// Runs the recipes in docs/ci.md, on an app and then on the same app with a leak.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { newPath, write } from '../support/gate.mjs';
import { binary, root } from '../support/heapflame.mjs';

const blocks = readFileSync(join(root, 'docs/ci.md'), 'utf8').split(/^```\w*\n/m).filter((_, i) => i % 2);
const block = (start) => blocks.find((text) => text.startsWith(start)) ?? assert.fail(`no block starts with ${start}`);

const app = (cleanUp) => `
class Session {}
const session = new Session(), cache = new Map(), recentRequests = [];
exports.handle = (request) => {
  cache.set(request.id, new Array(30).fill(session));
  recentRequests[request.id % 100] = request;
  if (${cleanUp}) cache.delete(request.id);
};`;

const project = newPath('project');
const put = (name, contents) => write(join(project, name), contents);
const read = (name) => readFileSync(join(project, name), 'utf8');
const env = {
  ...process.env,
  PATH: `${dirname(binary)}:${dirname(process.execPath)}:${process.env.PATH}`,
  GITHUB_STEP_SUMMARY: 'summary.md',
  NODE_TEST_CONTEXT: undefined,
};
const shell = (script, PATH = env.PATH) => spawnSync('bash', ['-eo', 'pipefail', '-c', script], { cwd: project, env: { ...env, PATH }, encoding: 'utf8' });

// The commands of a job. All that `npm ci` would install is heapflame, which it does not put on the PATH.
const commands = (yaml) => [...yaml.matchAll(/^ *- (?:run: )?((?!npm ci|\w+: ).*)/gm)].map((match) => match[1]).join('\n');

// Returns what the failing run printed.
function passesAndThenFails(script, PATH) {
  put('app.js', app(true));
  const good = shell(script, PATH);
  assert.equal(good.status, 0, good.stdout + good.stderr);
  put('app.js', app(false));
  const bad = shell(script, PATH);
  assert.equal(bad.status, 1, bad.stdout + bad.stderr);
  return bad.stdout + bad.stderr;
}

put('app.js', app(true));
mkdirSync(join(project, 'node_modules/.bin'), { recursive: true });
symlinkSync(binary, join(project, 'node_modules/.bin/heapflame'));
put('heap-scenario.js', block('// heap-scenario.js'));
assert.equal(shell(block('for run in')).status, 0);

test('the GitHub Actions recipe writes a job summary', () => {
  passesAndThenFails(commands(block('# .github/workflows')), process.env.PATH);
  assert.match(read('summary.md'), /^### Within the memory budget[^]*^### Over the memory budget[^]*app\.js \\> cache: Map/m);
});

test('the GitLab CI recipe writes the report that it declares', () => {
  const yaml = block('# .gitlab-ci.yml');
  passesAndThenFails(commands(yaml), process.env.PATH);
  assert.match(read(yaml.match(/junit: (.*)/)[1]), /<failure [^]*cache: Map/);
});

test('the node --test recipe shows the holder', () => {
  put('memory.test.js', block('// memory.test.js'));
  assert.match(passesAndThenFails('node --test memory.test.js', process.env.PATH), /app\.js > cache: Map/);
});

test('the example budgets apply without a warning', () => {
  put('budgets.json', block('{'));
  const check = 'heapflame check pr.heapsnapshot --baseline heap-baseline.json --budgets budgets.json';
  const output = passesAndThenFails(`node heap-scenario.js pr.heapsnapshot\n${check}`);
  assert.match(output, /The file app\.js grew by/);
  assert.doesNotMatch(output, /warning/i);
});
