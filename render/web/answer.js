// What the page opens on: the leaks or the suspects, the total, and who holds the most.
import { memoryChart, sizeChart } from './charts.js';
import { bytesText, report } from './data.js';
import { byId, el, factList, linkButton, locationLink, questionsAbout } from './dom.js';
import { leakCard, memoryCard } from './findings.js';
import { countText, percentText } from './label.js';

/** @import { Suspect } from './data.js' */
/** @import { GraphLinks } from './tables.js' */
/** @import { Tree } from './tree.js' */

/** @param {number} part @param {number} all */
function shareBar(part, all) {
  const fill = el('i');
  fill.style.width = percentText(part, all);
  return el('div', 'bar', fill);
}

/** @param {GraphLinks} links @param {Tree} tree @param {Suspect[]} suspects */
function suspectCard(links, tree, suspects) {
  const items = suspects.map(({ path, holder, target, bytes, contents, location, details = [], fix }, i) =>
    el(
      'li',
      'suspect-row',
      el(
        'h3',
        {},
        `${tree.text(bytes)}, ${percentText(bytes, tree.total[0])} of the heap`,
        contents && `, in ${contents}`,
      ),
      factList([
        ['Held by', linkButton(holder ?? path, () => links.showSet('owners', `suspects-${i}`))],
        ['Your code', !details.length && location && locationLink(location, tree.view)],
        ['Details', details.length > 0 && el('div', {}, ...details.map((line) => el('div', {}, line)))],
        ['Usual fix', fix],
      ]),
      questionsAbout({ kind: 'holder', target, name: path }),
    ),
  );
  return el(
    'section',
    { className: 'card wide', id: 'suspects' },
    el('h2', {}, report.facts.peak ? 'What held it' : 'Where memory piles up'),
    el('ol', {}, ...items),
    !report.facts.peak &&
      el(
        'p',
        'quiet',
        'One snapshot cannot tell a leak from a cache or from work in flight. Three of one process can.',
      ),
  );
}

/** A job's peak, with its memory over time. @param {string[]} lines The first is the headline. */
function peakCard([headline, ...lines]) {
  const { memory = [], threads = [] } = report.facts;
  const size = (/** @type {number | null} */ bytes) => el('td', {}, bytes === null ? '' : bytesText(bytes));
  const rows = threads.map(({ name, bytes, peak_bytes: most, peak_rss_bytes: rss }) =>
    el('tr', {}, el('td', {}, name), size(bytes), size(most), size(rss)),
  );
  const headings = el(
    'tr',
    {},
    ...['Who took what', 'At the peak', 'Own peak', 'Highest RSS'].map((title) => el('th', {}, title)),
  );
  return el(
    'section',
    { className: 'card wide', id: 'peak' },
    el('p', 'verdict', headline),
    el('p', {}, lines.join(' ')),
    memory.length > 1 && memoryChart(memory, Math.max),
    memory.length > 1 &&
      el(
        'p',
        'quiet',
        'Each line is named with its highest value. The heap counts garbage and no Buffers. The dotted line is the peak.',
      ),
    rows.length > 1 &&
      el('div', 'scroller', el('table', { id: 'processes' }, el('thead', {}, headings), el('tbody', {}, ...rows))),
  );
}

/** @param {Tree} tree */
function totalCard(tree) {
  const { node_count: objects, categories = [], series: [drawn] = [] } = report.facts;
  const total = tree.total[0];
  const rows = categories.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  const heading = drawn ? 'Last heap' : 'Heap';
  return el(
    'section',
    { className: 'card', id: 'total' },
    el('h2', {}, objects ? heading : `Total ${tree.metric.name}`),
    el(
      'p',
      {},
      el('span', 'total', tree.text(total)),
      objects !== undefined && el('span', 'quiet', ` in ${countText(objects)} objects`),
    ),
    el(
      'div',
      'shares',
      ...rows.flatMap(({ name, weight }) => [
        el('span', {}, name),
        shareBar(weight, total),
        el('span', {}, tree.text(weight)),
      ]),
    ),
    objects !== undefined && drawn && sizeChart(drawn.total_bytes, drawn.files),
  );
}

/** @param {GraphLinks} links @param {Tree} tree */
function biggestCard(links, tree) {
  const items = (report.facts.biggest ?? []).map(({ name, words, frame, weight }, i) => {
    const show = () =>
      frame === null ? links.showSet('owners', `biggest-${i}`) : links.showSite(tree.view.key, frame);
    return el(
      'li',
      {},
      el('b', 'amount', tree.text(weight)),
      el('span', 'amount quiet', percentText(weight, tree.total[0])),
      shareBar(weight, tree.total[0]),
      el('div', { className: 'clipped quiet', title: words }, linkButton(name, show), words),
    );
  });
  return el(
    'section',
    { className: 'card', id: 'biggest' },
    el('h2', {}, report.facts.classes ? 'Biggest holders' : 'Biggest sites'),
    items.length ? el('ol', 'ranking', ...items) : el('p', 'quiet', 'Nothing stands out.'),
  );
}

/** @param {GraphLinks} links */
export function showAnswer(links) {
  const { warnings, biggest, verdict, peak, suspects = [] } = report.facts;
  byId('warnings').hidden = !warnings.length;
  byId('warnings').append(...warnings.map((warning) => el('li', {}, `Warning: ${warning}`)));
  if (!biggest) return;
  const tree = links.tree(report.facts.classes ? 'owners' : report.views[0].key);
  const cards = [totalCard(tree), biggestCard(links, tree)];
  const first = verdict
    ? [leakCard(links), memoryCard()]
    : [peak !== undefined && peakCard(peak), suspects.length > 0 && suspectCard(links, tree, suspects), ...cards];
  byId('answer').hidden = false;
  byId('answer').append(...first.filter((card) => card !== false));
  // The change is the answer for a series, so its graph comes before the last heap's totals.
  if (verdict) byId('explorer').after(el('div', 'answer', ...cards));
}
