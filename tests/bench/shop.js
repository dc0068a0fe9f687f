// A running service that fills its heap with invoices, and then only ticks. It prints a line when it is full. For each
// line of input, it prints its longest stall since the last one, and its peak memory.
// usage: node shop.js MEGABYTES
const { createInterface } = require('node:readline');

// An invoice and all that it holds take about this much, in nine objects.
const INVOICE_BYTES = 560;

class Invoice {
  constructor(number) {
    this.number = number;
    this.address = JSON.parse(`"${`${number} Main Street `.padEnd(200, '-')}"`);
    this.positions = [number, { number }];
    this.sum = () => number;
  }
}

const invoices = new Map();
for (let number = 0; number < (process.argv[2] * 1e6) / INVOICE_BYTES; number++) invoices.set(`invoice-${number}`, new Invoice(number));

let lastTick = performance.now();
let stall = 0;
function tick() {
  stall = Math.max(stall, performance.now() - lastTick);
  lastTick = performance.now();
}
setInterval(tick, 1).unref();

function report() {
  tick();
  console.log(JSON.stringify({ seconds: stall / 1e3, megabytes: process.resourceUsage().maxRSS / 976.5625, invoices: invoices.size }));
  stall = 0;
}
createInterface({ input: process.stdin }).on('line', report);
report();
