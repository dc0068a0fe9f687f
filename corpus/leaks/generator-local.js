'use strict';
// A local of a suspended async generator.
const { run, text, FIXED } = require('./lib/harness');
async function* crawl() {
  const visitedPages = [];
  for (let n = 0; ; n++) {
    const page = { url: '/p/' + n, html: text(900, n) };
    visitedPages.push(page);
    if (FIXED && visitedPages.length > 20) visitedPages.shift();
    yield page.url;
  }
}
const pages = crawl();
run({ round: () => pages.next() });
