'use strict';
// Two unrelated bugs: finished uploads stay in a Map, and an audit trail is sent but never emptied.
const { run, text, FIXED } = require('./lib/harness');

class UploadService {
  constructor() { this.finishedUploads = new Map(); }
  finish(id) { this.finishedUploads.set(id, { id, preview: text(1500, id) }); }
  collect(id) {
    const upload = this.finishedUploads.get(id);
    if (FIXED) this.finishedUploads.delete(id);
    return upload;
  }
}
class Auditor {
  constructor() {
    this.auditTrail = [];
    this.sent = 0;
  }
  record(action) { this.auditTrail.push({ action, at: Date.now() }); }
  flush() {
    this.sent += this.auditTrail.length;
    if (FIXED) this.auditTrail = [];
  }
}

const uploads = new UploadService();
const auditor = new Auditor();
run({
  round(i) {
    uploads.finish(i);
    uploads.collect(i);
    auditor.record(text(500, i));
    if (i % 20 === 0) auditor.flush();
  },
});
