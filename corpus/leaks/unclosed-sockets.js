'use strict';
// A health check opens a connection, reads the greeting and never closes it. No variable holds the sockets.
const net = require('net');
const { run, text, FIXED } = require('./lib/harness');

const server = net.createServer((peer) => peer.resume().write('ready\n'));

function probe(i) {
  return new Promise((resolve, reject) => {
    const report = { notes: text(4000, i), greeting: '' };
    const socket = net.connect(server.address().port, '127.0.0.1').on('error', reject);
    socket.on('data', function onProbeData(chunk) {
      report.greeting += chunk;
      if (FIXED) socket.end().on('close', resolve);
      else resolve();
    });
  });
}

run({
  warmup: 40,
  rounds: 120,
  setup: () => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)),
  round: probe,
});
