'use strict';
// A parser moves its offset past each message but never drops what it has read, so one Buffer keeps being regrown.
const { run, FIXED } = require('./lib/harness');

class MessageParser {
  constructor() {
    this.receivedBytes = Buffer.alloc(0);
    this.offset = 0;
  }
  feed(chunk) {
    this.receivedBytes = Buffer.concat([this.receivedBytes, chunk]);
    while (this.receivedBytes.length - this.offset >= 1500) this.offset += 1500;
    if (FIXED) {
      this.receivedBytes = this.receivedBytes.subarray(this.offset);
      this.offset = 0;
    }
  }
}

const parser = new MessageParser();
run({ rounds: 500, round(i) { parser.feed(Buffer.alloc(2048, i & 255)); } });
