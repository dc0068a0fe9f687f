// What the page opens on: the leaks, the total, and who holds the most.
/* global report, byId, el, linkButton, locationLink, whyCommand, BYTES, exactly, countText, percentText, weightText */
/* exported showAnswer */
'use strict';

/** @param {number} part @param {number} all */
function shareBar(part, all) {
  const fill = el('i');
  fill.style.width = percentText(part, all);
  return el('div', 'bar', fill);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Element | string)[]} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Bytes in each snapshot, on an axis that starts at zero. @param {number[]} series */
function chart(series) {
  const [width, top, floor, inset] = [340, 18, 78, 28];
  const peak = Math.max(1, ...series);
  const points = series.map((bytes, i) => [inset + (i * (width - 2 * inset)) / (series.length - 1), floor - (bytes / peak) * (floor - top)]);
  const texts = series.map((bytes) => weightText(bytes, BYTES));
  const stride = Math.ceil(series.length / 5);
  const marks = points.flatMap(([x, y], i) => {
    const dot = shape('circle', { cx: x, cy: y, r: 3 }, shape('title', {}, `${report.facts.snapshots?.[i].name}: ${texts[i]}`));
    const fromEnd = series.length - 1 - i;
    const isLabelled = i === 0 || (fromEnd % stride === 0 && i >= stride);
    return isLabelled ? [dot, shape('text', { x, y: y - 8 }, texts[i]), shape('text', { x, y: floor + 14, class: 'tick' }, `#${i + 1}`)] : [dot];
  });
  return shape('svg', { class: 'chart', viewBox: `0 0 ${width} ${floor + 18}`, role: 'img', 'aria-label': texts.join(', then ') },
    shape('polygon', { points: [[inset, floor], ...points, [width - inset, floor]].join(' ') }),
    shape('line', { x1: 0, x2: width, y1: floor, y2: floor }),
    shape('polyline', { points: points.join(' ') }),
    ...marks);
}

/** @param {GraphLinks} links @param {string} view @param {string} text @param {string} path */
const pathLink = (links, view, text, path) => linkButton(text, () => links.showNode(view, links.tree(view).find(path)));

/** A sentence in which the first mention of a phrase, if any, is a link. @param {string} sentence @param {string} phrase @param {Child} link */
function withLink(sentence, phrase, link) {
  const at = phrase ? sentence.indexOf(phrase) : -1;
  return at < 0 ? [sentence] : [sentence.slice(0, at), link, sentence.slice(at + phrase.length)];
}

/** @param {GraphLinks} links @param {Leak} leak @param {string[]} words The first names the holder, with its rate. */
function finding(links, { holder, path, location, bytes }, [headline, ...details]) {
  const rate = headline.replace(/: [\d.]+ \w?B > [^:]*$/, ''); // the chart has the sizes
  const place = () => location && locationLink(location, links.tree('owners').view);
  const words = el('div', {},
    el('h3', {}, ...withLink(rate, holder, pathLink(links, 'change', holder, path))),
    ...details.map((line) => el('p', {}, ...withLink(line, location ?? '', place()))),
    whyCommand(holder));
  return el('li', 'finding', words, chart(bytes));
}

/** @param {GraphLinks} links */
function leakCard(links) {
  const { verdict = '', prose = [], leaks = [], dismissed = [], snapshots = [] } = report.facts;
  /** @type {string[][]} */
  const paragraphs = [];
  for (const { starts_paragraph: starts, text } of prose) {
    if (starts) paragraphs.push([]);
    paragraphs.at(-1)?.push(text);
  }
  const [[headline], ...rest] = paragraphs;
  const excuses = dismissed.map(({ holder, reason, bytes }) =>
    el('li', {}, el('b', {}, holder), `: ${reason} `, el('span', 'quiet', `(${bytes.map((size) => weightText(size, BYTES)).join(' › ')})`)));
  return el('section', { className: 'card wide', id: 'leaks' },
    el('h2', {}, `${snapshots.length} snapshots`),
    el('p', `verdict ${verdict}`, headline),
    el('ol', {}, ...leaks.map((leak, i) => finding(links, leak, rest[i]))),
    excuses.length > 0 && el('details', { open: !leaks.length }, el('summary', {}, 'Changes that are not leaks'), el('ul', {}, ...excuses)),
    el('p', 'caveats quiet', rest.slice(leaks.length).flat().join(' ')));
}

/** @param {Tree} tree */
function totalCard(tree) {
  const { node_count: objects, categories = [], snapshots } = report.facts;
  const total = tree.total[0];
  const rows = categories.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  const heading = snapshots ? 'Last heap' : 'Heap';
  return el('section', { className: 'card', id: 'total' },
    el('h2', {}, objects ? heading : `Total ${tree.metric.name}`),
    el('p', {}, el('span', 'total', tree.text(total)), objects !== undefined && el('span', 'quiet', ` in ${countText(objects)} objects`)),
    el('div', 'shares', ...rows.flatMap(({ name, weight }) => [el('span', {}, name), shareBar(weight, total), el('span', {}, tree.text(weight))])),
    snapshots && chart(snapshots.map(({ bytes }) => bytes)));
}

/** @param {GraphLinks} links @param {Tree} tree */
function biggestCard(links, tree) {
  /** @param {string} name @param {string} frame */
  const siteLink = (name, frame) => linkButton(name, () => links.showMatches(tree.view.key, `^${exactly(frame)}$`));
  const items = (report.facts.biggest ?? []).map(({ name, words, path, weight }) =>
    el('li', {},
      el('b', 'amount', tree.text(weight)),
      el('span', 'amount quiet', percentText(weight, tree.total[0])),
      shareBar(weight, tree.total[0]),
      el('div', { className: 'clipped quiet', title: words }, report.facts.classes ? pathLink(links, 'owners', name, path) : siteLink(name, path), words)));
  return el('section', { className: 'card', id: 'biggest' },
    el('h2', {}, report.facts.classes ? 'Biggest holders' : 'Biggest sites'),
    items.length ? el('ol', 'ranking', ...items) : el('p', 'quiet', 'Nothing stands out.'));
}

/** @param {GraphLinks} links */
function showAnswer(links) {
  const { warnings, biggest, verdict } = report.facts;
  byId('warnings').hidden = !warnings.length;
  byId('warnings').append(...warnings.map((warning) => el('li', {}, `Warning: ${warning}`)));
  if (!biggest) return;
  const tree = links.tree(report.facts.classes ? 'owners' : report.views[0].key);
  const cards = [totalCard(tree), biggestCard(links, tree)];
  byId('answer').hidden = false;
  if (!verdict) {
    byId('answer').append(...cards);
    return;
  }
  // The change is the answer for a series, so its graph comes before the last heap's totals.
  byId('answer').append(leakCard(links));
  byId('explorer').after(el('div', 'answer', ...cards));
}
