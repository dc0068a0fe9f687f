'use strict';
// Each task listens to the service's AbortSignal with { once: true }, which removes nothing unless it fires.
const { setMaxListeners } = require('events');
const { run, text, FIXED } = require('./lib/harness');

const shutdownController = new AbortController();
setMaxListeners(0, shutdownController.signal);

async function runTask(input, signal) {
  const task = { input, cancelled: false };
  const cancelTask = () => { task.cancelled = true; };
  signal.addEventListener('abort', cancelTask, { once: true });
  await null;
  if (FIXED) signal.removeEventListener('abort', cancelTask);
}

run({ round: (i) => runTask(text(700, i), shutdownController.signal) });
