'use strict';
// A panel adds a resize listener and never removes it. The window has other anonymous listeners, which do not leak.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  for (let i = 0; i < 40; i++) window.addEventListener('keydown', () => i);

  function openPanel(id) {
    const labels = Array.from({ length: 20 }, (_, k) => text(120, id + '.' + k));
    if (!FIXED) window.addEventListener('resize', () => labels.length);
  }
  return openPanel;
}

runPage({ app });
