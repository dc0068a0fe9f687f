'use strict';
// A widget subscribes to a shared Subject and is destroyed without unsubscribing.
const { Subject, filter, map } = require('rxjs');
const { run, text, FIXED } = require('./lib/harness');

const priceTicks = new Subject();

class PriceWidget {
  constructor(id) {
    this.template = text(800, id);
    this.subscription = priceTicks
      .pipe(filter((tick) => tick.id === id), map((tick) => tick.price))
      .subscribe((price) => { this.price = price; });
  }
  destroy() { if (FIXED) this.subscription.unsubscribe(); }
}

run({
  rounds: 500,
  round(i) {
    const widget = new PriceWidget(i);
    priceTicks.next({ id: i, price: i / 4 });
    widget.destroy();
  },
});
