'use strict';
// Each dialog watches the root element for theme changes and never disconnects its observer.
const { runPage } = require('./lib/browser');

function app({ text, FIXED }) {
  function openDialog(id) {
    const element = document.getElementById('app').appendChild(document.createElement('dialog'));
    const model = { body: text(3000, id) };
    const observer = new window.MutationObserver(function onThemeChange() { element.textContent = model.body; });
    observer.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    return function close() {
      element.remove();
      if (FIXED) observer.disconnect();
    };
  }
  return (id) => openDialog(id)();
}

runPage({ app });
