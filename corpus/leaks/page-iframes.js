'use strict';
// A preview's frame listens to the page around it, so the page keeps every frame that it has removed.
const { runPage } = require('./lib/browser');

function app({ FIXED }) {
  const stage = document.getElementById('app');
  return function round() {
    const frame = document.createElement('iframe');
    stage.replaceChildren(frame);
    const script = frame.contentDocument.createElement('script');
    script.textContent = `function fitPreview() { document.title = innerWidth; } ${FIXED ? 'self' : 'parent'}.addEventListener('resize', fitPreview);`;
    frame.contentDocument.body.append(script);
  };
}

runPage({ app, rounds: 8, warmup: 4 });
