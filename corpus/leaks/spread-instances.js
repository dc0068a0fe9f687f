'use strict';
// Each of 400 chat rooms keeps all its messages. No room gains more than a few kilobytes.
const { run, text, FIXED } = require('./lib/harness');

class Room {
  constructor(name) {
    this.name = name;
    this.members = new Set(['bot']);
    this.scrollback = [];
  }
  post(body) {
    this.scrollback.push({ body, at: Date.now() });
    if (FIXED && this.scrollback.length > 2) this.scrollback.shift();
  }
}

const chatRooms = new Map(Array.from({ length: 400 }, (_, id) => [id, new Room('room-' + id)]));
run({ warmup: 1200, rounds: 2000, round(i) { chatRooms.get(i % 400).post(text(400, i)); } });
