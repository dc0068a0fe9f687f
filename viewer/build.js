// Makes the viewer, one file: node viewer/build.js heapflame.wasm heapflame-viewer.html [NOTICES]
'use strict';
const { createHash } = require('node:crypto');
const { readFileSync, readdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { gzipSync } = require('node:zlib');

const root = join(__dirname, '..');

/** @param {string[]} paths */
const read = (...paths) => paths.map((path) => readFileSync(join(root, path), 'utf8')).join('');

/** Scripts declare what they share, so any order will do, but for those that act at once. @param {string} folder @param {string[]} apart */
const scriptsIn = (folder, apart) =>
  readdirSync(join(root, folder)).filter((name) => name.endsWith('.js') && !apart.includes(name)).sort().map((name) => `${folder}/${name}`);

/** @param {string} script */
const withoutRequires = (script) => script.replace(/^const .* = require\(.*\n/gm, '');

/** @param {string} text */
const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** @param {string} attributes @param {string} text */
function scriptElement(attributes, text) {
  if (/<\/script|<!--/i.test(text)) throw new Error('a script would end its element');
  return `<script${attributes}>${text}</script>`;
}

const [wasm, output, notices] = process.argv.slice(2);
const style = read('render/web/page.css', 'viewer/web/viewer.css');
const script = read(...scriptsIn('render/web', ['svg.js', 'page.js']), 'render/web/page.js', ...scriptsIn('viewer/web', ['viewer.js']), 'viewer/web/viewer.js');
// A worker that starts from a blob has the page's policy too.
const policy = `default-src 'none'; script-src ${hashOf(script)} 'wasm-unsafe-eval'; style-src ${hashOf(style)}; worker-src blob:; base-uri 'none'; form-action 'none'`;

writeFileSync(output, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>heapflame viewer</title>
<style>${style}</style>
</head>
<body>
${read('viewer/web/viewer.html')}<template id="page">
${read('render/web/page.html')}</template>
${scriptElement(' id="worker" type="text/plain"', read('wasm/host/runtime.js', 'wasm/host/dropped.js') + withoutRequires(read('viewer/worker.js')))}
${scriptElement(' id="module" type="text/plain"', gzipSync(readFileSync(wasm), { level: 9 }).toString('base64'))}
${scriptElement(' id="notices" type="text/plain"', `\n${read('LICENSE')}${notices ? readFileSync(notices, 'utf8') : ''}`)}
${scriptElement('', script)}
</body>
</html>
`);
