// The verdict on a series: each process's, the findings with their code, and memory over time.
import { memoryChart, sizeChart } from './charts.js';
import { bytesText, report } from './data.js';
import { el, excerptAt, factList, inspector, linkButton, questionsAbout, sourceBlock, sourceLink } from './dom.js';
import { countText } from './label.js';

/** @import { CodePlace, Leak, Series } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { GraphLinks } from './tables.js' */

const FIRST_FINDINGS = 10;
const FIRST_CALLS = 2;
const isSampled = () => report.facts.capture === 'sampling';

const sizesText = (/** @type {number[]} */ sizes) =>
  (sizes.length > 6 ? [...sizes.slice(0, 3), null, ...sizes.slice(-3)] : sizes)
    .map((bytes) => (bytes === null ? '…' : bytesText(bytes)))
    .join(', ');

/** @param {CodePlace} place */
const placeLink = ({ file, path, line, function: name }) =>
  el('span', {}, sourceLink(line ? `${file}:${line}` : file, path, line ?? 0), name && `, in ${name}`);

/** @param {CodePlace} place */
const placeSource = ({ path, line }) => (line ? sourceBlock(excerptAt(path, line)) : null);

/** Splits a stack wherever it enters or leaves the user's own code. @param {Leak['stack']} stack */
function stretchesOf(stack) {
  const starts = [...stack.keys()].filter((i) => i === 0 || stack[i].is_app !== stack[i - 1].is_app);
  return starts.map((start, i) => stack.slice(start, starts[i + 1]));
}

/** The calls that were caught, innermost first, with the source around the first of the user's own. @param {Leak['stack']} stack */
function stackList(stack) {
  const own = stack.find((call) => call.is_app) ?? stack[0];
  const item = (/** @type {Leak['stack'][0]} */ call) =>
    el(
      'li',
      call.is_app ? 'app' : '',
      call !== stack[0] && 'called from ',
      placeLink(call),
      (call === own && placeSource(call)) || (call.source && el('code', {}, call.source)),
    );
  // A framework's recursion would push the user's next line, and the next finding, off the screen.
  const items = stretchesOf(stack).flatMap((calls) => {
    const rest = calls.slice(FIRST_CALLS);
    if (calls[0].is_app || rest.length < 2) return calls.map(item);
    const fold = el(
      'details',
      {},
      el('summary', {}, `${rest.length} more calls outside your code`),
      el('ol', {}, ...rest.map(item)),
    );
    return [...calls.slice(0, FIRST_CALLS).map(item), el('li', {}, fold)];
  });
  return el('ol', 'stack', ...items);
}

/** Each place once, the most telling first, and that one with its source. @param {Leak} leak @returns {[string, Child][]} */
function placeFacts(leak) {
  const seen = new Set(leak.stack.map(({ path, line }) => `${path}:${line}`));
  /** @param {CodePlace | null} place */
  const shown = (place) => {
    if (!place || seen.has(`${place.path}:${place.line}`)) return null;
    seen.add(`${place.path}:${place.line}`);
    return el('div', {}, placeLink(place), seen.size === 1 && placeSource(place));
  };
  const candidates = leak.stack.length || leak.grows_at ? [] : leak.may_grow_at;
  return [
    [leak.evidence === 'created' ? 'Seen made at' : 'Seen added at', leak.stack.length > 0 && stackList(leak.stack)],
    ['Added at', shown(leak.grows_at)],
    ['Added at one of', candidates.length > 0 && el('div', {}, ...candidates.map(shown))],
    ['Your code', shown(leak.app_code)],
    ['In each entry', shown(leak.own_code)],
    ['Declared', shown(leak.declared)],
  ];
}

/** @param {GraphLinks} links @param {Leak} leak @param {number} index */
function finding(links, leak, index) {
  const { holder, holder_class: className, target, example_id: exampleId } = leak;
  const { series = [] } = report.facts;
  const { name: process, files } = series[leak.series];
  const file = leak.series ? files.at(-1) : undefined;
  const set = `leaks-${index}`;
  const name = links.tree('change').view.sets[set]?.length
    ? linkButton(holder, () => links.showSet('change', set))
    : holder;
  const example =
    exampleId !== null &&
    inspector.current?.link(`@${exampleId}`, {
      kind: 'object',
      target: `@${exampleId}`,
      name: leak.entry_class ?? holder,
      file,
    });
  const words = el(
    'div',
    {},
    el(
      'h3',
      {},
      `${index + 1}. `,
      name,
      className && ` (${className})`,
      ` ${leak.rate}`,
      series.length > 1 && el('span', 'quiet', ` · ${process}`),
    ),
    ...leak.details.map((line) => el('p', {}, line)),
    factList([...placeFacts(leak), ['Example', example]]),
    target && questionsAbout({ kind: 'holder', target, name: holder, file }),
  );
  return el('li', 'finding', words, sizeChart(leak.bytes, files));
}

