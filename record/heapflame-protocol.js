// What heapflame-watcher.js and heapflame-relay.js share: heapflame's control socket (control.h),
// and the inspector's protocol over any carrier of messages.
'use strict';
const { EventEmitter } = require('node:events');
const { connect } = require('node:net');

/** @typedef {import('./trace/heapflame-tracer.js').Connection} Connection */

/** Gives the text before the first space, and the text after it. @param {string} text */
function firstWord(text) {
  const [word] = text.split(' ', 1);
  return [word, text.slice(word.length + 1)];
}

/**
 * @param {string} address
 * @param {(order: string) => void} obey Also gets "finish" when heapflame has gone, however that was.
 */
function openControl(address, obey) {
  const socket = connect(address).setEncoding('utf8');
  let unread = '';
  socket.on('data', (/** @type {string} */ text) => {
    const orders = text.split('\n');
    orders[0] = unread + orders[0];
    unread = orders.pop() ?? '';
    for (const order of orders) obey(order);
  });
  socket.on('error', () => {}); // 'close' follows
  socket.on('close', () => obey('finish'));
  return {
    /** @param {string} line @param {() => void} [then] */
    say: (line, then) => void socket.write(`${line.replaceAll('\n', ' ')}\n`, then),
  };
}

/**
 * Matches replies to calls.
 * @param {(message: string) => Promise<unknown> | void} carry Takes a call to the inspector.
 * @param {number} lastId
 */
function connectionOver(carry, lastId) {
  const events = new EventEmitter();
  /** @type {Map<number, { resolve: (result: unknown) => void, reject: (error: Error) => void }>} */
  const calls = new Map();
  let isOpen = true;
  return {
    /** @type {Connection['send']} */
    send: (method, params) =>
      new Promise((resolve, reject) => {
        if (!isOpen) throw new Error('the program has ended');
        calls.set(++lastId, { resolve, reject });
        carry(JSON.stringify({ id: lastId, method, params }))?.catch(reject);
      }),
    /** @type {Connection['on']} */
    on(event, listener) {
      events.on(event, listener);
      return () => events.off(event, listener);
    },
    /** @param {string} message */
    receive(message) {
      const { id, result, error, method, params } = JSON.parse(message);
      if (method) events.emit(method, params);
      else if (error) calls.get(id)?.reject(new Error(error.message));
      else calls.get(id)?.resolve(result);
      calls.delete(id);
    },
    close() {
      isOpen = false;
      for (const { reject } of calls.values()) reject(new Error('the program has ended'));
    },
  };
}

/** heapflame numbers its own calls from 1, on the same connection. */
const FIRST_CALL_ID = 1e9;

/**
 * A Node worker is reached through the main thread.
 * @param {Connection} main
 * @param {string} sessionId
 * @param {() => void} [onEnd]
 * @returns {Connection}
 */
function workerConnection(main, sessionId, onEnd) {
  const worker = connectionOver((message) => main.send('NodeWorker.sendMessageToWorker', { sessionId, message }), FIRST_CALL_ID);
  const subscriptions = [
    main.on('NodeWorker.receivedMessageFromWorker', (params) => params.sessionId === sessionId && worker.receive(params.message)),
    main.on('NodeWorker.detachedFromWorker', (params) => {
      if (params.sessionId !== sessionId) return;
      for (const unsubscribe of subscriptions) unsubscribe();
      worker.close();
      onEnd?.();
    }),
  ];
  return worker;
}

/**
 * Gives the line that tells heapflame the outcome.
 * @param {Connection} connection
 * @param {string} order "MILLISECONDS PLAN"
 * @param {AbortSignal} signal
 */
async function traceByOrder(connection, order, signal) {
  const [limitMs, plan] = firstWord(order);
  try {
    /** @type {typeof import('./trace/heapflame-tracer.js')} All the scripts are put in one folder. */
    const { trace } = require(`${__dirname}/heapflame-tracer.js`);
    return `traced ${JSON.stringify(await trace(connection, JSON.parse(plan), { limitMs: Number(limitMs), signal }))}`;
  } catch (error) {
    return `problem tracing failed: ${/** @type {Error} */ (error).message}`;
  }
}

module.exports = { FIRST_CALL_ID, connectionOver, firstWord, openControl, traceByOrder, workerConnection };
