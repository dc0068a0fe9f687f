'use strict';
// A job runner appends all output to one string, though only its tail is ever shown.
const { run, text, FIXED } = require('./lib/harness');

class JobRunner {
  constructor() { this.capturedOutput = ''; }
  onOutput(line) {
    this.capturedOutput += line + '\n';
    if (FIXED) this.capturedOutput = this.capturedOutput.slice(-4096);
  }
}

const runner = new JobRunner();
run({ round(i) { runner.onOutput(text(800, i)); } });
