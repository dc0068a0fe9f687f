'use strict';
// A logger is made per request, and each one adds a process listener to flush itself.
const { run, text, FIXED } = require('./lib/harness');

process.setMaxListeners(0);

function createLogger() {
  const lines = [];
  function flushOnExit() { lines.length = 0; }
  process.on('beforeExit', flushOnExit);
  return {
    info(line) { lines.push(line); },
    close() { if (FIXED) process.off('beforeExit', flushOnExit); },
  };
}

run({
  rounds: 500,
  round(i) {
    const logger = createLogger();
    for (let k = 0; k < 4; k++) logger.info(text(400, i + '.' + k));
    logger.close();
  },
});
