// The panel beside the report: where the focus and the scrolling go as it opens, changes and closes.
import { byId } from '../../render/web/dom.js';

/** @typedef {{body: HTMLElement, scrollTop: number, focused: Element | null}} Answer As it was left, for Back. */

/** Below this width, inspector.css has the panel cover the report. */
const coversReport = matchMedia('(max-width: 900px)');
/** A key scrolls by less than a screen, so that the reader keeps a few rows. */
const PAGE_SHARE = 0.85;
/** @type {Record<string, number>} */
const PAGE_KEYS = { PageUp: -1, PageDown: 1 };

/** @type {HTMLElement} */
const panel = byId('inspector');
/** @type {Answer | null} */
let shown = null;
/** @type {Element | null} What had the focus before the panel opened. */
let opener = null;

function keepFocusOffCoveredReport() {
  byId('report').inert = !panel.hidden && coversReport.matches;
}

/** The report is laid out anew at its other width, so this keeps the opener where it was on the screen. @param {boolean} isOpen */
function setOpen(isOpen) {
  const top = opener?.getBoundingClientRect().top ?? 0;
  panel.hidden = !isOpen;
  keepFocusOffCoveredReport();
  if (byId('report').contains(opener)) scrollBy(0, (opener?.getBoundingClientRect().top ?? 0) - top);
}

function rememberPlace() {
  if (!shown) return;
  shown.scrollTop = shown.body.scrollTop;
  if (shown.body.contains(document.activeElement)) shown.focused = document.activeElement;
}

/** @param {Element | null} element */
const focus = (element) => element instanceof HTMLElement && element.focus({ preventScroll: true });

/** @param {HTMLElement} controls @param {Answer} answer @param {boolean} wantsText Whether its box takes the focus. */
export function showInPanel(controls, answer, wantsText) {
  rememberPlace();
  const wasOnCheckbox = panel.querySelector('[type=checkbox]:focus');
  if (panel.hidden) {
    opener = document.activeElement;
    setOpen(true);
  }
  shown = answer;
  panel.replaceChildren(controls, answer.body);
  answer.body.scrollTop = answer.scrollTop;
  const box = wantsText ? controls.querySelector('[type=search]') : null;
  focus((wasOnCheckbox && controls.querySelector('[type=checkbox]')) ?? answer.focused ?? box ?? answer.body);
}

export function closePanel() {
  if (panel.hidden) return;
  rememberPlace();
  shown = null;
  panel.replaceChildren();
  setOpen(false);
  focus(opener);
}

coversReport.onchange = keepFocusOffCoveredReport;
// Left to the browser, these would scroll the report whenever the focus is on a control or the answer is short.
panel.onkeydown = (event) => {
  if (!shown || !Object.hasOwn(PAGE_KEYS, event.key)) return;
  event.preventDefault();
  shown.body.scrollBy(0, PAGE_KEYS[event.key] * PAGE_SHARE * shown.body.clientHeight);
};
