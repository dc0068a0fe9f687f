// Always has exactly 20,000 Items, and a worker has 3,000. Their holders are replaced without a rest, so many Items are
// held only by young objects, and the heaps are often being collected.
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

class Item {}

const count = isMainThread ? 20_000 : 3_000;
const boxes = Array.from({ length: count / 2 }, () => ({ item: new Item() }));
const byId = new Map(Array.from({ length: count / 2 }, (_, id) => [id, new WeakMap([[boxes, new Item()]])]));

function rebox() {
  for (let id = 0; id < boxes.length; id++) {
    boxes[id] = { item: boxes[id].item, note: `box ${id}` };
    if (id % 100 === 0) byId.set(id, new WeakMap([[boxes, byId.get(id).get(boxes)]]));
  }
  // The worker rests, so that the two are not always in a collection between them.
  if (isMainThread) Promise.resolve().then(() => setImmediate(rebox));
  else setTimeout(rebox, 5);
}
rebox();

if (isMainThread) {
  process.on('SIGUSR1', () => process.exit(1));
  process.stdin.on('data', () => process.exit(0));
  new Worker(__filename).on('message', () => console.log('ready'));
} else parentPort.postMessage('ready');
