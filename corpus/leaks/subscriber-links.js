'use strict';
// A store links its subscribers into a list, and closed panels stay in it. Only the open panel leads there.
const { run, text, FIXED } = require('./lib/harness');

class Subscription {
  constructor(notify) {
    this.notify = notify;
    this.older = null;
  }
}

class Store {
  subscribe(notify) {
    const subscription = new Subscription(notify);
    subscription.older = FIXED ? null : this.newest;
    this.newest = subscription;
  }
}

const store = new Store();

function openPanel(id) {
  const rows = text(1200, id);
  store.subscribe(function repaint() { return rows.length; });
}

run({ rounds: 500, round: openPanel });
