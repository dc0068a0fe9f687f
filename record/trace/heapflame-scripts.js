// The traced program's scripts, as its debugger lists them. Their text goes into the trace, because
// what tsx, Jest or Vitest compile, with its source map, is nowhere on disk.
'use strict';

/** @typedef {import('./heapflame-hooks.js').Frame} Frame */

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

/** Call it before the debugger is enabled. @param {import('./heapflame-tracer.js').Connection} connection */
function watchScripts({ send, on }) {
  /** @type {Map<string, { scriptId: string, url: string, startLine: number, startColumn: number, endLine: number }>} */
  const byId = new Map();
  const stop = on('Debugger.scriptParsed', ({ scriptId, url, startLine, startColumn, endLine }) => {
    if (url) byId.set(scriptId, { scriptId, url, startLine, startColumn, endLine });
  });
  /** @param {string} scriptId */
  const urlOf = (scriptId) => byId.get(scriptId)?.url ?? '';
  /** @param {string} scriptId @returns {Promise<string>} */
  const sourceOf = async (scriptId) => (await send('Debugger.getScriptSource', { scriptId })).scriptSource;

  /** @param {any[]} callFrames @returns {Frame[]} */
  const convert = (callFrames) =>
    callFrames
      .map(({ functionName, location, ...inline }) => {
        const { scriptId, lineNumber, columnNumber } = location ?? inline;
        return { url: urlOf(scriptId), line: lineNumber + 1, column: columnNumber + 1, name: functionName, awaits: false };
      })
      .filter(({ url }) => !url.startsWith('heapflame:'));

  /** @type {Map<string, { number: number, line: number }>} By path: the scripts that the trace mentions. */
  const mentioned = new Map();

  /** The text of the newest script of this path that has this line, starting at line 1. @param {string} path @param {number} line */
  async function textOf(path, line) {
    const script = [...byId.values()].findLast(({ url, startLine, endLine }) => startLine < line && line <= endLine + 1 && pathOf(url) === path);
    if (!script || path.startsWith('node:')) return '';
    const source = await sourceOf(script.scriptId).catch(() => '');
    return source.length > LONGEST_SOURCE ? '' : '\n'.repeat(Math.max(script.startLine, 0)) + source;
  }

  return {
    stop,
    urlOf,

    /** @param {any} pause */
    framesOf: (pause) => convert(pause.callFrames),

    /** The stacks that scheduled the paused one, through promises and timers, the latest first. @param {any} pause */
    schedulersOf(pause) {
      const frames = [];
      for (let part = pause.asyncStackTrace; part && !CONNECTION.test(part.description); part = part.parent)
        frames.push(...convert(part.callFrames));
      return frames;
    },

    /** The debugger's locations of `name = `, `name += ` and the like, but for declarations. @param {string} name @param {string} scriptId */
    async assignmentsTo(name, scriptId) {
      const { startLine = 0, startColumn = 0 } = byId.get(scriptId) ?? {};
      const before = name.startsWith('#') ? '[\\w$]+\\.' : '(?<![\\w$.#])(?<!\\b(?:let|const|var)\\s{1,9})';
      const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      const assignment = new RegExp(`${before}${escaped}\\s*(?:\\+|\\|\\||\\?\\?)?=(?![=>])`, 'g');
      return (await sourceOf(scriptId)).split(/\r\n|[\n\r\u2028\u2029]/).flatMap((text, line) =>
        /^\s*(\/\/|\*)/.test(text) || !text.includes(name)
          ? []
          : [...text.matchAll(assignment)].map(({ index = 0 }) => ({
              scriptId,
              lineNumber: startLine + line,
              columnNumber: Math.max(index + (line ? 0 : startColumn), 0),
            })),
      );
    },

    /** The frames as the trace file has them, up to the first in this folder. @param {Frame[]} frames @param {string} [folder] */
    enlist(frames, folder) {
      const end = folder ? frames.findIndex(({ url }) => pathOf(url).startsWith(`${pathOf(folder)}/`)) : -1;
      return frames.slice(0, end < 0 ? undefined : end).map(({ url, line, column, name }) => {
        const path = pathOf(url);
        const script = mentioned.get(path) ?? { number: mentioned.size, line };
        mentioned.set(path, script);
        return { script: script.number, line, column: Math.max(column, 1), function: name };
      });
    },

    enlisted: () => Promise.all([...mentioned].map(async ([url, { line }]) => ({ url, source: await textOf(url, line) }))),
  };
}

module.exports = { watchScripts };
