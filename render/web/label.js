// Numbers, labels and searches, for the page and the SVG alike. They follow base/units.c and
// render/label.c, so that a figure reads the same everywhere.

/** @typedef {{name: string, decimals: number}} Unit */

/** @type {[string, number][]} */
const BYTE_SCALES = [
  ['B', 1],
  ['kB', 1e3],
  ['MB', 1e6],
  ['GB', 1e9],
  ['TB', 1e12],
  ['PB', 1e15],
];
/** @type {[string, number][]} */
const TIME_SCALES = [
  ['ns', 1e-9],
  ['µs', 1e-6],
  ['ms', 1e-3],
  ['s', 1],
];
const SECONDS_IN = new Map([
  ['nanoseconds', 1e-9],
  ['microseconds', 1e-6],
  ['milliseconds', 1e-3],
  ['seconds', 1],
]);
const COUNT_FORMAT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 9 });

/** @param {number} value @param {[string, number][]} scales */
function scaledText(value, scales) {
  let i = 0;
  while (i + 1 < scales.length && Math.abs(value) / scales[i][1] >= 999.5) i++;
  const scaled = value / scales[i][1];
  return `${scaled.toFixed(i > 0 && Math.abs(scaled) < 99.95 ? 1 : 0)} ${scales[i][0]}`;
}

/** @param {number} count */
export function countText(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} value @param {Unit} unit */
export function weightText(value, unit) {
  const amount = value / 10 ** unit.decimals;
  const seconds = SECONDS_IN.get(unit.name);
  if (unit.name === 'bytes') return scaledText(amount, BYTE_SCALES);
  if (seconds) return scaledText(amount * seconds, TIME_SCALES);
  return unit.name && unit.name !== 'count' ? `${countText(amount)} ${unit.name}` : countText(amount);
}

/** @param {number} part @param {number} all */
export function percentText(part, all) {
  return `${(all ? (100 * part) / all : 0).toFixed(1)}%`;
}

/**
 * As much as fits, giving up the detail first, then the amount, then the end of the name.
 * @param {{name: string, detail: string, amount: string}} label
 * @param {number} room
 * @param {CanvasRenderingContext2D} ruler
 */
export function fitLabel({ name, detail, amount }, room, ruler) {
  const fits = (/** @type {string} */ text) => ruler.measureText(text).width <= room;
  const nameWidth = ruler.measureText(name).width;
  if (nameWidth <= room) return [`${name}${detail} · ${amount}`, `${name} · ${amount}`].find(fits) ?? name;
  let length = Math.floor((name.length * room) / nameWidth);
  while (length >= 3 && !fits(`${name.slice(0, length)}…`)) length--;
  return length >= 3 ? `${name.slice(0, length)}…` : '';
}

/** A regular expression for just this text. @param {string} text */
export const exactly = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * Ignores case unless the query has a capital. Names are full of brackets, so a frame also matches
 * if it contains the query as it is.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function searchPattern(query) {
  const flags = query === query.toLowerCase() ? 'im' : 'm';
  const literal = new RegExp(exactly(query), flags);
  try {
    const pattern = new RegExp(query, flags);
    return (text) => pattern.test(text) || literal.test(text);
  } catch {
    return (text) => literal.test(text);
  }
}
