'use strict';
// A chart adds a capturing resize listener and removes it without the capture flag, which removes nothing.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  class Chart {
    constructor(id) {
      this.labels = Array.from({ length: 20 }, (_, k) => text(120, id + '.' + k));
      this.element = document.getElementById('app').appendChild(document.createElement('figure'));
      this.redrawChart = this.redrawChart.bind(this);
      window.addEventListener('resize', this.redrawChart, true);
    }
    redrawChart() { this.element.textContent = this.labels[0]; }
    destroy() {
      this.element.remove();
      window.removeEventListener('resize', this.redrawChart, FIXED);
    }
  }
  return (id) => new Chart(id).destroy();
}

runPage({ app });
