// Prints the table in base/privacy.c: how surprising each letter is after another, in the words of
// the identifiers in the given source files.
//   node scripts/letter-pairs.mjs node_modules/typescript/lib/*.d.ts node_modules/@types/node/*.d.ts \
//     node_modules/{vue/dist/vue.global.js,react-dom/cjs/react-dom-client.development.js}
import { readFileSync } from 'node:fs';

const EDGE = 26; // a word's start or end
const names = new Set(process.argv.slice(2).flatMap((path) => readFileSync(path, 'utf8').match(/[A-Za-z]{3,}/g) ?? []));
const counts = Array.from({ length: EDGE + 1 }, () => new Array(EDGE + 1).fill(1));
for (const name of names) {
  for (const word of name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []) {
    const letters = [EDGE, ...[...word.toLowerCase()].map((letter) => letter.charCodeAt(0) - 97), EDGE];
    for (let i = 1; i < letters.length; i++) counts[letters[i - 1]][letters[i]]++;
  }
}
for (const row of counts) {
  const total = row.reduce((a, b) => a + b);
  const halfBits = row.map((count) => Math.min(25, Math.round(-2 * Math.log2(count / total))));
  console.log(`    "${halfBits.map((cost) => String.fromCharCode(97 + cost)).join('')}",`);
}
