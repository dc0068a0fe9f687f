// Takes files, has the report made of them, and shows it with the inspector.
import { byId, el, inspector } from '../../render/web/dom.js';
import { percentText } from '../../render/web/label.js';
import { amend, showReport } from '../../render/web/page.js';
import { forPage } from './advice.js';
import { Engine } from './engine.js';
import { filesOfDrop, filesOfPicker, foldersOfMaps, sortFiles } from './files.js';
import { HeapInspector } from './inspector.js';

/** @import { PageData } from '../../render/web/data.js' */
/** @import { Chosen, Given } from './files.js' */
/** @import { Progress } from '../worker.js' */

/** @typedef {{engine: Engine, chosen: Chosen}} Reading */

/** @type {Reading | null} It stays until other files have made a report. */
let opened = null;
/** @type {Reading | null} */
let opening = null;
/** @type {Chosen['maps']} All that were given, since they outlast their inputs. */
const maps = new Map();

/** @param {'welcome' | 'opening' | 'report'} screen */
function showScreen(screen) {
  for (const id of ['welcome', 'opening', 'report']) byId(id).hidden = id !== screen;
  byId('start').hidden = screen === 'report';
  byId('notice').hidden = true;
}

/** Goes back to the open report, or else to the first screen. @param {string} message Or '' for none. */
function giveUp(message, isFailure = false) {
  opening?.engine.close();
  opening = null;
  showScreen(opened ? 'report' : 'welcome');
  Object.assign(byId('message'), { textContent: message, className: isFailure ? 'failure' : 'quiet' });
  Object.assign(byId('notice'), { hidden: !message, className: opened ? 'card over-report' : '' });
  byId('notice-buttons').hidden = !opened;
  if (opened) byId('report').before(byId('notice'));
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

/** The data that render/page.c wrote into a report. It has no `<` of its own. @param {string} html */
function dataOfReport(html) {
  const start = html.indexOf('>', html.indexOf('id="data"')) + 1;
  /** @type {PageData} */
  const data = JSON.parse(html.slice(start, html.indexOf('<', start)));
  data.facts.warnings = data.facts.warnings.map(forPage);
  data.facts.caveats = data.facts.caveats?.map(forPage);
  return data;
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

/** @param {Blob} page @param {PageData} data @param {HeapInspector} heap */
function replaceReport(page, data, heap) {
  const id = String(Math.random());
  history.replaceState(id, '', '#');
  byId('report').replaceChildren(/** @type {HTMLTemplateElement} */ (byId('page')).content.cloneNode(true));
  showScreen('report');
  inspector.current = heap;
  const entrances = heap.entrances(data.facts.has_detached_dom);
  byId('maker').after(el('span', 'viewer-buttons', ...entrances, ...viewerButtons(page), byId('theme')));
  document.title = `${data.title} · heapflame`;
  showReport(data, id);
}

/** @param {Chosen} chosen */
async function open(chosen) {
  opening?.engine.close();
  if (opened) amend({ inspect: '' });
  opened?.engine.stop(); // two heaps may not fit; it reads its own again if it is asked
  const engine = new Engine(new Map([...chosen.files, ...maps]), showProgress);
  opening = { engine, chosen };
  const reading = maps.size ? { 'source-maps': foldersOfMaps(maps) } : {};
  showScreen('opening');
  showProgress({ file: chosen.inputs[0], share: 0 });
  try {
    const page = await engine.ask('report', { files: chosen.inputs, ...reading });
    const data = dataOfReport(await page.text());
    if (engine.isClosed) return;
    opened?.engine.close();
    [opened, opening] = [opening, null];
    const heap = new HeapInspector(engine, data.snapshot, chosen.inputs, reading);
    replaceReport(page, data, heap);
    // Judging a series keeps no heap, so its newest is loaded while the reader looks at the verdict.
    if (data.facts.series) heap.ask('why', { target: '@1', limit: 1 }).catch(() => {});
  } catch (error) {
    if (!engine.isClosed) giveUp(/** @type {Error} */ (error).message, true);
  }
}

/** New inputs replace the old ones. Source maps are added, before their inputs or after. @param {Given[]} given */
function take(given) {
  const added = sortFiles(given);
  if (!added.inputs.length && !added.maps.size) {
    if (given.length) giveUp('That folder has no snapshot, profile or source map.', true);
    return;
  }
  // Inputs that bring their own maps may be of another build.
  if (added.inputs.length && added.maps.size) maps.clear();
  for (const [path, file] of added.maps) maps.set(path, file);
  const chosen = added.inputs.length ? added : (opening ?? opened)?.chosen;
  if (chosen) open(chosen);
  else giveUp('The source maps are ready. Now add the snapshot or the profile.');
}

for (const id of ['file', 'folder']) {
  /** @type {HTMLInputElement} */
  const picker = byId(`${id}-picker`);
  byId(`choose-${id}`).onclick = byId(`choose-other-${id}`).onclick = () => picker.click();
  picker.onchange = () => {
    take(filesOfPicker(picker));
    picker.value = '';
  };
}
byId('cancel').onclick = byId('dismiss').onclick = () => giveUp('');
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
      giveUp('The browser would not list that folder. Use "Choose a folder".', true),
    );
});
