'use strict';
// Hidden elements stay attached to the document.
const { runPage } = require('./lib/browser');
function app({ text, FIXED }) {
  const tray = document.body.appendChild(Object.assign(document.createElement('section'), { id: 'toast-tray' }));
  return (i) => {
    const el = document.createElement('div');
    el.className = 'toast';
    el.innerHTML = `<b>Saved</b><p>${text(200, i)}</p><ul>${'<li><a href="#">undo</a></li>'.repeat(6)}</ul>`;
    tray.append(el);
    if (FIXED) el.remove(); else el.hidden = true;
  };
}
runPage({ app });
