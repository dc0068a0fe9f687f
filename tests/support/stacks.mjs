// Writes small allocation profiles whose answers can be checked at a glance.
import { writeFileSync } from 'node:fs';

// Each stack is [frames, bytes]; a frame is a name, or [name, url, line]. Returns the path.
export function writeProfile(path, stacks) {
  let id = 0;
  const node = ([functionName, url = '', line = 0]) => ({
    callFrame: { functionName, url, scriptId: '1', lineNumber: line - 1, columnNumber: 0 },
    selfSize: 0,
    id: ++id,
    children: [],
  });
  const head = node(['(root)']);
  const known = new Map();
  for (const [frames, bytes] of stacks) {
    let parent = head;
    for (const frame of frames) {
      const key = JSON.stringify([parent.id, frame]);
      if (!known.has(key)) {
        known.set(key, node([frame].flat()));
        parent.children.push(known.get(key));
      }
      parent = known.get(key);
    }
    parent.selfSize += bytes;
  }
  writeFileSync(path, JSON.stringify({ head, samples: [] }));
  return path;
}

// 1 MB: main > load > parse 500 kB, main > load 100 kB, main > render > parse 150 kB, and so on.
export const app = [
  [['main', 'load', ['parse', '/srv/app/parse.js', 7]], 500_000],
  [['main', 'load'], 100_000],
  [['main', 'render', ['parse', '/srv/app/parse.js', 7]], 150_000],
  [['main', 'render', 'paint'], 50_000],
  [['timer', 'tick'], 199_900],
  [['timer', 'speck'], 100],
];

export const MARKUP = 'Odd</script><img id=injected src=x>]]>&"\'';
