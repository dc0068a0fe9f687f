// Answers the imports of wasm/recording.c, mostly by asking the main thread.
'use strict';
const { tmpdir } = require('node:os');
const { isWindows, withSlashes } = require('./files');

const opener = { win32: 'explorer', darwin: 'open' }[String(process.platform)] ?? 'xdg-open';

/**
 * @param {import('./runtime').WasmMemory} memory
 * @param {(name: string, ...args: unknown[]) => any} ask
 * @returns {import('./runtime').Calls}
 */
function recordingCalls(memory, ask) {
  /** @type {(out: number, text: string) => void} */
  const give = (out, text) => memory.setWord(out, memory.newString(text));
  return {
    catch_interrupts: (areCaught) => ask('catchInterrupts', Boolean(areCaught)),
    count_interrupts(numberOut, reachedGroupOut) {
      const { count, number, reachedGroup } = ask('interrupts');
      memory.setWord(numberOut, number);
      memory.setWord(reachedGroupOut, Number(reachedGroup));
      return count;
    },
    start(words, line, nodeOptions, streams) {
      const command = line ? memory.string(line) : memory.strings(words);
      return ask('start', command, nodeOptions ? memory.string(nodeOptions) : undefined, streams);
    },
    has_ended(id, exitStatus, signal) {
      const ending = ask('endingOf', id);
      if (!ending) return 0;
      memory.setWord(exitStatus, ending[0]);
      memory.setWord(signal, ending[1]);
      return 1;
    },
    signal: (id, number, isApart) => ask('signal', id, number, Boolean(isApart)),
    process_id: () => process.pid,
    is_root: () => Number(process.geteuid?.() === 0),
    node: (out) => give(out, process.execPath),
    opener: (out) => give(out, opener),
    temporary_folder: (asChosen, out) => give(out, withSlashes(asChosen || isWindows ? tmpdir() : '/tmp')),
    listen(folder, addressOut) {
      const { number, address } = ask('listen', memory.string(folder));
      give(addressOut, address);
      return number;
    },
    accept: (listener) => ask('accept', listener),
    connect: (host, port) => ask('connect', memory.string(host), port),
    peer(socket, out) {
      const address = ask('peerOf', socket);
      if (address) give(out, address);
    },
    receive(socket, address, capacity) {
      const bytes = ask('read', socket, capacity);
      memory.bytes(address).set(bytes);
      return bytes.length;
    },
    send(socket, address, length) {
      ask('write', socket, memory.bytes(address, length).slice());
      return length;
    },
    close_socket: (socket) => ask('close', socket),
    wait: (sockets, count) => ask('wait', Array.from({ length: count }, (_, i) => memory.word(sockets + 4 * i))),
  };
}

module.exports = { recordingCalls };
