'use strict';
// Removing a hook only nulls its slot, so that ids stay valid, and the array gains a slot for every use.
const { run, FIXED } = require('./lib/harness');

class Hooks {
  constructor() {
    this.hookSlots = [];
  }
  add(hook) {
    return this.hookSlots.push(hook) - 1;
  }
  remove(id) {
    if (FIXED) this.hookSlots.splice(id, 1);
    else this.hookSlots[id] = null;
  }
}

const beforeSend = new Hooks();
run({
  rounds: 600,
  round(i) {
    for (let n = 0; n < 100; n++) beforeSend.remove(beforeSend.add((request) => ({ ...request, user: i })));
  },
});
