'use strict';
// Every instance registers in a static private field, and dispose() forgets to leave it.
const { run, text, FIXED } = require('./lib/harness');

class TextDocument {
  static #liveDocuments = new Set();
  #content;
  constructor(content) {
    this.#content = content;
    TextDocument.#liveDocuments.add(this);
  }
  get length() { return this.#content.length; }
  dispose() {
    this.disposed = true;
    if (FIXED) TextDocument.#liveDocuments.delete(this);
  }
}

run({ round(i) { new TextDocument(text(700, i)).dispose(); } });
