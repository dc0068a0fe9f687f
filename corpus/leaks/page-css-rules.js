'use strict';
// A style that depends on a changing value makes a new CSS rule each time, and none is removed.
const { runPage } = require('./lib/browser');

function app({ FIXED }) {
  const style = document.head.appendChild(document.createElement('style'));
  style.setAttribute('data-styles', 'bars');
  const bar = document.getElementById('app').appendChild(document.createElement('div'));
  return function round(id) {
    for (let step = 0; step < 8; step++) {
      const width = `${id}.${step}px`;
      if (FIXED) bar.style.width = width;
      else style.sheet.insertRule(`.bar-${id}-${step} { width: ${width}; color: teal; margin: 1px ${step}px }`);
    }
  };
}

runPage({ app });