/** @param {GraphLinks} links @param {Leak[]} leaks */
function findingList(links, leaks) {
  const list = el('ol', {}, ...leaks.slice(0, FIRST_FINDINGS).map((leak, i) => finding(links, leak, i)));
  const more = el('button', { id: 'more-findings' }, `Show the other ${countText(leaks.length - FIRST_FINDINGS)}`);
  more.onclick = () => {
    list.append(...leaks.slice(FIRST_FINDINGS).map((leak, i) => finding(links, leak, FIRST_FINDINGS + i)));
    more.remove();
  };
  const omitted = report.facts.omitted?.leaks;
  return [
    list,
    leaks.length > FIRST_FINDINGS && more,
    omitted
      ? el(
          'p',
          'quiet',
          `${countText(omitted)} smaller ones are not in this page: heapflame leaks --limit 0 lists them all.`,
        )
      : null,
  ];
}

/** @param {Series[]} series */
function processTable(series) {
  const row = (/** @type {Series} */ { name, verdict, files, total_bytes: sizes }, /** @type {number} */ i) =>
    el(
      'tr',
      { title: files.join('\n') },
      el('td', {}, name, i === 0 && el('span', 'quiet', ' (drawn below)')),
      el('td', `verdict ${verdict}`, verdict),
      el('td', {}, sizesText(sizes)),
    );
  const headings = el(
    'tr',
    {},
    ...[isSampled() ? 'Samples of' : 'Snapshots of', 'Verdict', 'Heap'].map((title) => el('th', {}, title)),
  );
  return el(
    'div',
    'scroller',
    el('table', { id: 'processes' }, el('thead', {}, headings), el('tbody', {}, ...series.map(row))),
  );
}

function leakingLinks() {
  const { links = [] } = report.facts;
  return (
    links.length > 0 &&
    el(
      'div',
      { id: 'leaking-links' },
      el('h3', {}, 'Links that leak'),
      ...links.map(({ path, bytes_a_visit: bytes }) =>
        el('p', {}, el('code', {}, path), ` leaves ${bytesText(bytes)} behind with each visit`),
      ),
    )
  );
}

/** @param {GraphLinks} links */
export function leakCard(links) {
  const { verdict, headline, caveats = [], leaks = [], dismissed = [], series = [] } = report.facts;
  const excuses = dismissed
    .filter((row) => !row.is_minor)
    .map(({ holder, reason, bytes }) =>
      el('li', {}, el('b', {}, holder), `: ${reason} `, el('span', 'quiet', `(${sizesText(bytes)})`)),
    );
  return el(
    'section',
    { className: 'card wide', id: 'leaks' },
    el('h2', {}, isSampled() ? 'From allocation samples' : `${series.flatMap(({ files }) => files).length} snapshots`),
    el('p', `verdict ${verdict}`, headline),
    series.length > 1 && processTable(series),
    ...findingList(links, leaks),
    leakingLinks(),
    excuses.length > 0 &&
      el(
        'details',
        { open: !leaks.length },
        el('summary', {}, 'Changes that are not counted'),
        el('ul', {}, ...excuses),
      ),
    el(
      'p',
      'caveats quiet',
      ...caveats
        .join(' ')
        .split('`')
        .map((text, i) => (i % 2 ? el('code', {}, text) : text)),
    ),
  );
}

/** A chart for each process whose memory `record` watched. */
export function memoryCard() {
  const { series = [], memory = [] } = report.facts;
  const charts = series.flatMap(({ name, files }, i) => {
    const samples = memory.filter((sample) => sample.series === i);
    const taken = samples.filter((sample) => sample.ends_snapshot).length;
    const unused =
      taken > files.length &&
      el('p', 'quiet', `${taken} snapshots were taken, and ${files.length} of them are compared above.`);
    return samples.length > 1
      ? [el('div', {}, series.length > 1 && el('h3', {}, name), memoryChart(samples), unused)]
      : [];
  });
  return (
    charts.length > 0 &&
    el(
      'section',
      { className: 'card wide', id: 'memory' },
      el('h2', {}, 'Memory over time'),
      ...charts,
      el(
        'p',
        'quiet',
        'RSS is all that the process has in memory, and external is mostly buffers. ',
        isSampled()
          ? 'The heap is measured after each garbage collection that a poll forces.'
          : 'A dotted line is a snapshot, which itself raises RSS.',
      ),
    )
  );
}
