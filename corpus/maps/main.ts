// Keeps one of everything in store.ts alive, and leaks sessions with each call of `grow`.
import * as store from './store';

const keptThings = [
  new store.Bare(), new store.Derived(), new store.Assigned(), new (store.OldStyle as any)(),
  store.arrowTyped, store.arrowBare, store.arrowAsync, store.expression, store.handlers, store.walk,
  store.remember, store.makeCounter, store.makeCounter('hit'), store.makeQueue, store.makeQueue('job'),
];
let nextId = 0;

function growCache(count: number) {
  for (let i = 0; i < count; i++) store.remember(nextId++);
  return keptThings.length;
}
(globalThis as any).grow = growCache;
