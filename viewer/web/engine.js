// Asks heapflame, which runs in a worker that keeps the heap, so that the page never waits.
import { byId } from '../../render/web/dom.js';
import { forPage } from './advice.js';

/** @import { Progress, Question, Reply } from '../worker.js' */

/** build.js has packed it with gzip and base64. */
async function compileModule() {
  const text = atob(byId('module').textContent ?? '');
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const bytes = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

export class Engine {
  static module = compileModule();
  static script = URL.createObjectURL(new Blob([byId('worker').textContent ?? ''], { type: 'text/javascript' }));

  /** @param {Map<string, Blob>} files @param {(progress: Progress) => void} onProgress */
  constructor(files, onProgress) {
    this.files = files;
    this.onProgress = onProgress;
    /** @type {Worker | null} Started by the first question, and again by the one after a crash. */
    this.worker = null;
    /** @type {Promise<unknown>} */
    this.lastQuestion = Engine.module;
    this.isClosed = false;
    /** @type {(error: Error) => void} Of the last question that was sent. */
    this.reject = () => {};
  }

  /**
   * Questions take turns. Rejects with heapflame's message.
   * @param {string} command
   * @param {object} args
   * @returns {Promise<Blob>}
   */
  ask(command, args) {
    const answer = this.lastQuestion.catch(() => {}).then(() => this.send({ command, arguments: args }));
    this.lastQuestion = answer;
    return answer;
  }

  /** @param {Question} question @returns {Promise<Blob>} */
  async send(question) {
    const module = await Engine.module;
    if (this.isClosed) throw new Error('Cancelled.');
    if (!this.worker) (this.worker = new Worker(Engine.script)).postMessage({ module, files: this.files });
    const { worker } = this;
    return new Promise((resolve, reject) => {
      this.reject = reject;
      /** @param {string} message @param {boolean} isFatal */
      const fail = (message, isFatal) => {
        reject(new Error(forPage(message)));
        if (isFatal) this.stop();
      };
      worker.onerror = (event) => fail(`heapflame could not run in this browser. ${event.message ?? ''}`, true);
      worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
        if ('progress' in data) this.onProgress(data.progress);
        else if ('output' in data) resolve(new Blob(/** @type {BlobPart[]} */ (data.output)));
        else fail(data.failure, data.isFatal);
      };
      worker.postMessage(question);
    });
  }

  /** Frees the heap, until the next question. */
  stop() {
    this.reject(new Error('Cancelled.'));
    this.worker?.terminate();
    this.worker = null;
  }

  /** Frees the heap for good. */
  close() {
    this.isClosed = true;
    this.stop();
  }
}
