// Writes the seeds, the files named seed-*. Every other file in these folders once found a fault.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { program } from '../../tests/support/synthetic.mjs';

/**
 * @param {string} target
 * @param {Record<string, string | Uint8Array>} seeds
 */
function write(target, seeds) {
  const folder = new URL(`${target}/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(seeds)) writeFileSync(new URL(`seed-${name}`, folder), bytes);
}

const { snapshot, ...arrays } = JSON.parse(`${program(1)}`);
write('snapshot', {
  one: `E\n${program(2)}`,
  series: `Y\n${program(5)}\f${program(3)}\f${program(1)}`,
  'cut-off': `F\n${program(1)}`.slice(0, -500),
  'header-last': `G\n${JSON.stringify({ ...arrays, snapshot })}`,
});

write('digits', {
  rows: '3,1,1,0,12,0,0\n,9,22,4294967295,123456789,4,0,0\n,'.repeat(4) + '0',
  unusual: ' 1 ,\r\n\t-2, 18446744073709551615,1234567890123456,'.repeat(3) + '7',
});

const json = '{"a":[1,-2.5e3,"[\\"\\ud83d\\ude00é😀",true,null],\r\n"b":{}}\n';
const utf16 = Buffer.from(`\ufeff${json}`, 'utf16le');
write('source', {
  bom: `\ufeff${json}`,
  utf16,
  'utf16-big-endian': Buffer.from(utf16).swap16(),
  'gzip-members': Buffer.concat([gzipSync(json.slice(0, 9)), gzipSync(json.slice(9))]),
  'zstd-in-gzip': gzipSync(execFileSync('zstd', { input: utf16 })),
  zstd: execFileSync('zstd', ['--no-check'], { input: json }),
});
