// The JavaScript end of heapflame's local socket, which carries one JSON message on each line.
'use strict';
const { connect } = require('node:net');

/**
 * Gives the function that sends a message.
 * @param {string} address
 * @param {(message: any) => void} receive
 * @param {() => void} onClose Called when heapflame has gone, however that was.
 */
function connectToHeapflame(address, receive, onClose) {
  const socket = connect(address).setEncoding('utf8');
  let unread = '';
  socket.on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n'); // node:readline would also split at U+2028, which JSON may hold
    lines[0] = unread + lines[0];
    unread = lines.pop() ?? '';
    for (const line of lines) receive(JSON.parse(line));
  });
  socket.on('error', () => {}).on('close', onClose);
  return (/** @type {object} */ message) => new Promise((resolve) => socket.write(`${JSON.stringify(message)}\n`, resolve));
}

module.exports = { connectToHeapflame };
