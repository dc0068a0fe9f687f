// Loads a snapshot with Chrome DevTools' own engine, on two threads as the browser does, and lists its views.
import { createReadStream } from 'node:fs';
import { Worker, isMainThread, workerData } from 'node:worker_threads';
import { createGunzip } from 'node:zlib';
import { HeapSnapshotLoader, SecondaryInitManager } from './engine/devtools.mjs';

const NO_DISTANCE = -5;

export async function load(path) {
  const {port1, port2} = new MessageChannel();
  const worker = new Worker(new URL(import.meta.url), {
    workerData: port2,
    transferList: [port2],
    resourceLimits: {maxOldGenerationSizeMb: 16384},
  });
  const loader = new HeapSnapshotLoader({sendEvent() {}});
  let input = createReadStream(path, {highWaterMark: 1 << 20});
  if (path.endsWith('.gz')) input = input.pipe(createGunzip());
  for await (const chunk of input.setEncoding('utf8')) loader.write(chunk);
  loader.close();
  const snapshot = await loader.buildSnapshot(port1);
  await worker.terminate();
  return snapshot;
}

export const views = {
  * stats(snapshot) {
    yield {nodes: snapshot.nodeCount, ...snapshot.getStatistics()};
  },
  * classes(snapshot) {
    const rows = Object.entries(snapshot.getAggregatesByClassKey(false, 'allObjects'));
    for (const [key, row] of rows.sort((a, b) => b[1].maxRet - a[1].maxRet)) {
      yield {name: row.name, key, count: row.count, shallow: row.self, retained: row.maxRet, distance: row.distance};
    }
  },
  * objects(snapshot) {
    const node = snapshot.createNode(0);
    const dominator = snapshot.createNode(0);
    for (let ordinal = 0; ordinal < snapshot.nodeCount; ordinal++) {
      node.nodeIndex = ordinal * snapshot.nodeFieldCount;
      dominator.nodeIndex = snapshot.dominatorsTree[ordinal] * snapshot.nodeFieldCount;
      yield {
        id: node.id(),
        class: node.className(),
        shallow: node.selfSize(),
        retained: node.retainedSize(),
        distance: node.distance() === NO_DISTANCE ? null : node.distance(),
        dominator: dominator.id(),
      };
    }
  },
  * diff(older, newer) {
    const baseline = older.aggregatesForDiff(newer.interfaceDefinitions());
    for (const [key, row] of Object.entries(newer.calculateSnapshotDiff(0, baseline))) {
      yield {
        name: row.name,
        key,
        added: row.addedCount,
        removed: row.removedCount,
        added_bytes: row.addedSize,
        removed_bytes: row.removedSize,
      };
    }
  },
};

console.warn = () => {}; // the engine lists every object that nothing holds
if (!isMainThread) new SecondaryInitManager(workerData);
