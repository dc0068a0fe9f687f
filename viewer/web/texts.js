// Shows a heap's strings, and reads the names that the user types.
import { exactly } from '../../render/web/label.js';

const MOST_CHARACTERS = 200;
/** A row of a narrow panel has room for little more before the match. */
const LEAD_CHARACTERS = 12;

/** @param {string} text @param {string} pattern */
function placeOfMatch(text, pattern) {
  try {
    return text.search(new RegExp(pattern, 's'));
  } catch {
    return -1; // heapflame knows some patterns that JavaScript does not
  }
}

/** The start of a string, or the part around a match, with … for each end that is cut. @param {string} text */
export function quoted(text, pattern = '') {
  const place = placeOfMatch(text, pattern);
  const start = place > 2 * LEAD_CHARACTERS ? place - LEAD_CHARACTERS : 0;
  const end = start + MOST_CHARACTERS;
  return `${start ? '…' : ''}${JSON.stringify(text.slice(start, end))}${end < text.length ? '…' : ''}`;
}

/**
 * A pattern for one name and no other, as a path or a frame shows it: `users`, `.catalog`,
 * `users: Array`, `onData()` or `module.cache`.
 * @param {string} shown
 */
export function patternOfName(shown) {
  const name = shown
    .trim()
    .replace(/: .*|\(\)$/, '')
    .replace(/^module(?=\.)/, '');
  return `^${exactly(name)}$`;
}
