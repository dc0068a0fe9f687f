// Adds zoom and search to the picture that render/svg.c draws, and fits it to the window.
/* global fitLabel, percentText, searchPattern, weightText */
(() => {
  const MARGIN = 12;
  const PADDING = 4;
  const picture = /** @type {SVGSVGElement} */ (document.querySelector('svg'));
  const group = /** @type {Element} */ (document.getElementById('frames'));
  const drawnWidth = picture.width.baseVal.value;

  /** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Partial<HTMLElementTagNameMap[T]>} properties */
  const html = (tag, properties = {}) =>
    /** @type {HTMLElementTagNameMap[T]} */ (Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', tag), properties));

  // Depth first, so a frame's descendants follow it.
  const frames = [...group.querySelectorAll('svg')].map((element) => {
    const { span = '', name = '', detail = '', amount = '' } = element.dataset;
    const [start, width] = span.split(' ').map(Number);
    const [, text, title] = element.children;
    const words = `${name}\n${title.textContent?.split('\n')[0]}`;
    return { element, text, start, width, y: element.y.baseVal.value, name, detail, amount, words };
  });
  if (!frames.length) return;

  const ruler = /** @type {CanvasRenderingContext2D} */ (html('canvas').getContext('2d'));
  ruler.font = `12px ${getComputedStyle(frames[0].text).fontFamily}`;
  const matched = html('output', { id: 'matched' });
  const reset = html('button', { id: 'reset', textContent: 'Reset zoom', onclick: () => zoom(frames[0]) });
  const input = html('input', { id: 'search', type: 'search', placeholder: 'Search (regex)', oninput: search });
  const controls = document.createElementNS('http://www.w3.org/2000/svg', 'foreignObject');
  controls.id = 'controls';
  controls.setAttribute('y', '9');
  controls.setAttribute('height', '30');
  controls.appendChild(html('div')).append(matched, reset, input);
  picture.append(controls);
  let zoomed = frames[0];

  /** @param {typeof zoomed} target */
  function zoom(target) {
    zoomed = target;
    const fullWidth = Math.max(drawnWidth, picture.clientWidth);
    picture.setAttribute('viewBox', `0 0 ${fullWidth} ${picture.viewBox.baseVal.height}`);
    controls.setAttribute('width', String(fullWidth - MARGIN));
    reset.hidden = target === frames[0];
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
    for (const frame of frames) {
      const match = input.value !== '' && frame !== frames[0] && matches(frame.words);
      frame.element.classList.toggle('match', match);
      if (!match || frame.start < covered) continue; // what is inside a match is counted already
      covered = frame.start + frame.width;
      sum += frame.width;
    }
    group.classList.toggle('searching', input.value !== '');
    const { unit, decimals } = picture.dataset;
    const share = percentText(sum, frames[0].width);
    const amount = unit === undefined ? `${share} of the width` : `${weightText(sum, { name: unit, decimals: Number(decimals) })} (${share})`;
    matched.textContent = input.value && (sum ? `Matched ${amount}` : 'No match');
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
  picture.setAttribute('preserveAspectRatio', 'xMinYMin');
  zoom(zoomed);
})();
