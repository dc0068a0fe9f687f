// node heapflame-relay.js ADDRESS
// Runs the tracer, outside the program. record/program/tracing.c passes its calls over the connection that took the
// snapshots, since object ids end with that.
'use strict';
const { EventEmitter } = require('node:events');
const { connectToHeapflame } = require('./heapflame-lines.js');

/** @type {typeof import('../trace/heapflame-tracer.js')} All the scripts are put in one folder. */
const { trace } = require(`${__dirname}/heapflame-tracer.js`);

const events = new EventEmitter();
const replies = new EventEmitter();
const stop = new AbortController();
const send = connectToHeapflame(process.argv[2], receive, () => process.exit());
let lastId = 0;

/** @param {any} message An event, or a reply under the id of our call. */
function receive({ method, params, id, reply }) {
  if (method) events.emit(method, params);
  else replies.emit(String(id), reply);
}

/** @type {import('../trace/heapflame-tracer.js').Connection} */
const connection = {
  send: (method, params) =>
    new Promise((resolve, reject) => {
      replies.once(String(++lastId), ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      send({ method, id: lastId, params: params ?? {} });
    }),
  on(event, listener) {
    events.on(event, listener);
    return () => events.off(event, listener);
  },
};

connection.on('Heapflame.stopTracing', () => stop.abort());
connection.on('Heapflame.trace', ({ plan, limitMs }) =>
  trace(connection, plan, { limitMs, signal: stop.signal }).then(
    (caught) => send({ method: 'Heapflame.traced', params: { caught } }),
    ({ message }) => send({ method: 'Heapflame.traced', params: { problem: message } }),
  ),
);
