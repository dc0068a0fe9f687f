// Makes the viewer, one file: node viewer/build.js heapflame.wasm heapflame-viewer.html [NOTICES]
// CMake has left the bundled scripts and styles beside the module.
'use strict';
const { createHash } = require('node:crypto');
const { readFileSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { gzipSync } = require('node:zlib');

const root = join(__dirname, '..');

/** @param {string} path */
const read = (path) => readFileSync(join(root, path), 'utf8');

/** @param {string} text */
const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** @param {string} attributes @param {string} text */
function scriptElement(attributes, text) {
  if (/<\/script|<!--/i.test(text)) throw new Error('a script would end its element');
  return `<script${attributes}>${text}</script>`;
}

const [wasm, output, notices] = process.argv.slice(2);
/** @param {string} name */
const bundle = (name) => readFileSync(join(dirname(wasm), 'bundles', name), 'utf8');
const style = bundle('viewer.css');
const script = bundle('viewer.js');
// A worker that starts from a blob has the page's policy too.
const policy = `default-src 'none'; script-src ${hashOf(script)} 'wasm-unsafe-eval'; style-src ${hashOf(style)}; worker-src blob:; base-uri 'none'; form-action 'none'`;

writeFileSync(
  output,
  `<!doctype html>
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
${scriptElement(' id="worker" type="text/plain"', bundle('worker.js'))}
${scriptElement(' id="module" type="text/plain"', gzipSync(readFileSync(wasm), { level: 9 }).toString('base64'))}
${scriptElement(' id="notices" type="text/plain"', `\n${read('LICENSE')}${notices ? readFileSync(notices, 'utf8') : ''}`)}
${scriptElement('', script)}
</body>
</html>
`,
);
