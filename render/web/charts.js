// Draws sizes over a series of snapshots, and a process's memory over time.
import { bytesText } from './data.js';
import { el } from './dom.js';

/** @import { MemorySample } from './data.js' */

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Element | string)[]} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Bytes in each snapshot, on an axis that starts at zero. @param {number[]} sizes @param {string[]} names Of the snapshots. */
export function sizeChart(sizes, names) {
  const [width, top, floor, inset] = [340, 18, 78, 28];
  const peak = Math.max(1, ...sizes);
  const points = sizes.map((bytes, i) => [
    inset + (i * (width - 2 * inset)) / Math.max(1, sizes.length - 1),
    floor - (bytes / peak) * (floor - top),
  ]);
  const texts = sizes.map((bytes) => bytesText(bytes));
  const stride = Math.ceil(sizes.length / 5);
  const marks = points.flatMap(([x, y], i) => {
    const dot = shape(
      'circle',
      { cx: x, cy: y, r: 3 },
      shape('title', {}, names.length === sizes.length ? `${names[i]}: ${texts[i]}` : texts[i]),
    );
    const fromEnd = sizes.length - 1 - i;
    const isLabelled = i === 0 || (fromEnd % stride === 0 && i >= stride);
    return isLabelled
      ? [dot, shape('text', { x, y: y - 8 }, texts[i]), shape('text', { x, y: floor + 14, class: 'tick' }, `#${i + 1}`)]
      : [dot];
  });
  return shape(
    'svg',
    { class: 'chart', viewBox: `0 0 ${width} ${floor + 18}`, role: 'img', 'aria-label': texts.join(', then ') },
    shape('polygon', { points: [[inset, floor], ...points, [width - inset, floor]].join(' ') }),
    shape('line', { x1: 0, x2: width, y1: floor, y2: floor }),
    shape('polyline', { points: points.join(' ') }),
    ...marks,
  );
}

/** Round numbers from zero, about `count` of them, none above `most`. @param {number} most @param {number} count */
function ticksUpTo(most, count) {
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * ([1, 2, 5].find((factor) => most / (factor * power) <= count) ?? 10);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, i) => Number((i * step).toPrecision(12)));
}

/** @typedef {(earlier: number, later: number) => number} Chooser Which of a line's values goes beside its name. */

/**
 * RSS, the heap, and external or live memory, with a dotted line where each snapshot ended.
 * @param {MemorySample[]} samples @param {number} width @param {Chooser} choose
 */
function drawMemory(samples, width, choose) {
  const [left, right, top, floor, labelHeight] = [56, width - 120, 10, 150, 13];
  const lines = /** @type {const} */ ([
    ['rss', 'RSS'],
    ['heap', 'Heap'],
    ['external', 'External'],
    ['live', 'Live'],
  ])
    .map(([key, name]) => ({
      key,
      name,
      points: samples.flatMap((sample) =>
        typeof sample[key] === 'number' ? [[sample.time_ms / 1000, sample[key]]] : [],
      ),
    }))
    .filter(({ points }) => points.length);
  const duration = Math.max(0.001, samples[samples.length - 1].time_ms / 1000);
  const peak = Math.max(10, ...lines.flatMap(({ points }) => points.map(([, bytes]) => bytes)));
  const x = (/** @type {number} */ seconds) => left + (seconds / duration) * (right - left);
  const y = (/** @type {number} */ bytes) => floor - (bytes / peak) * (floor - top);
  const [timeUnit, timeName] = duration > 18_000 ? [3600, 'h'] : duration > 600 ? [60, 'min'] : [1, 's'];
  const axes = [
    ...ticksUpTo(peak, 5).flatMap((bytes) => [
      shape('line', { x1: left, x2: right, y1: y(bytes), y2: y(bytes) }),
      shape('text', { class: 'tick size', x: left - 6, y: y(bytes) + 4 }, bytesText(bytes)),
    ]),
    ...ticksUpTo(duration / timeUnit, width / 110).map((time) =>
      shape('text', { class: 'tick', x: x(time * timeUnit), y: floor + 15 }, `${time} ${timeName}`),
    ),
    ...samples
      .filter((sample) => sample.ends_snapshot)
      .map(({ time_ms: ms }) =>
        shape('line', { class: 'snapshot', x1: x(ms / 1000), x2: x(ms / 1000), y1: top, y2: floor }),
      ),
  ];
  const ends = (/** @type {(typeof lines)[0]} */ { points }) => [
    points[0][1],
    points.map(([, bytes]) => bytes).reduce((a, b) => choose(a, b)),
  ];
  let lowestFree = floor; // lines that end together would write over each other's names
  const drawn = lines
    .toSorted((a, b) => ends(a)[1] - ends(b)[1])
    .map((line) => {
      const at = Math.min(lowestFree, y(ends(line)[1]) + 4);
      lowestFree = at - labelHeight;
      return shape(
        'g',
        { class: line.key },
        shape('polyline', {
          points: line.points.map(([seconds, bytes]) => [x(seconds).toFixed(1), y(bytes).toFixed(1)]).join(' '),
        }),
        shape('text', { class: 'name', x: right + 8, y: at }, `${line.name} ${bytesText(ends(line)[1])}`),
      );
    });
  const summary = lines
    .map(
      (line) =>
        `${line.name} from ${ends(line)
          .map((bytes) => bytesText(bytes))
          .join(' to ')}`,
    )
    .join('; ');
  return shape(
    'svg',
    { class: 'chart memory', viewBox: `0 0 ${width} ${floor + 20}`, role: 'img', 'aria-label': summary },
    ...axes,
    ...drawn,
  );
}

/** It is drawn anew for each width, so that its words keep their size. @param {MemorySample[]} samples @param {Chooser} choose */
export function memoryChart(samples, choose = (_, later) => later) {
  const frame = el('div', {}, drawMemory(samples, 1200, choose));
  const redraw = () => frame.replaceChildren(drawMemory(samples, Math.max(300, frame.clientWidth), choose));
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(frame);
  return frame;
}
