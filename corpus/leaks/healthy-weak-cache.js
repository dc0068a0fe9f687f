'use strict';
// HEALTHY. A WeakMap is keyed by short-lived requests, and a Map of WeakRefs is pruned as requests end.
const { run, text } = require('./lib/harness');

const parsedByRequest = new WeakMap();
const thumbnailRefs = new Map();
const activeRequests = [];

run({
  warmup: 300,
  rounds: 2000,
  round(id) {
    const request = { id, thumbnail: { pixels: text(800, id) } };
    parsedByRequest.set(request, { request, body: text(800, id) });
    thumbnailRefs.set(id, new WeakRef(request.thumbnail));
    if (activeRequests.push(request) > 200) thumbnailRefs.delete(activeRequests.shift().id);
  },
});
