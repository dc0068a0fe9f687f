// node page.js FOLDER: records plant.js in Chromium, with secrets in the DOM and in the page's addresses too.
'use strict';
const { launch, serve } = require('../leaks/lib/browser');
const plant = require('./plant');
const record = require('./record');

// Runs in the page.
function app({ secret, email, payload, step }) {
  const detached = [];
  const sheet = document.head.appendChild(document.createElement('style')).sheet;
  document.title = secret('title');
  document.cookie = `session=${secret('cookie')}`;
  localStorage.setItem(email('storagekey'), secret('storage'));
  function row() {
    const link = Object.assign(document.createElement('a'), {
      href: `/reset?token=${secret('href')}`, id: secret('id'), className: secret('classname'), title: secret('attribute'), rows: payload(),
    });
    link.setAttribute(`data-${secret('attributename')}`, email('dataset'));
    const input = document.createElement('input');
    input.setAttribute('value', secret('input'));
    link.append(secret('text'), document.createComment(secret('comment')), input);
    return link;
  }
  globalThis.grow = async () => {
    step();
    document.body.append(row());
    detached.push(row());
    const rows = payload();
    addEventListener(email('event'), () => rows);
    sheet.insertRule(`.${secret('selector')} { background: url(data:,${secret('css')}) }`);
    console.log(secret('console'), payload());
    const frame = Object.assign(document.createElement('iframe'), { name: secret('framename'), src: `/reset/SECRETroute48151623?sid=${secret('frame')}` });
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
    detached.push(frame.contentWindow.readRows);
    frame.remove();
  };
}

async function main() {
  const url = await serve({
    '/': '<!doctype html><link rel="icon" href="data:,"><body><script src="/app.js?key=SECRETscript"></script>',
    '/reset/SECRETroute48151623': '<script>const rows = new Array(20000).fill(1.5); function readRows() { return rows; }</script>',
    '/app.js': `(${app})((${plant})());`,
  });
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(`${url}?session=SECRETpage#SECREThash`);
    await record(await page.context().newCDPSession(page), () => page.evaluate('grow()'), process.argv[2]);
  } finally {
    await browser.close();
  }
  process.exit(0);
}

main();
