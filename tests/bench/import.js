// An import that parses a million lines, groups them by customer, and then writes each group out and lets go of it.
'use strict';

const LINES = 1_000_000;
const byCustomer = new Map();

function parse(line) {
  const [id, customer, cents, note] = line.split(',');
  return { id: Number(id), customer, cents: Number(cents), note: note.toUpperCase() };
}

async function main() {
  for (let i = 0; i < LINES; i++) {
    const row = parse(`${i},c${i % 50_000},${(i * 7) % 9000},leave at door ${i}`);
    if (!byCustomer.has(row.customer)) byCustomer.set(row.customer, []);
    byCustomer.get(row.customer).push(row);
    if (i % 10_000 === 0) await new Promise(setImmediate);
  }
  let characters = 0;
  for (const [customer, rows] of byCustomer) {
    characters += JSON.stringify(rows).length;
    byCustomer.delete(customer);
  }
  console.log(characters);
}

main();
