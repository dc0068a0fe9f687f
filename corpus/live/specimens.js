'use strict';
// node specimens.js FILE
// Holds a web app and many kinds of object, writes V8's snapshot to FILE, and stops itself for a direct read.
const v8 = require('v8');
const { AsyncLocalStorage } = require('async_hooks');
const express = require('express');

class Account extends Map {
  static open = new Set();
  #owner;
  constructor(owner) {
    super([[owner, { since: new Date(0) }]]);
    this.#owner = owner;
    this[3] = new RangeError(owner, { cause: [owner] });
    Account.open.add(this);
  }
  get owner() {
    return this.#owner;
  }
}

function caught() {
  try {
    throw new Account('thrown');
  } catch (account) {
    return () => account;
  }
}

function* pages(size) {
  for (let page = [size]; ; page = [page]) yield () => page;
}

class Specimens {
  app = express().use(express.json()).get('/accounts/:id', (request, response) => response.json(request.params));
  accounts = Array.from({ length: 500 }, (_, i) => new Account(`owner ${i} \u00e9\u4e2d`.slice(0, 8 + (i % 6))));
  byOwner = Object.fromEntries(this.accounts.map((account) => [account.owner, account]));
  numbers = [-(2n ** 200n), 0.5, [1.5, 2.5], new Float32Array(300), Buffer.alloc(70_000)];
  texts = ['x'.repeat(5000), 'y'.repeat(40).slice(3), Buffer.alloc(2e6, 'z').toString('latin1'), /a(?<b>c)/gu];
  holes = Object.assign([null, undefined, true], { 9: {}, 4_000_000_000: {} });
  others = [caught(), pages(3).next().value, new AsyncLocalStorage(), new URL('file:///a?b=c'), new Intl.NumberFormat('en')];
  odd = [Object.create(null), Object.freeze([{}]), Object.seal({ 0: {} }), { [Symbol.toStringTag]: 'Tagged' }, caught.bind({}, {})];
}

globalThis.specimens = new Specimens();
setImmediate(() => {
  process.kill(process.pid, 0); // so that nothing is left to compile after the snapshot
  v8.writeHeapSnapshot(process.argv[2]);
  process.kill(process.pid, 'SIGSTOP');
});
