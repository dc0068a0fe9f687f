// node node.js FOLDER: records plant.js in Node, with secrets in Node's own places too.
'use strict';
const { EventEmitter } = require('events');
const { Session } = require('inspector/promises');
const vm = require('vm');
const record = require('./record');
const { secret, email, list, payload, step } = require('./plant')();

process.env.API_KEY = secret('environment');
exports[email('export')] = list();
module[email('module')] = list();
const bus = new EventEmitter().setMaxListeners(0);
const contexts = [];

async function main() {
  const keeper = 'const kept = []; export function keep(rows) { kept.push(rows); }';
  const imported = await import(`data:text/javascript,${keeper} const rows = []; export { rows as "${email('esexport')}" }; // ${secret('import')}`);
  const session = new Session();
  session.connect();
  session.send = session.post;
  await record(session, () => {
    step();
    imported.keep(payload());
    imported[email('esexport')].push(payload());
    const rows = payload();
    bus.on(email('event'), () => rows);
    performance.mark(secret('mark'), { detail: payload() });
    const options = { name: email('context'), origin: `https://example.com/?${secret('origin')}` };
    contexts.push(vm.createContext({ [email('sandbox')]: payload() }, options));
  }, process.argv[2]);
}

main();
