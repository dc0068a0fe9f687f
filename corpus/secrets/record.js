// Writes every kind of recording over the DevTools protocol: three snapshots, and in profiles/ the rest.
'use strict';
const fs = require('fs');
const path = require('path');

// `session` has `send`, `on` and `off`; `step` makes the program grow.
module.exports = async function record(session, step, folder) {
  const profiles = path.join(folder, 'profiles');
  fs.mkdirSync(profiles, { recursive: true });
  async function save(file, method) {
    const chunks = [];
    const keep = (event) => chunks.push((event.params ?? event).chunk);
    session.on('HeapProfiler.addHeapSnapshotChunk', keep);
    await session.send(method);
    session.off('HeapProfiler.addHeapSnapshotChunk', keep);
    fs.writeFileSync(file, chunks.splice(0).join(''));
  }
  const saveProfile = async (name, method) => fs.writeFileSync(path.join(profiles, name), JSON.stringify((await session.send(method)).profile));

  await session.send('HeapProfiler.enable');
  for (const number of [1, 2, 3]) {
    await step();
    await save(path.join(folder, `${number}.heapsnapshot`), 'HeapProfiler.takeHeapSnapshot');
  }
  await session.send('Profiler.enable');
  await session.send('Profiler.setSamplingInterval', { interval: 50 });
  await session.send('Profiler.start');
  await session.send('HeapProfiler.startSampling', { samplingInterval: 1024 });
  await step();
  await saveProfile('app.heapprofile', 'HeapProfiler.stopSampling');
  await saveProfile('app.cpuprofile', 'Profiler.stop');
  await session.send('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });
  await step();
  await save(path.join(profiles, 'app.heaptimeline'), 'HeapProfiler.stopTrackingHeapObjects');
};
