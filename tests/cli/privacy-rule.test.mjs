// Measures the rule for names that are data, in both directions. docs/privacy.md has the figures.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { folded, root } from '../support/heapflame.mjs';
import { runProgram } from '../support/snapshots.mjs';

// None of these packages went into the rule's table of letters.
function identifiersOf(packages) {
  const contents = packages.map((name) => `require('${name}');`).join('');
  const options = { bundle: true, write: false, platform: 'node', minifyWhitespace: true, legalComments: 'none', logLevel: 'silent' };
  const { text } = buildSync({ stdin: { contents, resolveDir: root }, external: ['jiti*'], ...options }).outputFiles[0];
  const code = text.replace(/"(?:[^"\\\n]|\\.)*"/g, '""');
  return [...code.matchAll(/[\w)\]]\.([A-Za-z_$][\w$]*)/g)].map(([, name]) => name).filter((name) => name !== '__proto__');
}

const bytes = (seed) => createHash('sha512').update(String(seed)).digest();
const drawn = (make) => Array.from({ length: 1000 }, (_, i) => make(bytes(i), i));
const from = (alphabet, length) => drawn((random) => Array.from(random.subarray(0, length), (byte) => alphabet[byte % alphabet.length]).join(''));
const [small, digits] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const letters = small + small.toUpperCase();
const locked = Object.values(JSON.parse(readFileSync(join(root, 'scripts/packages/package-lock.json'))).packages);

// Each with the least share that must be hidden.
const data = {
  'media types of mime-db': [Object.keys(createRequire(import.meta.url)('mime-db')), 1],
  'hashes in a lock file': [locked.flatMap(({ integrity }) => integrity ?? []), 1],
  'e-mail addresses': [from(small, 6).map((name) => `${name}@example.org`), 1],
  UUIDs: [drawn((random) => random.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')), 1],
  'IPv4 addresses': [drawn((random) => random.subarray(0, 4).join('.')), 1],
  '24 hex digits': [from('0123456789abcdef', 24), 1],
  '21 characters of base64url': [from(`${letters}${digits}_-`, 21), 0.99],
  '32 letters': [from(letters, 32), 0.99],
  '16 small letters': [from(small, 16), 0.85],
  '12 letters and digits': [from(letters + digits, 12), 0.9],
  '8 letters and digits': [from(letters + digits, 8), 0.6],
};
const identifiers = [...new Set(identifiersOf(['eslint', 'express', 'lodash', 'rxjs', 'ajv', 'lru-cache', 'puppeteer-core']))];

// Each name is the only key of an object, so nothing but its spelling can hide it.
const names = [...identifiers, ...Object.values(data).flatMap(([keys]) => keys)];
const { at } = runProgram({
  'app.js': `globalThis.kept = JSON.parse(require('fs').readFileSync('names.json')).map((name) => ({ [name]: [0.5] })); snapshot();`,
  'names.json': JSON.stringify(names),
});
const shown = new Set(folded([at(1)]).flatMap(([stack]) => stack.match(/;\.kept: Array;\[\]: Object;\.(.*): Array$/)?.[1] ?? []));
const shareShown = (keys) => keys.filter((key) => shown.has(key)).length / keys.length;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

test('the identifiers of real packages stay readable', (t) => {
  t.diagnostic(`${percent(shareShown(identifiers))} of ${identifiers.length}; hidden: ${identifiers.filter((name) => !shown.has(name))}`);
  assert.ok(identifiers.length > 4000 && shareShown(identifiers) > 0.99);
});

test('keys that are data are hidden', (t) => {
  for (const [kind, [keys, least]] of Object.entries(data)) {
    t.diagnostic(`${kind}: ${percent(1 - shareShown(keys))} of ${keys.length}`);
    assert.ok(keys.length > 100 && 1 - shareShown(keys) >= least, kind);
  }
});

test('a signature is judged word by word', () => {
  const readable = ['Connect(App)', 'Window [JSGlobalProxy]', 'std::vector<int>::at(long)', '[Symbol.iterator]'];
  const { at: snapshotAt } = runProgram({
    'app.js': `
      const named = (name) => Function(\`return { \${JSON.stringify(name)}() {} }\`)()[name];
      globalThis.kept = ${JSON.stringify([...readable, 'Connect(alice@example.com)', 'Alice Smith'])}.map(named);
      snapshot();`,
  });
  const functions = folded([snapshotAt(1)]).flatMap(([stack]) => stack.match(/;\.kept: Array;\[\]: ([^;]*)\(\)[^;]*$/)?.[1] ?? []);
  assert.deepEqual(new Set(functions), new Set([...readable, '[key]']));
});
