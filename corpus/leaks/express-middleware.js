'use strict';
// A handler registers a new download route for every export, so the router gains a layer per request.
const http = require('http');
const express = require('express');
const { run, text, FIXED } = require('./lib/harness');

const app = express();
app.get('/download/:id', (req, res, next) => (FIXED ? res.send(text(2000, req.params.id)) : next()));
app.get('/export/:id', function createExport(req, res) {
  const csv = text(2000, req.params.id);
  if (!FIXED) app.get('/download/' + req.params.id, function download(request, response) { response.send(csv); });
  res.json({ href: '/download/' + req.params.id });
});

const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
let server;
run({
  warmup: 200,
  rounds: 300,
  setup: () => new Promise((resolve) => { server = app.listen(0, '127.0.0.1', resolve); }),
  round: (i) => new Promise((resolve, reject) => {
    http.get({ host: '127.0.0.1', port: server.address().port, path: '/export/' + i, agent },
      (res) => res.resume().on('end', resolve)).on('error', reject);
  }),
});
