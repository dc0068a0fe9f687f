// node heapflame-relay.js ADDRESS
// Runs the tracer for a program that heapflame attached to. relay.c passes its messages over the
// connection that took the snapshots, since object ids end with that.
'use strict';
const { FIRST_CALL_ID, connectionOver, firstWord, openControl, traceByOrder, workerConnection } = require('./heapflame-protocol.js');

const control = openControl(process.argv[2], obey);
const main = connectionOver((message) => control.say(`call ${message}`), FIRST_CALL_ID);
const stopTracing = new AbortController();

/** @param {string} order */
async function obey(order) {
  const [verb, rest] = firstWord(order);
  if (verb === 'message') main.receive(rest);
  if (verb === 'stop-tracing') stopTracing.abort();
  if (verb === 'finish') process.exit();
  if (verb !== 'trace') return;
  const [sessionId, more] = firstWord(rest);
  control.say(await traceByOrder(sessionId ? workerConnection(main, sessionId) : main, more, stopTracing.signal));
  control.say('done');
}

control.say(`hello ${process.pid} relay`);
