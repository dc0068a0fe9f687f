// Nothing leaks here: it has requests in flight, a full cache, a batch of log lines and gzip streams.
// usage: node healthy-server.js PORT_FILE
const { writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { createGzip } = require('node:zlib');

const CACHED_PAGES = 200;
const cache = new Map();
const inflight = new Set();
let logLines = [];

function render(page) {
  const rows = cache.get(page) ?? Array.from({ length: 30 }, (_, i) => ({ i, sku: `sku-${page}-${i}` }));
  cache.delete(page);
  cache.set(page, rows);
  if (cache.size > CACHED_PAGES) cache.delete(cache.keys().next().value);
  return JSON.stringify(rows);
}

async function handle(request, response) {
  const query = new URL(request.url, 'http://localhost').searchParams;
  const context = { request, response, scratch: Buffer.alloc(20_000, 1) };
  inflight.add(context);
  await sleep(Number(query.get('wait')));
  const body = render(query.get('page'));
  if (query.has('gzip')) createGzip().end(body).pipe(response);
  else response.end(body);
  logLines.push({ url: request.url, at: new Date() });
  if (logLines.length >= 500) logLines = [];
  inflight.delete(context);
}

for (let page = 0; page < CACHED_PAGES; page++) render(String(page));
const server = createServer(handle).listen(0, '127.0.0.1', () => writeFileSync(process.argv[2], String(server.address().port)));
