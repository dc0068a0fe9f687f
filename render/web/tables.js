// The tables of holders, classes and allocation sites.
import { bytesText, report } from './data.js';
import { byId, el, inspector, linkButton, locationLink, pathText, sourceLink, tabs } from './dom.js';
import { countText, searchPattern, weightText } from './label.js';

/** @import { ClassRow, Place } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { State } from './page.js' */
/** @import { Tree } from './tree.js' */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: any) => string | number} value What it is sorted and, if it is text, filtered by.
 * @property {(row: any) => Child} [show]
 * @property {(value: number) => string} [format] Makes it a column of numbers.
 *
 * @typedef {{rows: any[], omitted: number, columns: Column[], sort: string}} Table
 *
 * @typedef {object} GraphLinks
 * @property {(view: string, metric?: string) => Tree} tree
 * @property {(view: string, node: number) => void} showNode
 * @property {(view: string, key: string, isMarked?: boolean) => void} showSet
 * @property {(view: string, site: string) => void} showSite Takes a frame's whole text.
 */

const PAGE_ROWS = 20;

/** @param {GraphLinks} links @returns {Table} */
function holderTable(links) {
  const tree = links.tree('owners');
  const unnamed = Object.values(report.kindNamed);
  const rows = [...tree.parent.keys()].filter((node) => tree.has(node) && !unnamed.includes(tree.kind(node)));
  const heldBy = (/** @type {number} */ node) => tree.path(tree.parent[node]);
  /** @type {Column[]} */
  const columns = [
    {
      title: 'Holder',
      value: (node) => tree.name(node),
      show: (node) => linkButton(tree.name(node), () => links.showNode('owners', node)),
    },
    { title: 'Size', value: (node) => tree.total[node], format: bytesText },
    { title: 'Own', value: (node) => tree.nodes.own[node], format: bytesText },
    {
      title: 'Retained',
      value: (node) => tree.note(node).retained,
      format: (bytes) => (bytes ? bytesText(bytes) : ''),
    },
    { title: 'Objects', value: (node) => tree.note(node).count, format: countText },
    { title: 'Held by', value: heldBy, show: (node) => pathText(heldBy(node)) },
  ];
  return { rows, omitted: 0, columns, sort: 'Size' };
}

/** A frame's size is not its class's, so this says how the two relate. @param {string} set Of any kind. */
export function remarkOnClass(set) {
  const [, kind, index] = /^(classes|largest)-(\d+)$/.exec(set) ?? [];
  const row = report.facts.classes?.[Number(index)];
  if (!row) return '';
  const objects = row.count === 1 ? '1 object retains' : `${countText(row.count)} objects retain`;
  const relation =
    kind === 'classes'
      ? 'They are in the marked frames, whose sizes may include other objects too.'
      : 'No frame names them: they are counted as part of what holds them, or are too small to draw. The largest is counted in the selected frame.';
  return `${row.name}: ${objects} ${bytesText(row.retained_bytes)}. ${relation}`;
}

/** @param {GraphLinks} links @returns {Table} */
function classTable(links) {
  const rows = (report.facts.classes ?? []).map((row, i) => ({
    ...row,
    set: `classes-${i}`,
    fallback: `largest-${i}`,
  }));
  const { view } = links.tree('owners');
  /** @param {ClassRow & {set: string, fallback: string}} row */
  const link = ({ name, set, fallback }) =>
    linkButton(name, () => links.showSet('owners', links.tree('owners').set(set).nodes.length ? set : fallback, true));
  /** @param {ClassRow} row */
  const objectsLink = ({ name, location, count }) =>
    inspector.current?.link(countText(count), {
      kind: 'class',
      target: location ? `${name} at ${location}` : name,
      name,
    });
  /** @type {Column[]} */
  const columns = [
    { title: 'Class', value: (row) => row.name, show: link },
    { title: 'Retained', value: (row) => row.retained_bytes, format: bytesText },
    { title: 'Shallow', value: (row) => row.shallow_bytes, format: bytesText },
    { title: 'Objects', value: (row) => row.count, format: countText, show: objectsLink },
    {
      title: 'Location',
      value: (row) => row.location ?? '',
      show: (row) => row.location && locationLink(row.location, view),
    },
  ];
  return { rows, omitted: report.facts.omitted_classes ?? 0, columns, sort: 'Retained' };
}

