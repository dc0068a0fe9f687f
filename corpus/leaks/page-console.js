'use strict';
// A debugging line logs each state, and the console keeps what is logged.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  return function round(id) {
    const state = { id, results: text(8000, id) };
    if (!FIXED) console.log('next state', state);
  };
}

runPage({ app, rounds: 100 });
