// Runs the module off the page's thread.
'use strict';
const { droppedFiles } = require('../wasm/host/dropped');
const { startWasm, WasmExit } = require('../wasm/host/runtime');

/**
 * @typedef {{command: string, arguments: object}} Question
 * @typedef {{module: WebAssembly.Module, files: Map<string, Blob>}} Setup
 * @typedef {{output: Uint8Array[]} | {failure: string, isFatal: boolean} | {progress: Progress}} Reply
 * @typedef {{file: string, share: number} | {file: null}} Progress Reading a file, or working on what was read.
 */

const STDOUT = 1;
const PROGRESS_STEP = 1 / 200;
/** @type {Uint8Array[][]} By descriptor. */
let written = [];
/** @type {ReturnType<typeof startWasm>} */
let instance;

/** @param {Reply} reply */
const send = (reply) => postMessage(reply);

/** The dropped files, telling the page how far each has been read. @param {Map<string, Blob>} files */
function watchedFiles(files) {
  const system = /** @type {import('../wasm/host/runtime').System} */ (
    droppedFiles(files, (descriptor, bytes) => (written[descriptor] ??= []).push(bytes))
  );
  /** @type {Map<number, {file: string, size: number, told: number}>} */
  const reading = new Map();
  return /** @satisfies {typeof system} */ ({
    ...system,
    open(path, flags, mode) {
      const descriptor = system.open(path, flags, mode);
      reading.set(descriptor, { file: path, size: Number(system.fstat(descriptor).size), told: 0 });
      return descriptor;
    },
    read(descriptor, bytes, position) {
      const length = system.read(descriptor, bytes, position);
      const open = reading.get(descriptor);
      const share = open ? ((position ?? 0) + length) / open.size : 0;
      if (open && length && (share === 1 || share - open.told >= PROGRESS_STEP)) {
        open.told = share;
        send({ progress: share < 1 ? { file: open.file, share } : { file: null } });
      }
      return length;
    },
  });
}

const complaints = () =>
  (written[2] ?? [])
    .map((bytes) => new TextDecoder().decode(bytes))
    .join('')
    .trim();

/** @param {Question} question @returns {Reply} */
function answer(question) {
  const { exports, memory } = instance;
  written = [];
  try {
    const texts = [question.command, JSON.stringify(question.arguments)].map((text) => memory.newString(text));
    const isAnswered = exports.ask(...texts);
    texts.forEach((text) => exports.free(text));
    return isAnswered ? { output: written[STDOUT] ?? [] } : { failure: complaints(), isFatal: false };
  } catch (error) {
    return { failure: error instanceof WasmExit ? complaints() : `heapflame stopped: ${error}`, isFatal: true };
  }
}

/** @param {MessageEvent<Setup | Question>} message */
onmessage = ({ data }) => {
  if ('module' in data) instance = startWasm(data.module, watchedFiles(data.files));
  else send(answer(data));
};
