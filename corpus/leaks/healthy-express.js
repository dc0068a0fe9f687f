'use strict';
// HEALTHY. An Express server parses JSON, fails one request in seven, and gets a new connection for each.
const http = require('http');
const express = require('express');
const { run, text } = require('./lib/harness');

const openRequests = new Set();
const hitsByRoute = {};

const app = express();
app.use(express.json(), function track(req, res, next) {
  openRequests.add(req);
  res.on('close', () => openRequests.delete(req));
  next();
});
app.post('/orders/:id', function createOrder(req, res) {
  hitsByRoute[req.route.path] = (hitsByRoute[req.route.path] ?? 0) + 1;
  if (Number(req.params.id) % 7 === 0) throw new Error('out of stock');
  res.json({ id: req.params.id, notes: req.body.notes });
});
app.use((error, req, res, next) => (res.headersSent ? next(error) : res.status(409).json({ error: error.message })));

let server;
run({
  warmup: 200,
  rounds: 400,
  setup: () => new Promise((resolve) => { server = app.listen(0, '127.0.0.1', resolve); }),
  round: (i) => new Promise((resolve, reject) => {
    const options = {
      host: '127.0.0.1', port: server.address().port, path: '/orders/' + i,
      method: 'POST', headers: { 'content-type': 'application/json' }, agent: false,
    };
    http.request(options, (res) => res.resume().on('end', resolve))
      .on('error', reject).end(JSON.stringify({ notes: text(1000, i) }));
  }),
});
