'use strict';
// Each request leaves a listener on the shared connection, and holds a stream that has listeners of its own.
const { EventEmitter } = require('events');
const { run, text, FIXED } = require('./lib/harness');

const connection = new EventEmitter().setMaxListeners(0);

function request(id) {
  const body = new EventEmitter();
  const payload = text(900, id);
  body.on('close', () => payload.length).on('close', () => id);
  const abortBody = () => body.emit('close');
  connection.on('close', abortBody);
  if (FIXED) connection.off('close', abortBody);
}

run({ rounds: 500, round: request });
