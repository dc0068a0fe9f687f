// node shape.js SHAPE COUNT OUT: a heap that consists of one unusual thing. If OUT is a folder, it gets a series of 30.
const fs = require('node:fs');
const v8 = require('node:v8');
const vm = require('node:vm');

const SERIES_LENGTH = 30;
const kept = [];
let lastPromise = new Promise(() => {});
globalThis.roots = [kept, lastPromise];

const shapes = {
  scripts(id) {
    const source = `(() => { const routes = [{ id: ${id} }]; return new (class Page { list() { return routes; } })(); })()`;
    kept.push(vm.runInThisContext(source, { filename: `/shop/pages/${id % 40}/${id}.js` }));
  },
  closures(id) {
    const order = { id, lines: [id] };
    kept.push(() => order, () => () => order.lines);
  },
  promises(id) {
    lastPromise = lastPromise.then(() => id);
  },
  realms(id) {
    kept.push(vm.runInNewContext('const rows = [{ id }]; () => rows', { id }));
  },
  maps(id) {
    (kept[id % 50] ??= new Map()).set(id, { id });
  },
};

const [shape, count, out] = process.argv.slice(2);
const paths = fs.existsSync(out) ? Array.from({ length: SERIES_LENGTH }, (_, i) => `${out}/${i + 1}.heapsnapshot`) : [out];
let made = 0;
for (const [i, path] of paths.entries()) {
  while (made < (count * (paths.length + i + 1)) / (2 * paths.length)) shapes[shape](made++);
  v8.writeHeapSnapshot(path);
}
