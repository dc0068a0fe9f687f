'use strict';
// Server-side rendering collects styles in a global that is meant for one page, and never resets it.
const { run, text, FIXED } = require('./lib/harness');

function useStyle(css) { (globalThis.__collectedStyles ??= []).push({ css, media: 'all' }); }

function renderPage(id) {
  if (FIXED) globalThis.__collectedStyles = [];
  useStyle(text(700, id));
  return `<style>${globalThis.__collectedStyles.at(-1).css}</style>`;
}

run({ round: renderPage });
