'use strict';
// A game's own Timeout is no timer: this is a plain array.
const { run, text, FIXED } = require('./lib/harness');

class Timeout {
  constructor(team) {
    this.reason = text(600, team);
  }
}

const calledTimeouts = [];
run({
  round(i) {
    calledTimeouts.push(new Timeout(i));
    if (FIXED) calledTimeouts.length = 0;
  },
});
