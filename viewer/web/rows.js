// Lists whose rows come from the heap as they are wanted: more of them, or those under one.
import { el, linkButton, pathText } from '../../render/web/dom.js';
import { countText } from '../../render/web/label.js';

/** @import { Child } from '../../render/web/dom.js' */

/**
 * @typedef {object} Row
 * @property {Child[]} what
 * @property {string | null} [holder] A path, for a second line.
 * @property {string[]} [amounts] Without them, `what` is shown as it is.
 * @property {RowSource[]} [under]
 *
 * @typedef {(limit: number) => Promise<{rows: Row[], omitted: number}>} RowSource The first rows, always in one order.
 */

export const FIRST_ROWS = 30;
const MOST_ADDED_ROWS = 1000;

/** An element that says it is waiting, and then holds the result or the failure. @param {Promise<Child[]>} result */
export function whenReady(result) {
  const place = el('div', { ariaBusy: 'true' }, el('p', 'waiting', 'Searching the heap…'));
  result
    .catch((error) => [el('p', { className: 'failure', role: 'alert' }, error.message)])
    .then((children) => {
      place.replaceChildren(...el('div', {}, ...children).childNodes);
      place.ariaBusy = null;
    });
  return place;
}

/** @param {Row} row @param {number} depth */
function rowElement({ what, holder, amounts, under }, depth) {
  if (!amounts) return el('div', {}, ...what);
  const twisty = under
    ? el('button', { className: 'twisty', ariaExpanded: 'false', ariaLabel: 'Expand' })
    : el('span', 'twisty');
  const words = el('div', 'words', el('div', 'what', ...what), holder && pathText(holder));
  words.title = [...words.children].map((line) => line.textContent).join('\n');
  const whole = el(
    'div',
    {},
    el('div', 'row', twisty, words, ...amounts.map((amount) => el('span', 'amount', amount))),
  );
  /** @type {HTMLElement | undefined} */
  let inner;
  if (under)
    twisty.onclick = () => {
      const opens = twisty.ariaExpanded === 'false';
      inner ??= whole.appendChild(whenReady(rowList(under, 'Nothing more', depth + 1).then((list) => [list])));
      inner.hidden = !opens;
      twisty.ariaExpanded = String(opens);
    };
  return whole;
}

/** Adds the source's next rows to the list, and then a way to more. @param {HTMLElement} list @param {RowSource} source @param {number} depth */
async function addRows(list, source, depth, shown = 0) {
  const { rows, omitted } = await source(shown + Math.min(MOST_ADDED_ROWS, Math.max(FIRST_ROWS, 3 * shown)));
  list.append(...rows.slice(shown).map((row) => rowElement(row, depth)));
  if (!omitted) return;
  const more = el(
    'div',
    'row more',
    el('span', 'twisty'),
    linkButton(`Show more of the other ${countText(omitted)}`, () => {
      const next = el('div');
      more.replaceWith(whenReady(addRows(next, source, depth, rows.length).then(() => [next])));
    }),
  );
  list.append(more);
}

/** @param {RowSource[]} sources @param {string} ifEmpty */
export async function rowList(sources, ifEmpty, depth = 0) {
  const list = el('div', 'rows');
  list.style.setProperty('--depth', String(depth));
  for (const source of sources) await addRows(list, source, depth);
  if (!list.children.length) list.append(el('div', 'row quiet', el('span', 'twisty'), ifEmpty));
  return list;
}

/** @param {string[]} titles Of the words, and then of the amounts. @param {RowSource[]} sources @param {string} ifEmpty */
export async function rowTable([what, ...amounts], sources, ifEmpty) {
  const heading = el(
    'div',
    'row heading',
    el('span', 'words', what),
    ...amounts.map((title) => el('span', 'amount', title)),
  );
  return el('section', {}, heading, await rowList(sources, ifEmpty));
}
