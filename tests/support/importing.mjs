// For the tests of stack profiles.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { folded } from './heapflame.mjs';

export function readText(path) {
  const bytes = readFileSync(path);
  return (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
}

// [key, weight] pairs as an object, with repeats added up.
export function tally(pairs) {
  const sums = {};
  for (const [key, weight] of pairs) if (weight) sums[key] = (sums[key] ?? 0) + weight;
  return sums;
}

// The stacks of a profile that is given as text, as an object.
export const stacksOf = (input, ...options) => tally(folded(['-', ...options], { input }));

export const parseFolded = (text) =>
  [...text.matchAll(/^(.*) ([\d.]+)\r?$/gm)].map(([, stack, weight]) => [stack, Number(weight)]);

export const lines = (...all) => `${all.join('\n')}\n`;

// A .heapprofile, from rows of [bytes, outermost frame, ..., innermost]. A frame is "name file:line".
export function heapprofile(rows) {
  const node = (frame) => {
    const [, functionName, url = '', line = 0] = frame.match(/^(\S*)(?: (.*):(\d+))?$/);
    return { callFrame: { functionName, url, lineNumber: line - 1, columnNumber: 0 }, selfSize: 0, children: [] };
  };
  const head = node('(root)');
  for (const [bytes, ...frames] of rows) {
    let parent = head;
    for (const frame of frames) {
      parent.children.push(node(frame));
      parent = parent.children.at(-1);
    }
    parent.selfSize = bytes;
  }
  return JSON.stringify({ head });
}
