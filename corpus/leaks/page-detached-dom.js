'use strict';
// A tooltip registry keeps one cell of each table. The table is removed from the page, and stays alive through it.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  const tooltipAnchors = new Map();
  return function showResults(id) {
    const table = document.createElement('table');
    for (let r = 0; r < 8; r++) {
      const row = table.insertRow();
      for (let c = 0; c < 4; c++) row.insertCell().textContent = text(30, id);
    }
    document.getElementById('app').replaceChildren(table);
    if (FIXED) tooltipAnchors.clear();
    tooltipAnchors.set(id, table.rows[0].cells[0]);
  };
}

runPage({ app, rounds: 150 });
