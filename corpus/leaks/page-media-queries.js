'use strict';
// Each card listens to a media query of its own, and never stops.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  let stopListening;
  return function showCard(id) {
    if (FIXED) stopListening?.();
    const card = document.createElement('section');
    card.textContent = 'Card ' + id;
    document.getElementById('app').replaceChildren(card);
    const model = { body: text(1500, id) };
    const query = window.matchMedia('(min-width: 600px)');
    function relayout() { card.title = model.body; }
    query.addEventListener('change', relayout);
    stopListening = () => query.removeEventListener('change', relayout);
  };
}

runPage({ app, rounds: 250, warmup: 20, byClick: true });
