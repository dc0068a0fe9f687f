// What the page opens on: the leaks or the suspects, the total, and who holds the most.
/* global report, byId, el, linkButton, factList, locationLink, questionsAbout, exactly, countText, percentText, sizeChart, leakCard, memoryCard */
/* exported showAnswer */
'use strict';

/** @param {number} part @param {number} all */
function shareBar(part, all) {
  const fill = el('i');
  fill.style.width = percentText(part, all);
  return el('div', 'bar', fill);
}

/** @param {GraphLinks} links @param {Tree} tree @param {Suspect[]} suspects */
function suspectCard(links, tree, suspects) {
  const items = suspects.map(({ path, target, bytes, contents, location }, i) =>
    el('li', 'suspect-row',
      el('h3', {}, `${tree.text(bytes)}, ${percentText(bytes, tree.total[0])} of the heap`, contents && `, in ${contents}`),
      factList([
        ['Held by', linkButton(path, () => links.showSet('owners', `suspects-${i}`))],
        ['Your code', location && locationLink(location, tree.view)],
      ]),
      questionsAbout({ kind: 'holder', target, name: path })));
  return el('section', { className: 'card wide', id: 'suspects' },
    el('h2', {}, 'Where memory piles up'),
    el('ol', {}, ...items),
    el('p', 'quiet', 'One snapshot cannot tell a leak from a cache or from work in flight. Three of one process can.'));
}

/** @param {Tree} tree */
function totalCard(tree) {
  const { node_count: objects, categories = [], series: [drawn] = [] } = report.facts;
  const total = tree.total[0];
  const rows = categories.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  const heading = drawn ? 'Last heap' : 'Heap';
  return el('section', { className: 'card', id: 'total' },
    el('h2', {}, objects ? heading : `Total ${tree.metric.name}`),
    el('p', {}, el('span', 'total', tree.text(total)), objects !== undefined && el('span', 'quiet', ` in ${countText(objects)} objects`)),
    el('div', 'shares', ...rows.flatMap(({ name, weight }) => [el('span', {}, name), shareBar(weight, total), el('span', {}, tree.text(weight))])),
    drawn && sizeChart(drawn.total_bytes, drawn.files));
}

/** @param {GraphLinks} links @param {Tree} tree */
function biggestCard(links, tree) {
  const items = (report.facts.biggest ?? []).map(({ name, words, frame, weight }, i) => {
    const show = () => (frame === null ? links.showSet('owners', `biggest-${i}`) : links.showMatches(tree.view.key, `^${exactly(frame)}$`));
    return el('li', {},
      el('b', 'amount', tree.text(weight)),
      el('span', 'amount quiet', percentText(weight, tree.total[0])),
      shareBar(weight, tree.total[0]),
      el('div', { className: 'clipped quiet', title: words }, linkButton(name, show), words));
  });
  return el('section', { className: 'card', id: 'biggest' },
    el('h2', {}, report.facts.classes ? 'Biggest holders' : 'Biggest sites'),
    items.length ? el('ol', 'ranking', ...items) : el('p', 'quiet', 'Nothing stands out.'));
}

/** @param {GraphLinks} links */
function showAnswer(links) {
  const { warnings, biggest, verdict, suspects = [] } = report.facts;
  byId('warnings').hidden = !warnings.length;
  byId('warnings').append(...warnings.map((warning) => el('li', {}, `Warning: ${warning}`)));
  if (!biggest) return;
  const tree = links.tree(report.facts.classes ? 'owners' : report.views[0].key);
  const cards = [totalCard(tree), biggestCard(links, tree)];
  const first = verdict ? [leakCard(links), memoryCard()] : [suspects.length > 0 && suspectCard(links, tree, suspects), ...cards];
  byId('answer').hidden = false;
  byId('answer').append(...first.filter((card) => card !== false));
  // The change is the answer for a series, so its graph comes before the last heap's totals.
  if (verdict) byId('explorer').after(el('div', 'answer', ...cards));
}