/** @param {GraphLinks} links @param {string} metric @returns {Table} */
function siteTable(links, metric) {
  const {
    view,
    rows,
    omitted,
    metric: name,
  } = report.functions.find((it) => it.metric === metric) ?? report.functions[0];
  const { unit } = links.tree(view, name).metric;
  const format = (/** @type {number} */ weight) => weightText(weight * 10 ** unit.decimals, unit);
  const place = (/** @type {Place} */ { file, line }) => (file ?? '') + (file && line ? `:${line}` : '');
  const site = (/** @type {Place} */ row) => (row.file ? `${row.name} ${place(row)}` : row.name);
  /** @type {Column[]} */
  const columns = [
    {
      title: 'Function',
      value: (row) => row.name,
      show: (row) => linkButton(row.name, () => links.showSite(view, site(row))),
    },
    { title: 'Own', value: (row) => row.self, format },
    { title: 'Total', value: (row) => row.total, format },
    { title: 'Location', value: place, show: (row) => row.file && sourceLink(place(row), row.file, row.line) },
  ];
  return { rows, omitted, columns, sort: 'Own' };
}

export class Tables {
  /** @param {GraphLinks} links @param {(changes: Partial<State>) => void} amend */
  constructor(links, amend) {
    this.links = links;
    this.amend = amend;
    const inBytes = report.functions[0] && links.tree(report.functions[0].view).metric.unit.name === 'bytes';
    this.choices = [
      ...(report.facts.classes
        ? [
            { key: 'holders', name: 'Holders', build: holderTable },
            { key: 'classes', name: 'Classes', build: classTable },
          ]
        : []),
      ...(report.functions.length
        ? [{ key: 'sites', name: inBytes ? 'Allocation sites' : 'Functions', build: siteTable }]
        : []),
    ];
    this.shown = '';
    byId('tables').hidden = !this.choices.length;
    /** @type {HTMLInputElement} */
    this.filter = byId('filter');
    this.filter.oninput = () => amend({ filter: this.filter.value });
  }

  /** @param {State} state `sort` is a column's title, after a "-" if it is the other way round. */
  show(state) {
    const choice = this.choices.find(({ key }) => key === state.table) ?? this.choices[0];
    const wanted = JSON.stringify([choice?.key, state.metric, state.sort, state.filter]);
    if (!choice || wanted === this.shown) return;
    this.shown = wanted;
    tabs(byId('table-tabs'), this.choices, choice.key, (table) => this.amend({ table, sort: '' }));
    if (this.filter.value !== state.filter) this.filter.value = state.filter;

    const table = choice.build(this.links, state.metric);
    const reversed = state.sort.startsWith('-');
    const titled = (/** @type {string} */ title) => table.columns.find((column) => column.title === title);
    const sorted = titled(state.sort.slice(Number(reversed))) ?? titled(table.sort) ?? table.columns[0];
    const sign = Boolean(sorted.format) === reversed ? 1 : -1;
    const matches = searchPattern(state.filter);
    const texts = table.columns.filter((column) => !column.format);
    const rows = table.rows
      .filter((row) => !state.filter || texts.some((column) => matches(String(column.value(row)))))
      .map((row) => ({ row, value: sorted.value(row) }))
      .sort((a, b) => sign * (Number(a.value > b.value) - Number(a.value < b.value)))
      .map(({ row }) => row);

    const headings = table.columns.map((column) => {
      const onclick = () => this.amend({ sort: (column === sorted && !reversed ? '-' : '') + column.title });
      const heading = el('th', column.format ? 'amount' : '', el('button', { onclick }, column.title));
      if (column === sorted) heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      return heading;
    });
    const hadFocus = document.activeElement?.closest('th');
    const body = el('tbody');
    byId('table').replaceChildren(el('thead', {}, el('tr', {}, ...headings)), body);
    if (hadFocus) headings[table.columns.indexOf(sorted)].querySelector('button')?.focus();
    this.addRows(body, table, rows, PAGE_ROWS);
  }

  /** @param {HTMLElement} body @param {Table} table @param {any[]} rows @param {number} count */
  addRows(body, table, rows, count) {
    for (const row of rows.slice(body.children.length, body.children.length + count)) {
      const cell = (/** @type {Column} */ { value, show, format }) =>
        format
          ? el('td', 'amount', show?.(row) ?? format(Number(value(row))))
          : el('td', { title: String(value(row)) }, show?.(row));
      body.append(el('tr', {}, ...table.columns.map(cell)));
    }
    const rest =
      inspector.current && table.rows[0]?.set
        ? 'the box at the top finds any class'
        : 'heapflame summary lists them all';
    const omitted = table.omitted ? ` ${countText(table.omitted)} smaller ones are not in this table: ${rest}.` : '';
    byId('row-count').textContent =
      (rows.length ? `${countText(body.children.length)} of ${countText(rows.length)} rows.` : 'No row matches.') +
      omitted;
    byId('more').hidden = body.children.length === rows.length;
    byId('more').onclick = () => this.addRows(body, table, rows, 5 * PAGE_ROWS);
  }
}
