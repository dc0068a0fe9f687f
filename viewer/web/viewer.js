// Takes files, has the report made of them, and shows it with the inspector.
import { byId, el, inspector } from '../../render/web/dom.js';
import { percentText } from '../../render/web/label.js';
import { showReport } from '../../render/web/page.js';
import { Engine } from './engine.js';
import { filesOfDrop, filesOfPicker, sortFiles } from './files.js';
import { HeapInspector } from './inspector.js';

/** @import { PageData } from '../../render/web/data.js' */
/** @import { Chosen, Given } from './files.js' */
/** @import { Progress } from '../worker.js' */

/** @type {Engine | null} */
let engine = null;
/** @type {Chosen} */
let chosen = sortFiles([]);

/** @param {'welcome' | 'opening' | 'report'} screen */
function showScreen(screen) {
  for (const id of ['welcome', 'opening', 'report']) byId(id).hidden = id !== screen;
  byId('start').hidden = screen === 'report';
  if (screen === 'report') return;
  inspector.current?.show('');
  byId('report').replaceChildren();
  document.title = 'heapflame viewer';
}

/** @param {string} message Or '' for none. */
function welcome(message, isFailure = false) {
  engine?.close();
  Object.assign(byId('message'), {
    textContent: message,
    hidden: !message,
    className: isFailure ? 'failure' : 'quiet',
  });
  showScreen('welcome');
}

/** @param {Progress} progress */
function showProgress(progress) {
  /** @type {HTMLProgressElement} */
  const bar = byId('progress');
  if (progress.file === null) bar.removeAttribute('value');
  else bar.value = progress.share;
  byId('activity').textContent =
    progress.file === null
      ? 'Working out what holds what…'
      : `Reading ${progress.file}, ${percentText(progress.share, 1)}`;
}

/** The data that render/page.c wrote into a report. It has no `<` of its own. @param {string} html @returns {PageData} */
function dataOfReport(html) {
  const start = html.indexOf('>', html.indexOf('id="data"')) + 1;
  return JSON.parse(html.slice(start, html.indexOf('<', start)));
}

/** @param {Blob} page */
function viewerButtons(page) {
  const save = () => {
    const link = el('a', { href: URL.createObjectURL(page), download: 'heapflame-report.html' });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return [
    el(
      'button',
      { id: 'save', onclick: save, title: 'One small file to pass on, without the heap or its strings' },
      'Save report',
    ),
    el(
      'button',
      { id: 'open', onclick: () => byId('file-picker').click(), title: 'Other files, or source maps for these' },
      'Open…',
    ),
  ];
}

async function openChosen() {
  engine?.close();
  const own = (engine = new Engine(chosen.files, showProgress));
  const reading = chosen.mapFolders.length ? { 'source-maps': chosen.mapFolders } : {};
  byId('message').hidden = true;
  showScreen('opening');
  showProgress({ file: chosen.inputs[0], share: 0 });
  try {
    const page = await own.ask('report', { files: chosen.inputs, ...reading });
    const data = dataOfReport(await page.text());
    if (own.isClosed) return;
    history.replaceState(null, '', '#');
    byId('report').append(/** @type {HTMLTemplateElement} */ (byId('page')).content.cloneNode(true));
    showScreen('report');
    const heap = new HeapInspector(own, data.snapshot, chosen.inputs, reading);
    inspector.current = heap;
    byId('maker').after(el('span', 'viewer-buttons', ...heap.entrances(), ...viewerButtons(page), byId('theme')));
    document.title = `${data.title} · heapflame`;
    showReport(data);
    // Judging a series keeps no heap, so its newest is loaded while the reader looks at the verdict.
    if (data.facts.series) heap.ask('why', { target: '@1', limit: 1 }).catch(() => {});
  } catch (error) {
    if (!own.isClosed) welcome(/** @type {Error} */ (error).message, true);
  }
}

/** New inputs replace the old ones. Source maps are added, before their inputs or after. @param {Given[]} given */
function take(given) {
  const added = sortFiles(given);
  if (!added.inputs.length && !added.mapFolders.length) {
    if (given.length) welcome('That folder has no snapshot, profile or source map.', true);
    return;
  }
  const kept = added.inputs.length && chosen.inputs.length ? sortFiles([]) : chosen;
  chosen = {
    files: new Map([...kept.files, ...added.files]),
    inputs: [...kept.inputs, ...added.inputs],
    mapFolders: [...new Set([...kept.mapFolders, ...added.mapFolders])],
  };
  if (chosen.inputs.length) openChosen();
  else welcome('The source maps are ready. Now add the snapshot or the profile.');
}

for (const id of ['file', 'folder']) {
  /** @type {HTMLInputElement} */
  const picker = byId(`${id}-picker`);
  byId(`choose-${id}`).onclick = () => picker.click();
  picker.onchange = () => {
    take(filesOfPicker(picker));
    picker.value = '';
  };
}
byId('cancel').onclick = () => {
  chosen = sortFiles([]);
  welcome('');
};
addEventListener('dragover', (event) => {
  event.preventDefault();
  document.body.classList.toggle('dragging', event.dataTransfer?.types.includes('Files'));
});
addEventListener('dragleave', () => document.body.classList.remove('dragging'));
addEventListener('drop', (event) => {
  event.preventDefault();
  document.body.classList.remove('dragging');
  if (event.dataTransfer)
    filesOfDrop(event.dataTransfer).then(take, () =>
      welcome('The browser would not list that folder. Use "Choose a folder".', true),
    );
});
