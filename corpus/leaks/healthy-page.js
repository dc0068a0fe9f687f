'use strict';
// HEALTHY. Each view cleans up its listener, timer and observer. The last ten views are kept, detached, for Back.
const { runPage } = require('./lib/browser');

function app({ text }) {
  const backStack = [];
  let leave = () => {};
  return function navigate(id) {
    leave();
    const view = document.createElement('article');
    for (let k = 0; k < 20; k++) view.appendChild(document.createElement('p')).textContent = text(100, id + '.' + k);
    document.getElementById('app').replaceChildren(view);
    const refresh = () => { view.title = String(Date.now()); };
    const timer = setInterval(refresh, 60000);
    const observer = new window.ResizeObserver(refresh);
    observer.observe(view);
    window.addEventListener('scroll', refresh);
    leave = () => {
      clearInterval(timer);
      observer.disconnect();
      window.removeEventListener('scroll', refresh);
      if (backStack.push(view) > 10) backStack.shift();
    };
  };
}

runPage({ app });
