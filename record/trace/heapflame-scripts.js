// The traced program's scripts, as its debugger lists them. Their text goes into the trace, because
// what tsx, Jest or Vitest compile, with its source map, is nowhere on disk.
'use strict';

/**
 * @typedef {import('./heapflame-hooks.js').Frame} Frame
 * @typedef {{ scriptId: string, url: string, startLine: number, startColumn: number, endLine: number, length: number, executionContextId: number }} Script
 * @typedef {{ script: Script, text: string }} Source
 * @typedef {{ scriptId: string, lineNumber: number, columnNumber: number }} Location
 */

const LONGEST_SOURCE = 32 << 20;

// What runs on a connection was not asked for by the line that opened it.
const CONNECTION = /^(TCP(SERVER)?WRAP|PIPE(SERVER)?WRAP|TLSWRAP|UDPWRAP|HTTPINCOMINGMESSAGE|HTTP2SESSION|MESSAGEPORT)$/;

/** A stack says "/app/a b.js" or "C:\app\a.js" where the debugger says "file:///app/a%20b.js". @param {string} url */
function pathOf(url) {
  const path = url.replace(/^file:\/\/(\/(?=\w:))?/, '');
  try {
    return (path === url ? url : decodeURIComponent(path)).replaceAll('\\', '/');
  } catch {
    return path;
  }
}

/** @param {Script} script */
const isApps = ({ url }) => !/^node:|[\\/]node_modules[\\/]/.test(url);

/** The scripts that are built into Node's startup snapshot belong to no realm, and V8 sets no breakpoint in them. @param {Script} script */
const takesBreakpoints = ({ executionContextId }) => executionContextId !== 0;

/** The pattern of a whole name. @param {string} name */
const wordPattern = (name) => `${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w$])`;

/** The debugger's location of a place in a script's text. @param {Source} source @param {number} offset @returns {Location} */
function locationOf({ script: { scriptId, startLine, startColumn }, text }, offset) {
  const lines = text.slice(0, offset).split(/\r\n|[\n\r\u2028\u2029]/);
  const column = lines[lines.length - 1].length + (lines.length > 1 ? 0 : startColumn);
  return { scriptId, lineNumber: startLine + lines.length - 1, columnNumber: Math.max(column, 0) };
}

/** The matches of a pattern, but for those in lines that are comments. @param {string} text @param {string} pattern */
function matchesInCode(text, pattern) {
  const LONGEST_COMMENT = 200;
  const isInComment = (/** @type {number} */ offset) => /\n[ \t]*(\/\/|\/?\*)[^\n]*$/.test(text.slice(Math.max(offset - LONGEST_COMMENT, 0), offset));
  return [...text.matchAll(new RegExp(pattern, 'g'))].filter(({ index }) => !isInComment(index));
}

class Scripts {
  /** Make it before the debugger is enabled. @param {import('./heapflame-remote.js').Connection} connection @param {AbortSignal} [signal] */
  constructor({ send, on }, signal) {
    this.send = send;
    this.signal = signal;
    /** @type {Map<string, Script>} */
    this.byId = new Map();
    /** @type {Map<string, string>} By script id. */
    this.texts = new Map();
    /** @type {Map<string, { number: number, line: number }>} By path: the scripts that the trace mentions. */
    this.mentioned = new Map();
    this.stopListening = on('Debugger.scriptParsed', ({ scriptId, url, startLine, startColumn, endLine, length, executionContextId }) => {
      if (url) this.byId.set(scriptId, { scriptId, url, startLine, startColumn, endLine, length, executionContextId });
    });
  }

  /** The text is empty if the script is too long, or has been collected. @param {Script} script @returns {Promise<Source>} */
  async sourceOf(script) {
    const { scriptId } = script;
    if (!this.texts.has(scriptId) && script.length <= LONGEST_SOURCE)
      this.texts.set(scriptId, (await this.send('Debugger.getScriptSource', { scriptId }).catch(() => undefined))?.scriptSource ?? '');
    return { script, text: this.texts.get(scriptId) ?? '' };
  }

  /**
   * The script with this id; or without one, all of the program's, the app's and the newest first.
   * They are fetched one by one, so that the program runs in between.
   * @param {number} [id]
   */
  async sources(id) {
    const wanted = [...this.byId.values()].filter(({ scriptId, url }) => (id ? scriptId === String(id) : !/^heapflame:|[\\/]heapflame[-\\/][^\\/]*$/.test(url)));
    /** @type {Source[]} */
    const sources = [];
    for (const script of wanted.reverse().sort((a, b) => Number(isApps(b)) - Number(isApps(a))))
      if (!this.signal?.aborted) sources.push(await this.sourceOf(script));
    return sources;
  }

  /** @param {any[]} callFrames @returns {Frame[]} */
  framesOf(callFrames) {
    return callFrames
      .map(({ functionName, location, ...inline }) => {
        const { scriptId, lineNumber, columnNumber } = location ?? inline;
        return { url: this.byId.get(scriptId)?.url ?? '', line: lineNumber + 1, column: columnNumber + 1, name: functionName, awaits: false };
      })
      .filter(({ url }) => !url.startsWith('heapflame:'));
  }

  /** The paused stack, and those that scheduled it, the latest first. @param {any} pause */
  stackOf(pause) {
    const schedulers = [];
    for (let part = pause.asyncStackTrace; part && !CONNECTION.test(part.description); part = part.parent)
      schedulers.push(...this.framesOf(part.callFrames));
    return { frames: this.framesOf(pause.callFrames), schedulers };
  }

  /** The frames as the trace file has them, up to the first in this folder. @param {Frame[]} frames @param {string} [folder] */
  enlist(frames, folder) {
    const end = folder ? frames.findIndex(({ url }) => pathOf(url).startsWith(`${pathOf(folder)}/`)) : -1;
    return frames.slice(0, end < 0 ? undefined : end).map(({ url, line, column, name }) => {
      const path = pathOf(url);
      const script = this.mentioned.get(path) ?? { number: this.mentioned.size, line };
      this.mentioned.set(path, script);
      return { script: script.number, line, column: Math.max(column, 1), function: name };
    });
  }

  /** The text of the newest script of this path that has this line, starting at line 1. @param {string} path @param {number} line */
  async textOf(path, line) {
    const script = [...this.byId.values()].findLast(({ url, startLine, endLine }) => startLine < line && line <= endLine + 1 && pathOf(url) === path);
    if (!script || path.startsWith('node:')) return '';
    const { text } = await this.sourceOf(script);
    return text && '\n'.repeat(Math.max(script.startLine, 0)) + text;
  }

  enlisted() {
    return Promise.all([...this.mentioned].map(async ([url, { line }]) => ({ url, source: await this.textOf(url, line) })));
  }
}

module.exports = { Scripts, isApps, locationOf, matchesInCode, takesBreakpoints, wordPattern };
