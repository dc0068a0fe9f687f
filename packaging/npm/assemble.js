// node assemble.js FOLDER BINARY [build/wasm]: lays out the npm package in FOLDER. It keeps the checkout's paths, so
// that its files find each other in both.
'use strict';
const { cpSync, existsSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const source = require('../../package.json');

const root = join(__dirname, '../..');
const [folder, binary, wasmBuild] = process.argv.slice(2);

const scripts = source.files.filter((path) => !path.startsWith('build/') && existsSync(join(root, path)));
for (const path of [...scripts, 'README.md', 'LICENSE']) cpSync(join(root, path), join(folder, path), { recursive: true });

cpSync(binary, join(folder, `bin/${process.platform}-${process.arch}/heapflame`));
if (wasmBuild) {
  cpSync(join(wasmBuild, 'heapflame.wasm'), join(folder, 'bin/heapflame.wasm'));
  cpSync(join(wasmBuild, 'heapflame-viewer.html'), join(folder, 'heapflame-viewer.html'));
  cpSync(join(root, 'wasm/host'), join(folder, 'wasm/host'), { recursive: true });
}

const manifest = {
  ...source,
  private: undefined,
  scripts: undefined,
  files: undefined,
  preferUnplugged: true, // Yarn would keep the binary inside a zip file
  man: ['share/man/man1/heapflame.1'],
};
writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
