// Builds the page's elements. Strings always become text, never markup.
import { report } from './data.js';

/** @import { Excerpt, Quoting, Swatch, View } from './data.js' */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @typedef {object} Subject Something that the reader can ask more about.
 * @property {'holder' | 'class' | 'object'} kind
 * @property {string} target
 * @property {string} name
 * @property {string} [file] The snapshot that it is in, if that is not the report's own.
 * @property {string} [view] Of a holder, if it is in another tree than the file's usual one.
 * @property {string} [metric] Of a holder in a tree of stacks.
 *
 * @typedef {object} Inspector What the viewer adds, since it has the whole heap.
 * @property {(subject: Subject) => HTMLElement | null} buttons
 * @property {(text: string, subject: Subject, topic?: string) => HTMLElement} link
 * @property {(question: string) => void} show
 */

/** @type {{current: Inspector | null}} */
export const inspector = { current: null };

/** @template {HTMLElement} [T=HTMLElement] @param {string} id */
export const byId = (id) => /** @type {T} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Partial<HTMLElementTagNameMap[T]>} properties Or just the class.
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} text @param {() => void} onclick */
export const linkButton = (text, onclick) => el('button', { className: 'link', onclick }, text);

/** Leaves out those that have no value. @param {[name: string, value: Child][]} facts */
export const factList = (facts) =>
  el('dl', 'facts', ...facts.flatMap(([name, value]) => (value ? [el('dt', {}, name), el('dd', {}, value)] : [])));

/** A path that is cut at its start where it does not fit. @param {string} path */
export const pathText = (path) => el('span', 'path quiet', el('bdi', { dir: 'ltr' }, path));

/** @param {Swatch} of */
export function swatch(of) {
  const square = el('span', 'swatch');
  square.style.background = of.colour;
  return square;
}

/**
 * Fills a row of tabs, keeping its buttons if they are there, and with them the focus.
 * @param {HTMLElement} row
 * @param {{key: string, name: string}[]} choices
 * @param {string} chosen
 * @param {(key: string) => void} choose
 */
export function tabs(row, choices, chosen, choose) {
  if (!row.children.length)
    row.append(...choices.map(({ key, name }) => el('button', { onclick: () => choose(key) }, name)));
  choices.forEach(({ key }, i) => row.children[i].setAttribute('aria-pressed', String(key === chosen)));
}

/** @param {string} word */
function shellWord(word) {
  const suits = (/** @type {Quoting} */ { only, never }) =>
    [...word].every((character) => (only?.includes(character) ?? true) && !never?.includes(character));
  const { quote, escapes, doublesBackslashes } = /** @type {Quoting} */ (report.quotings.find(suits));
  const escapeOf = Object.fromEntries(escapes);
  const escaped = word.replace(/(\\*)([^\\]|$)/gu, (whole, backslashes, next) =>
    next && !escapeOf[next] ? whole : backslashes.repeat(doublesBackslashes ? 2 : 1) + (escapeOf[next] ?? ''),
  );
  return quote + escaped + quote;
}

/** The ways to ask about a subject: the viewer's buttons, or else a command. @param {Subject} subject */
export const questionsAbout = (subject) =>
  inspector.current?.buttons(subject) ?? whyCommand(subject.target, subject.file);

/** The command that explains a target, with a button to copy it. @param {string} target */
export function whyCommand(target, file = report.snapshot ?? '-') {
  const operands = [file === '-' ? 'FILE' : file, target];
  const dashes = operands.some((word) => word.startsWith('-')) ? ['--'] : [];
  const code = el('code', {}, [report.whyCommand, ...dashes, ...operands.map(shellWord)].join(' '));
  const button = el('button', {}, 'Copy');
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? '');
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
  };
  return el('div', 'command', code, button);
}

/** A script's name as a path: a URL's own, with forward slashes. @param {string} file */
function pathOfScript(file) {
  const path = file
    .replace(/^(file|https?|webpack):\/\/[^/]*([^?#]*).*/, '$2')
    .replaceAll('\\', '/')
    .replace(/^\/(?=[A-Za-z]:)/, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // its % is no escape
  }
}

/** Where a location leads, or '' if nowhere. The scheme never comes from a name, unless it is the web's. @param {string} file @param {number} line @param {number} column */
function sourceHref(file, line, column) {
  const onWeb = /^https?:\/\//.test(file);
  if (onWeb && !report.sourceUrl) return file;
  const path = pathOfScript(file);
  if (!path || /^([\w+.-]{2,}:|[[(<]|\/\/)/.test(path)) return ''; // node:fs, [kernel], another machine
  const root = `${report.sourceRoot?.replace(/\/$/, '') ?? ''}/`;
  const isAbsolute = /^(\/|[A-Za-z]:)/.test(path);
  const relative = path.startsWith(root) ? path.slice(root.length) : path.replace(/^\//, '');
  const isOutside = !onWeb && ((isAbsolute && !path.startsWith(root)) || relative.startsWith('../'));
  if (isOutside && report.sourceUrl?.includes('{relative}')) return '';
  if (!isAbsolute && !report.sourceRoot && !report.sourceUrl) return '';
  /** @type {Record<string, string | number>} */
  const values = {
    path: (isAbsolute ? path : root + path).replace(/^\/?/, '/'),
    relative,
    line: line || 1,
    column: column || 1,
  };
  return (report.sourceUrl ?? 'file://{path}').replace(/\{(path|relative|line|column)\}/g, (_, name) =>
    encodeURIComponent(values[name]).replaceAll('%2F', '/').replaceAll('%3A', ':'),
  );
}

/** @param {string} text @param {string} file @param {number} line */
export function sourceLink(text, file, line, column = 0) {
  const href = sourceHref(file, line, column);
  return href
    ? el('a', { href, rel: 'noreferrer', target: /^(https?|file):/.test(href) ? '_blank' : '', title: file }, text)
    : text;
}

/** The lines that --embed-source kept for a place, or for a variable of the scope there. @param {string} file @param {number} line @param {string | null} variable */
export const excerptAt = (file, line, variable = null) =>
  report.facts.excerpts?.find((it) => it.file === file && it.line === line && it.variable === variable);

/** @param {Pick<Excerpt, 'marked' | 'lines'> | undefined} excerpt */
export function sourceBlock(excerpt) {
  if (!excerpt) return null;
  const { marked, lines } = excerpt;
  const digits = String(lines.at(-1)?.number).length;
  const rows = lines.flatMap(({ number, text }, i) => [
    i > 0 && number > lines[i - 1].number + 1 && el('span', 'quiet', '⋮'.padStart(digits)),
    el(
      number === marked ? 'mark' : 'span',
      {},
      el('span', 'quiet', `${String(number).padStart(digits)} ${number === marked ? '▸' : ' '} `),
      text,
    ),
  ]);
  return el('pre', 'source', ...rows);
}

/** A link from a "file:line" whose file may be shortened, unless the view has two files that it could be. @param {string} location @param {View} view */
export function locationLink(location, view) {
  const [, ending, line] = /^(.*?):(\d+)(:\d+)?$/.exec(location) ?? [];
  const files = view.files.map(([path]) => path).filter((path) => path === ending || path.endsWith(`/${ending}`));
  return files.length === 1 ? sourceLink(location, files[0], Number(line)) : location;
}
