// A program with one holder of each shape that the owner tree and `why` have a rule for.
import { runProgram } from './snapshots.mjs';

export const SECRET = 'hunter2';

const app = `const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const secret = (i) => text(200, ['hunter', 2, i].join(''));
class Session { constructor(i) { this.token = secret(i); } }
class Account { constructor() { this.history = many(20, (i) => i + 0.5); } }
class Edit { constructor(previous) { this.previous = previous; } }
class Question { constructor(answer) { this.answer = answer; } }
class Answer { constructor(question) { this.question = question; } }
class Socket {}
class Trace { constructor() { this.bytes = new ArrayBuffer(50000); } }
class Settings { constructor() { this.bytes = new ArrayBuffer(70000); } }
class Draft {}
class Plugin {}

const sessions = new Map(many(2000, (i) => [secret(-i), new Session(i)]));
const guests = many(3, (i) => new Session(5000 + i));
const accounts = Object.fromEntries(many(100, (i) => [secret(i).slice(0, 12) + i, new Account()]));
const api = { ${[...'ABCDEFGHIJKLMNOPQRST'].map((letter) => `call${letter}() {}`).join(', ')} };
let undo = null, dialogue = null;
for (let i = 0; i < 6000; i++) undo = new Edit(undo);
for (let i = 0; i < 500; i++) dialogue = new Question(new Answer(dialogue));
const sockets = [new Socket()];
const traces = new WeakMap([[sockets[0], new Trace()]]);
const primary = { settings: new Settings() }, backup = { settings: primary.settings };
const drafts = [new Draft()], draftRef = new WeakRef(drafts[0]);
function createIndex() {
  const postings = new ArrayBuffer(300000);
  return { search() { return postings; }, size() { return postings; } };
}
const index = createIndex();
const tags = new Set([text(30, 'red'), text(30, 'green')]);
const copies = many(50, () => text(500, 'copy'));
const etags = many(4, (i) => text(100000, 'page' + i).slice(0, 24));
const patterns = [new RegExp(secret(1).slice(0, 12))];
const reloaded = many(3, () => (delete require.cache[require.resolve('./theme.js')], require('./theme.js')));
require('pool');
globalThis.plugins = many(5, () => new Plugin());
exports.keep = () => [sessions, guests, accounts, api, undo, dialogue, sockets, traces, primary, backup, drafts,
  draftRef, index, tags, copies, etags, patterns, reloaded];
import('./lib/pages.mjs').then(() => setTimeout(snapshot));
`;

export const takeShopSnapshot = () =>
  runProgram({
    'app.js': app,
    'theme.js': 'const palette = new ArrayBuffer(40000); exports.colours = () => palette;',
    'lib/pages.mjs': 'export const rendered = [new ArrayBuffer(90000)];',
    'node_modules/pool/index.js': 'const idle = new ArrayBuffer(200000); exports.take = () => idle;',
  }).at(1);
