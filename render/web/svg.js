// Adds zoom and search to the picture that render/svg.c draws, and fits it to the window.
import { fitLabel, percentText, searchPattern, weightText } from './label.js';

const MARGIN = 12;
const PADDING = 4;
const picture = /** @type {SVGSVGElement} */ (document.querySelector('svg'));
const group = /** @type {Element} */ (document.getElementById('frames'));
const header = /** @type {Element} */ (document.getElementById('header'));
const graphHeight = picture.height.baseVal.value - Number(picture.dataset.top);

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Partial<HTMLElementTagNameMap[T]>} properties */
const html = (tag, properties = {}) =>
  /** @type {HTMLElementTagNameMap[T]} */ (
    Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', tag), properties)
  );

// Depth first, so a frame's descendants follow it.
const frames = [...group.querySelectorAll('svg')].map((element) => {
  const { span = '', name = '', detail = '', amount = '' } = element.dataset;
  const [start, width, change] = span.split(' ').map(Number);
  const [, text, title] = element.children;
  const words = `${name}\n${title.textContent?.split('\n')[0]}`;
  return { element, text, start, width, change, y: element.y.baseVal.value, name, detail, amount, words };
});

const ruler = /** @type {CanvasRenderingContext2D} */ (html('canvas').getContext('2d'));
ruler.font = `12px ${getComputedStyle(frames[0].text).fontFamily}`;
const matched = html('output', { id: 'matched' });
const reset = html('button', { id: 'reset', textContent: 'Reset zoom', onclick: () => zoom(frames[0]) });
const input = html('input', { id: 'search', type: 'search', placeholder: 'Search (regex)', oninput: search });
const words = headerAsHtml();
const holder = document.createElementNS('http://www.w3.org/2000/svg', 'foreignObject');
holder.id = 'header';
holder.setAttribute('width', '100%');
holder.append(words);
header.replaceWith(holder);
let zoomed = frames[0];

/** The drawn header has a fixed width. This one wraps, and has the controls. */
function headerAsHtml() {
  const controls = html('div', { id: 'controls' });
  controls.append(matched, reset, input);
  const heading = html('div', { id: 'heading', textContent: document.querySelector('title')?.textContent });
  heading.append(' ', html('span', { className: 'quiet', textContent: header.querySelector('tspan')?.textContent }));
  const remarks = [...header.querySelectorAll(':scope > text.quiet')]
    .map(({ textContent }) => textContent?.trim())
    .join(' ');
  const legend = html('div', { id: 'legend', className: 'quiet' });
  for (const { textContent, previousElementSibling: before } of header.querySelectorAll('#legend text')) {
    const entry = legend.appendChild(html('span', { textContent }));
    const colour = before?.getAttribute('fill');
    if (colour) entry.style.borderLeft = `12px solid ${colour}`;
  }
  const all = html('div');
  all.append(heading, controls, html('div', { className: 'quiet', textContent: remarks }), legend);
  return all;
}

function fitHeader() {
  const top = words.offsetHeight;
  holder.setAttribute('height', String(top));
  group.setAttribute('transform', `translate(0 ${top})`);
  picture.setAttribute('height', String(top + graphHeight));
}

/** @param {typeof zoomed} target */
function zoom(target) {
  zoomed = target;
  const fullWidth = picture.clientWidth;
  reset.hidden = target === frames[0];
  fitHeader();
  const scale = (fullWidth - 2 * MARGIN) / target.width;
  for (const frame of frames) {
    const start = Math.max(frame.start, target.start);
    const width = (Math.min(frame.start + frame.width, target.start + target.width) - start) * scale;
    frame.element.style.display = width > 0 ? '' : 'none';
    if (width <= 0) continue;
    frame.element.classList.toggle('ancestor', frame.y < target.y);
    frame.element.setAttribute('x', String(MARGIN + (start - target.start) * scale));
    frame.element.setAttribute('width', String(width));
    frame.text.textContent = width > 20 ? fitLabel(frame, width - 2 * PADDING, ruler) : '';
  }
}

function search() {
  const matches = searchPattern(input.value);
  let covered = 0;
  let sum = 0;
  let change = 0;
  for (const frame of frames) {
    const match = input.value !== '' && frame !== frames[0] && matches(frame.words);
    frame.element.classList.toggle('match', match);
    if (!match || frame.start < covered) continue; // what is inside a match is counted already
    covered = frame.start + frame.width;
    sum += frame.width;
    change += frame.change;
  }
  group.classList.toggle('searching', input.value !== '');
  matched.textContent = input.value && matchText(sum, change, matches);
  fitHeader();
}

/** @param {number} sum @param {number} change NaN unless this is a differential. @param {(text: string) => boolean} matches */
function matchText(sum, change, matches) {
  const unit = JSON.parse(picture.dataset.unit ?? '');
  const mayBeMore = frames.some(({ element, words }) => 'pruned' in element.dataset && !matches(words));
  if (!sum) return mayBeMore ? 'No match in the frames drawn' : 'No match';
  const share = percentText(sum, frames[0].width);
  if (Number.isNaN(change)) return `Matched ${mayBeMore ? 'at least ' : ''}${weightText(sum, unit)} (${share})`;
  return `Matched ${change > 0 ? '+' : ''}${change ? weightText(change, unit) : 'no change'}${mayBeMore ? ' in the frames drawn' : ''} (${share} of the width)`;
}

for (const frame of frames) frame.element.onclick = () => zoom(frame);
addEventListener('keydown', (event) => {
  if (event.key === 'Escape') {
    input.value = '';
    search();
    zoom(frames[0]);
  } else if (event.key === '/' && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});
addEventListener('resize', () => zoom(zoomed));
picture.setAttribute('width', '100%');
picture.removeAttribute('viewBox');
zoom(zoomed);
