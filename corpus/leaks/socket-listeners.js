'use strict';
// Each request adds a listener to its kept-alive connection. Only in the second snapshot is a request under way.
const http = require('http');
const { run, text, FIXED } = require('./lib/harness');

const agent = new http.Agent({ keepAlive: true });
let onHeld;

const server = http.createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const trace = { notes: text(2000, request.url) };
  const onHangUp = () => console.log(trace.notes);
  request.socket.setMaxListeners(0).on('close', onHangUp);
  if (FIXED) response.on('finish', () => request.socket.off('close', onHangUp));
  const finish = () => response.end();
  if (request.url === '/slow') onHeld(Number(setTimeout(finish, 600_000)));
  else finish();
});

const get = (path) => new Promise((resolve) => http.get({ ...server.address(), host: '127.0.0.1', path, agent }, (reply) => reply.resume().on('end', resolve)));

let timerId;
async function round(i) {
  clearTimeout(timerId);
  await Promise.all([get(`/${i}`), get(`/${i}`)]);
  if (i === 439) timerId = await new Promise((resolve) => ((onHeld = resolve), get('/slow')));
}

run({ warmup: 240, rounds: 200, setup: () => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)), round });
