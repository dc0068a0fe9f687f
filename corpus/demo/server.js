// The manual's example: a small shop that leaks. It visits itself, and writes 1, 2 and 3.heapsnapshot.
const http = require('node:http');
const v8 = require('node:v8');
const { catalog, renderProduct } = require('./catalog');

const inflight = new Map();
const recentErrors = [];
let requestCount = 0;

function track(req, res) {
  const id = ++requestCount;
  inflight.set(id, { req, res });
  return () => inflight.delete(id);
}

const server = http.createServer((req, res) => {
  const untrack = track(req, res);
  const product = catalog.get(req.url.slice(1));
  if (!product) {
    recentErrors[requestCount % 20] = req;
    res.writeHead(404).end();
    return; // The bug: untrack is not called.
  }
  res.end(renderProduct(product));
  untrack();
});

server.listen(0, '127.0.0.1', async () => {
  const address = { host: '127.0.0.1', port: server.address().port };
  const visit = (path) => new Promise((done) => http.get({ ...address, path }, (res) => res.resume().on('end', done)));
  for (let snapshot = 1, i = 0; snapshot <= 3; snapshot++) {
    for (const end = i + 1000; i < end; i++) await visit(i % 2 ? `/sku-${i}` : '/missing');
    v8.writeHeapSnapshot(`${snapshot}.heapsnapshot`);
  }
  process.exit(0);
});
