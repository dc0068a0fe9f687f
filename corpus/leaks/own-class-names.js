'use strict';
// A game's own Timeout is no timer, and its Module is none of Node's: this is a plain array.
const { run, text, FIXED } = require('./lib/harness');

class Timeout {
  constructor(team) {
    this.replay = new Module(team);
  }
}

class Module {
  constructor(id) {
    this.filename = text(20, id);
    this.script = text(600, id);
  }
}

const calledTimeouts = [];
run({
  round(i) {
    calledTimeouts.push(new Timeout(i));
    if (FIXED) calledTimeouts.length = 0;
  },
});
