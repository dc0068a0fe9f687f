// `heapflame record --inspect`, against mock inspectors that do what real ones seldom do.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../support/heapflame.mjs';
import { filesIn, project, record, until } from '../support/record.mjs';

const frameOf = (functionName) => ({ functionName, url: '', lineNumber: 0, columnNumber: 0 });
const PROFILE = { head: { callFrame: frameOf('(root)'), selfSize: 0, children: [{ callFrame: frameOf('é"'), selfSize: 64, children: [] }] } };

async function listen(t, server) {
  server.on('connection', (socket) => socket.setNoDelay().on('error', () => {}).on('end', () => socket.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

function frame(first, text) {
  const payload = Buffer.from(text);
  const length = payload.length < 126 ? [payload.length] : [126, payload.length >> 8, payload.length & 255];
  return Buffer.concat([Buffer.from([first, ...length]), payload]);
}
const message = (value) => frame(0x81, JSON.stringify(value));
const usualReply = ({ id }) => message({ id, result: { usedSize: 1, result: { value: 0 }, profile: PROFILE } });

// Calls `handle` with each text message of a client.
function readMessages(socket, handle) {
  let bytes = Buffer.alloc(0);
  socket.on('data', (more) => {
    for (bytes = Buffer.concat([bytes, more]); bytes.length >= 6; ) {
      const [length, start] = (bytes[1] & 127) === 126 ? [bytes.readUInt16BE(2), 8] : [bytes[1] & 127, 6];
      if (bytes.length < start + length) return;
      const payload = bytes.subarray(start, start + length).map((byte, i) => byte ^ bytes[start - 4 + (i % 4)]);
      if (bytes[0] === 0x81) handle(JSON.parse(payload));
      bytes = bytes.subarray(start + length);
    }
  });
}

// `reply` gives the bytes that answer a call. The list is sent in chunks.
function inspector(t, { url = 'ws://ignored/target', reply = usualReply, write = (socket, bytes) => socket.write(bytes) }) {
  const server = createHttpServer((_, response) => {
    response.write('[');
    response.end(`${JSON.stringify({ id: 'one', type: 'node', webSocketDebuggerUrl: url })}]`);
  });
  server.on('upgrade', (request, socket) => {
    const key = `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    if (request.url !== '/target') return socket.end('HTTP/1.1 404 Not Found\r\n\r\n');
    write(socket, Buffer.from(`HTTP/1.1 101 OK\r\nsec-websocket-accept: ${accept}\r\n\r\n`));
    let isSampling = false;
    readMessages(socket, (call) => {
      isSampling ||= call.method.endsWith('startSampling');
      const isTooEarly = !isSampling && call.method.endsWith('getSamplingProfile');
      write(socket, isTooEarly ? message({ id: call.id, error: { message: 'not started' } }) : reply(call, socket));
    });
  });
  return listen(t, server);
}

async function sample(t, address, ...more) {
  const folder = project();
  return { folder, ...(await record(t, folder, ['--inspect', address, '--duration', '0', '-o', 'm.heapprofile', ...more]).ended) };
}

async function assertSampled(t, address) {
  const { folder, status, stderr } = await sample(t, address);
  assert.equal(status, 0, stderr);
  assert.equal(readFileSync(join(folder, 'm.heapprofile'), 'utf8'), JSON.stringify(PROFILE));
}

async function complaint(t, address, ...more) {
  const { folder, status, stderr } = await sample(t, address, ...more);
  assert.equal(status, 2, stderr);
  assert.deepEqual(filesIn(folder), []);
  return stderr;
}

test('it connects only to the address given, whatever the list or a redirect names', async (t) => {
  let strayConnections = 0;
  const other = await listen(t, createServer((socket) => { strayConnections++; socket.end(); }));
  await assertSampled(t, await inspector(t, { url: `ws://${other}/target` }));
  const redirect = createHttpServer((_, response) => response.writeHead(302, { location: `http://${other}/json/list` }).end());
  assert.match(await complaint(t, await listen(t, redirect)), /not an inspector.*302/);
  assert.equal(strayConnections, 0);
});

test('a path from the list cannot add lines to the request', async (t) => {
  assert.match(await complaint(t, await inspector(t, { url: 'ws://x/target HTTP/1.1\r\nX: y' })), /invalid path/);
});

test('fragments, pings, other events and any order of members arrive one byte at a time', async (t) => {
  const reply = ({ id, method }) => {
    const text = JSON.stringify({ result: method.endsWith('getSamplingProfile') ? { profile: PROFILE } : { usedSize: 1 }, id });
    return Buffer.concat([message({ method: 'Other' }), frame(0x01, text.slice(0, 5)), frame(0x89, 'ping'), frame(0x80, text.slice(5))]);
  };
  let written = Promise.resolve();
  const write = (socket, bytes) => {
    for (const byte of bytes) written = written.then(() => new Promise((next) => socket.write(Buffer.of(byte), () => setImmediate(next))));
  };
  await assertSampled(t, await inspector(t, { reply, write }));
});

test('a bad reply is an error that leaves no file', async (t) => {
  function atTheEnd(last) {
    let isOver = false;
    function reply(call) {
      if (isOver) return '';
      isOver = call.method.endsWith('getSamplingProfile');
      return isOver ? last(call) : usualReply(call);
    }
    return inspector(t, { reply });
  }
  const cases = [
    [({ id }) => message({ id, error: { message: 'not now' } }), /refused HeapProfiler.getSamplingProfile: not now/],
    [({ id }) => message({ id, result: {} }), /its reply has no recording/],
    [({ id }) => frame(0x81, `{"id":${id},"result":{"profile":{"head"`), /invalid message/],
    [() => frame(0xf3, ''), /invalid WebSocket frame/],
    [() => Buffer.from([0x81, 127, 0x7f, 0, 0, 0, 0, 0, 0, 0, 0]), /over 1 GB/],
    [() => frame(0x88, ''), /went away/],
    [() => Buffer.from([0x81, 100, 123]), /timed out/, '--timeout', '1s'],
  ];
  for (const [last, wanted, ...more] of cases) assert.match(await complaint(t, await atTheEnd(last), ...more), wanted);
});

// Node crashes if a client hangs up just as it writes.
for (const signals of [['SIGINT', 'SIGTERM'], ['SIGKILL']])
  test(`after ${signals.join(' and ')} during a snapshot, the inspector is silenced before the connection ends`, async (t) => {
    const calls = [];
    let hasClosed = false;
    function reply(call, socket) {
      calls.push(call.method);
      if (!call.method.endsWith('takeHeapSnapshot')) return usualReply(call);
      socket.on('close', () => (hasClosed = true));
      socket.write(message({ method: 'HeapProfiler.addHeapSnapshotChunk', params: { chunk: '{' } }));
      for (const signal of signals) recording.signalGroup(signal);
      return '';
    }
    const recording = record(t, project(), ['--inspect', await inspector(t, { reply }), '--snapshots', 3]);
    await until(() => hasClosed);
    const later = calls.slice(-4);
    assert.deepEqual(later, ['Debugger.disable', 'NodeWorker.disable', 'HeapProfiler.disable', 'Runtime.disable']);
  });

test('it says what is wrong with the address', async (t) => {
  const raw = (text) => listen(t, createServer((socket) => socket.resume().end(text)));
  assert.match(await complaint(t, await raw('HTTP/1.0 200 OK\r\n\r\n<html>')), /not an inspector/);
  assert.match(await complaint(t, await raw('+PONG\r\n')), /not an inspector/);
  assert.match(await complaint(t, await raw('HTTP/1.0 200 OK\r\n\r\n[]')), /no target/);
  assert.match(await complaint(t, await inspector(t, {}), '--target', 'two'), /no target for 'two'[^]*one/);
  assert.match(await complaint(t, await inspector(t, { url: 'ws://x/gone' })), /refused the connection.*404/);
  assert.match(await complaint(t, await listen(t, createServer((socket) => socket.resume())), '--timeout', '200ms'), /timed out/);

  const closed = createServer();
  const address = await listen(t, closed);
  await once(closed.close(), 'close');
  assert.match(await complaint(t, address), /cannot connect[^]*node --inspect/);
  for (const text of ['localhost', '127.0.0.1:65536', '127.0.0.1:0'])
    assert.match(run(['record', '--inspect', text], { cwd: project(), status: 2 }).stderr, /takes an address/);
});
