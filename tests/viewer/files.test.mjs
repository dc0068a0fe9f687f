// Which of the files that our commands keep are inputs, if they are dropped one by one or as their folder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sortFiles } from '../../viewer/web/files.js';

const inputsOf = (paths) => sortFiles(paths.map((path) => [path, new Blob()])).inputs;

for (const [command, inputs, others] of [
  ['diagnose', ['heap.1.heapsnapshot', 'heap.2.heapsnapshot'], ['heap.memory.csv', 'heap.outside.json', 'trace.json', 'diagnosis.json']],
  ['watch', ['thread1.900ms.heapprofile', 'thread1.1800ms.heapprofile'], ['heap.pb.gz']],
  ['peak', ['peak.heapprofile', 'peak.heapsnapshot'], []],
])
  test(`what ${command} keeps beside its inputs is not taken for one`, () => {
    const all = [...others, ...inputs, 'report.html', '.gitignore'];
    assert.deepEqual(inputsOf(all), inputs);
    assert.deepEqual(inputsOf(all.map((name) => `kept/${name}`)), ['kept']);
  });
