// The README's example: a server that leaks on one branch. It visits itself, and FIXED=1 mends it.
const http = require('node:http');

const inflight = new Map();
let requestCount = 0;

function track(req, res) {
  const id = ++requestCount;
  inflight.set(id, { req, res });
  return () => inflight.delete(id);
}

function found(req, res) {
  res.end('Hello', track(req, res));
}

function notFound(req, res) {
  const untrack = track(req, res);
  res.writeHead(404).end();
  if (process.env.FIXED) untrack();
}

const server = http.createServer((req, res) => (req.url === '/' ? found : notFound)(req, res));

server.listen(0, '127.0.0.1', () => {
  const address = { host: '127.0.0.1', port: server.address().port };
  const visit = (count) =>
    http.get({ ...address, path: count % 10 ? '/' : '/missing' }, (res) => res.resume().on('end', () => setTimeout(visit, 2, count + 1)));
  visit(0);
});
