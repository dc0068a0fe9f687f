// Connections to a page's workers and frames from other sites, each of which has a heap of its own.
'use strict';
const { EventEmitter } = require('node:events');
const { listenTo } = require('./heap.js');

/**
 * @typedef {import('./heap.js').Connection} Connection
 * @typedef {Connection & { name: string, hasEnded: boolean }} Target
 */

/**
 * Neither Playwright nor Puppeteer gives a session for every target, so the page's session carries their messages.
 * @param {Connection} page @param {string} sessionId @param {string} name
 * @returns {Target}
 */
function tunnel(page, sessionId, name) {
  const events = new EventEmitter();
  /** @type {Map<number, (reply: { result?: unknown, error?: { message: string } }) => void>} */
  const unanswered = new Map();
  let lastId = 0;
  /** @type {Target} */
  const target = {
    name,
    hasEnded: false,
    on: listenTo(events),
    send: (method, params) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        unanswered.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
        page.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method, params }) }).catch(reject);
      }),
  };
  page.on('Target.receivedMessageFromTarget', (event) => {
    if (event.sessionId !== sessionId) return;
    const message = JSON.parse(event.message);
    if (message.method) events.emit(message.method, message.params);
    unanswered.get(message.id)?.(message);
    unanswered.delete(message.id);
  });
  page.on('Target.detachedFromTarget', (event) => {
    if (event.sessionId !== sessionId) return;
    target.hasEnded = true;
    for (const answer of unanswered.values()) answer({ error: { message: `${name} has ended` } });
  });
  return target;
}

/** @param {string} url */
const originOf = (url) => (URL.canParse(url) ? new URL(url).origin : '');

/** Gives a function that lists the targets that run at that time. @param {Connection} page */
async function followTargets(page) {
  /** @type {Target[]} */
  const targets = [];
  page.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, url } }) => {
    const origin = originOf(url) && ` from ${originOf(url)}`;
    targets.push(tunnel(page, sessionId, `the ${type.replace('_', ' ')}${origin}`));
  });
  await page.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: false });
  // A shared worker belongs to the origin, so it is not attached with the page's own.
  const { targetInfo: tab } = await page.send('Target.getTargetInfo');
  page.on('Target.targetCreated', ({ targetInfo: { targetId, url, browserContextId } }) => {
    if (browserContextId === tab.browserContextId && originOf(url) === originOf(tab.url))
      page.send('Target.attachToTarget', { targetId, flatten: false }).catch(() => {}); // it has ended
  });
  await page.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'shared_worker' }] });
  return () => targets.filter((target) => !target.hasEnded);
}

module.exports = { followTargets };
