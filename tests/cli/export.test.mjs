import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { binary, json, root, run, scratch } from '../support/heapflame.mjs';

const folder = scratch();
const snapshot = join(folder, 'app.heapsnapshot');
const program = join(folder, 'app.js');
writeFileSync(
  program,
  `class Order { lines = [1.5] }
   const orders = new Map(Array.from({ length: 500 }, (_, i) => [i, new Order()]));
   class Draft {}
   { const draft = new Draft(); globalThis.reopen = () => draft; }
   globalThis.count = () => orders.size;
   require('v8').writeHeapSnapshot(process.argv[2]);`,
);
execFileSync(process.execPath, [program, snapshot], { env: {} });
const database = join(folder, 'app.sqlite');
run(['export', snapshot, '-o', database]);

const query = (sql, path = database) =>
  JSON.parse(execFileSync('sqlite3', ['-json', path, sql], { encoding: 'utf8', maxBuffer: 1 << 28 }) || '[]');

test('objects has the rows of the objects command', () => {
  const { objects } = json(['objects', snapshot]);
  const rows = query(`SELECT ${Object.keys(objects[0])} FROM objects ORDER BY retained_bytes DESC, id`);
  assert.equal(rows.length, objects.length);
  rows.forEach((row, i) => assert.deepEqual(row, objects[i]));
});

test('edges has every edge of the file', () => {
  const { snapshot: header, nodes, edges, strings } = JSON.parse(readFileSync(snapshot, 'utf8'));
  const width = header.meta.node_fields.length;
  const rows = query('SELECT * FROM edges ORDER BY from_node, position');
  assert.equal(rows.length, header.edge_count);
  for (let node = 0, edge = 0; node < header.node_count; node++) {
    const count = nodes[node * width + header.meta.node_fields.indexOf('edge_count')];
    for (let position = 0; position < count; position++, edge++) {
      const type = header.meta.edge_types[0][edges[edge * 3]];
      const [key, target] = edges.slice(edge * 3 + 1, edge * 3 + 3);
      const named = ['element', 'hidden'].includes(type) ? { element: key } : { name: strings[key].toWellFormed() };
      const wanted = { from_node: node, position, to_node: target / width, type, name: null, element: null, ...named };
      const isBlockVariable = type === 'hidden' && rows[edge].type === 'context';
      if (isBlockVariable) assert.match(strings[nodes[node * width + 1]], /^system \/ Context/);
      if (isBlockVariable) assert.equal(rows[edge].to_node, wanted.to_node);
      else assert.deepEqual(rows[edge], wanted);
    }
  }
});

test("a block's variable, which V8 writes as a hidden edge, has its name", () => {
  const rows = query("SELECT type, edges.name, element FROM edges JOIN objects ON node = to_node WHERE class = 'Draft' AND type != 'weak'");
  assert.deepEqual(rows, [{ type: 'context', name: 'draft', element: null }]);
});

test('holders and totals add up, and name the variable', () => {
  const { total_bytes, node_count, edge_count } = json(['summary', snapshot]);
  assert.deepEqual(query('SELECT * FROM totals'), [{ total_bytes, node_count, edge_count, truncated: 0 }]);
  assert.deepEqual(query('SELECT sum(self_bytes) AS total_bytes FROM holders'), [{ total_bytes }]);
  const [top] = query(`SELECT path, location, count(*) AS count FROM objects JOIN holders USING (holder)
                       WHERE class = 'Order' GROUP BY holder ORDER BY count DESC`);
  assert.match(top.path, /^app\.js > orders: Map > /);
  assert.deepEqual([top.location, top.count], ['app.js:1', 500]);
});

test('every query in the manual gives rows', () => {
  const examples = [...readFileSync(join(root, 'docs/sql.md'), 'utf8').matchAll(/```sql\n(.*?)```/gs)];
  assert.ok(examples.length >= 6);
  for (const [, sql] of examples) assert.ok(query(sql).length, sql);
});

test('the database is sound, indexed, and the same every time', () => {
  assert.deepEqual(query('PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
  for (const lookup of ['objects WHERE id', 'objects WHERE class', 'edges WHERE to_node', 'edges WHERE from_node'])
    assert.match(execFileSync('sqlite3', [database, `EXPLAIN QUERY PLAN SELECT * FROM ${lookup} = 1`]).toString(), /SEARCH/);
  const again = join(folder, 'again.sqlite');
  writeFileSync(again, '', { mode: 0o644 });
  run(['export', snapshot, '-o', again, '--threads', 1]);
  assert.ok(readFileSync(again).equals(readFileSync(database)));
  assert.deepEqual([database, again].map((path) => statSync(path).mode & 0o777), [0o600, 0o600]);
});

test('huge and repeated ids survive, and text stays valid text', () => {
  const meta = {
    node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'],
    node_types: [['synthetic', 'object', 'string']],
    edge_fields: ['type', 'name_or_index', 'to_node'],
    edge_types: [['property']],
  };
  const [input, output] = [join(folder, 'odd.heapsnapshot'), join(folder, 'odd.sqlite')];
  const text = `{"snapshot":${JSON.stringify({ meta })},
    "nodes":[0,0,1,0,2, 1,1,18446744073709551613,8,0, 2,2,18446744073709551613,16,0],
    "edges":[0,1,5, 0,2,10], "strings":["", "'); DROP TABLE edges; --", "a\xff\\udc00"]}`;
  writeFileSync(input, text, 'latin1');
  run(['export', input, '-o', output]);
  const rows = query(
    `SELECT printf('%u', id) AS id, CAST(hex(objects.name) AS TEXT) AS name, edges.name AS edge
     FROM edges JOIN objects ON node = to_node`,
    output,
  );
  assert.deepEqual(rows.map((row) => row.id), ['18446744073709551613', '18446744073709551613']);
  assert.equal(rows[0].edge, "'); DROP TABLE edges; --");
  assert.match(rows[1].name, /^61(EFBFBD)+$/);
});

test('a failure leaves the old database, and nothing else', () => {
  const place = scratch();
  const output = join(place, 'heap.sqlite');
  copyFileSync(database, output);
  run(['export', program, '-o', output], { status: 2 });
  const full = spawnSync('sh', ['-c', 'ulimit -f 200 && exec "$@"', 'sh', binary, 'export', snapshot, '-o', output]);
  assert.equal(full.status, 2);
  assert.match(full.stderr.toString(), /heap\.sqlite.*cannot write: File too large/);
  assert.deepEqual(readdirSync(place), ['heap.sqlite']);
  assert.ok(readFileSync(output).equals(readFileSync(database)));
});

test('an output that cannot be a database is refused', () => {
  for (const output of [[], ['-o', '-'], ['-o', folder]])
    assert.match(run(['export', snapshot, ...output], { status: 2 }).stderr, /-o heap\.sqlite/);
  assert.match(run(['export', snapshot, '-o', snapshot], { status: 2 }).stderr, /also an input/);
});
