// Numbers, labels and searches, for the page and the SVG alike.

/**
 * @typedef {{name: string, size: number, decimals: number, limit: number}} Scale A row of base/scales.h.
 *
 * @typedef {object} Unit What render/unit.c writes.
 * @property {string} name
 * @property {number} decimals A stored value is the amount times ten to this power.
 * @property {Scale[]} scales Smallest first. There are none if the unit is only counted.
 * @property {number} size Of the unit itself, measured as the scales are.
 * @property {string} noun What follows a count, if anything does.
 */

const COUNT_FORMAT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 9 });

/** @param {number} value @param {Scale[]} scales */
function scaledText(value, scales) {
  const { name, size, decimals } =
    scales.find((scale) => Math.abs(value) / scale.size < scale.limit) ?? scales[scales.length - 1];
  return `${(value / size).toFixed(decimals)} ${name}`;
}

/** @param {number} count */
export function countText(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} value @param {Unit} unit */
export function weightText(value, unit) {
  const amount = value / 10 ** unit.decimals;
  if (unit.scales.length) return scaledText(amount * unit.size, unit.scales);
  return unit.noun ? `${countText(amount)} ${unit.noun}` : countText(amount);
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

/** The capitals in `\S` and `\u00A0` are no letters to look for. */
const ESCAPE = /\\(u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|.)/g;

/**
 * Ignores case unless the query has a capital. Names are full of brackets, so a frame also matches
 * if it contains the query as it is.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function searchPattern(query) {
  const letters = query.replace(ESCAPE, '');
  const flags = letters === letters.toLowerCase() ? 'im' : 'm';
  const literal = new RegExp(exactly(query), flags);
  try {
    const pattern = new RegExp(query, flags);
    return (text) => pattern.test(text) || literal.test(text);
  } catch {
    return (text) => literal.test(text);
  }
}
