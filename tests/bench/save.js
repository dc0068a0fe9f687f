// Writes a workload's snapshot or, if `out` is a folder, three of them with a leak in between.
const fs = require('node:fs');
const v8 = require('node:v8');

module.exports = function save(out, leak) {
  if (!fs.existsSync(out)) return void v8.writeHeapSnapshot(out);
  globalThis.leak = leak;
  for (const number of [1, 2, 3]) {
    leak();
    v8.writeHeapSnapshot(`${out}/${number}.heapsnapshot`);
  }
};
