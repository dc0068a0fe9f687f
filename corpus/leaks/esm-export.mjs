// An ES module exports a page cache whose key includes a tracking parameter, so no lookup ever hits.
import { run, text, FIXED } from './lib/harness.js';

export const renderedPages = new Map();

export function render(address) {
  const key = FIXED ? address.split('?')[0] : address;
  if (!renderedPages.has(key)) renderedPages.set(key, { html: text(1500, key), status: 200 });
  return renderedPages.get(key);
}

run({ rounds: 600, round(i) { render(`/article/${i % 20}?visit=${i}`); } });
