// Writes a snapshot of over 4 GiB, which is more than Node can be made to write in a benchmark's time.
// It is a binary tree whose nodes also refer to far relatives. Prints the total that it must have.
// usage: node huge.js OUT.heapsnapshot
const fs = require('node:fs');

const NODE_COUNT = 40_000_000;
const EDGES_PER_NODE = 7;
const NODE_WIDTH = 5;
const meta = {
  node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'],
  node_types: [['hidden', 'array', 'string', 'object']],
  edge_fields: ['type', 'name_or_index', 'to_node'],
  edge_types: [['context', 'element', 'property']],
};
const file = fs.openSync(process.argv[2], 'w');

function writeRows(name, rowOf) {
  fs.writeSync(file, `,\n"${name}":[`);
  for (let start = 0; start < NODE_COUNT; start += 10_000) {
    const rows = Array.from({ length: 10_000 }, (_, i) => rowOf(start + i));
    fs.writeSync(file, (start ? ',' : '') + rows.join('\n,'));
  }
  fs.writeSync(file, ']');
}

let total = 0;
const header = { meta, node_count: NODE_COUNT, edge_count: NODE_COUNT * EDGES_PER_NODE };
fs.writeSync(file, `{"snapshot":${JSON.stringify(header)}`);
writeRows('nodes', (node) => {
  const size = 100 + (node % 64);
  total += size;
  return `3,0,${2 * node + 1},${size},${EDGES_PER_NODE}`;
});
writeRows('edges', (node) => {
  const targets = [2 * node + 1, 2 * node + 2, node + 1, node + 7, node + 100, node + 5000, node];
  return targets.map((target, i) => `2,${1 + i},${Math.min(target, NODE_COUNT - 1) * NODE_WIDTH}`).join(',');
});
fs.writeSync(file, ',\n"strings":["Branch","left","right","next","near","far","farther","self"]}');
console.log(total);
