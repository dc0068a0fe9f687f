// node assemble.js FOLDER BINARY: lays out the npm package in FOLDER. It keeps the checkout's paths, so that its
// files find each other in both.
'use strict';
const { cpSync, existsSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const source = require('../../package.json');

const root = join(__dirname, '../..');
const [folder, binary] = process.argv.slice(2);

const scripts = source.files.filter((path) => !path.startsWith('build/') && existsSync(join(root, path)));
for (const path of [...scripts, 'README.md', 'LICENSE']) cpSync(join(root, path), join(folder, path), { recursive: true });

const command = `bin/${process.platform}-${process.arch}/heapflame`;
cpSync(binary, join(folder, command));

const manifest = {
  ...source,
  private: undefined,
  scripts: undefined,
  files: undefined,
  bin: { heapflame: command },
  man: ['share/man/man1/heapflame.1'],
};
writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
