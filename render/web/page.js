// The page's state, which lives in the URL's fragment, and the controls that change it.
import { showAnswer } from './answer.js';
import { report, setReport } from './data.js';
import { showDetails, showLegend, showTooltip, trail } from './details.js';
import { byId, el, inspector, tabs } from './dom.js';
import { Graph } from './graph.js';
import { countText, percentText, searchPattern } from './label.js';
import { remarkOnClass, Tables } from './tables.js';
import { SITE_SET, Tree } from './tree.js';

/** @import { PageData } from './data.js' */
/** @import { Display } from './graph.js' */
/** @import { GraphLinks } from './tables.js' */

/**
 * What the fragment leaves out has these values. `zoom` and `select` are nodes, `set` is a key of
 * the view's sets, and `inspect` is the inspector's.
 */
const START = {
  view: '',
  metric: '',
  inverted: 0,
  zoom: 0,
  select: -1,
  search: '',
  set: '',
  table: '',
  sort: '',
  filter: '',
  inspect: '',
};
/** @typedef {typeof START} State */

/** When a link leads to a frame, the graph zooms until that frame has at least this share of the width. */
const VISIBLE_SHARE = 1 / 12;
const OBJECTS_COUNTED =
  "It counts the objects that frames name. The heap's total also has their parts, such as backing stores, and the engine's objects.";
const THEME_KEY = 'heapflame-theme';

/** @type {Map<string, Tree>} */
const trees = new Map();
let state = START;
/** @type {Graph} */
let graph;
/** @type {Tables} */
let tables;
/** @type {{tree?: Tree, search?: string, set?: string, select?: number}} What the legend, the matches and the details were last worked out for. */
let rendered = {};
/** Tells this report's steps in the history from those of a report that the viewer showed before. */
let reportId = '';

/** @type {GraphLinks} */
const links = {
  tree: treeOf,
  showNode: (view, node) => showFound(treeOf(view), [node], {}),
  showSet(view, set, isMarked = false) {
    const { nodes } = treeOf(view).set(set);
    showFound(treeOf(view), nodes, isMarked || nodes.length > 1 ? { set } : {});
  },
  showSite(view, site) {
    const tree = treeOf(view, state.metric);
    const set = SITE_SET + site;
    showFound(tree, tree.set(set).nodes, { metric: state.metric, set });
  },
};

/** Selects the first of the nodes, and brings the graph into view. @param {Tree} tree @param {number[]} nodes @param {Partial<State>} changes */
function showFound(tree, [select = -1], changes) {
  go({
    view: tree.view.key,
    metric: '',
    inverted: 0,
    search: '',
    set: '',
    select,
    zoom: zoomToSee(tree, 0, Math.max(0, select)),
    ...changes,
  });
  byId('explorer').scrollIntoView({ block: 'start' });
  graph.viewport.focus({ preventScroll: true });
}

/** @param {string} viewKey */
export function treeOf(viewKey, metricName = '', inverted = 0) {
  const view = report.views.find(({ key }) => key === viewKey) ?? report.views[0];
  const named = view.base === null ? view.metrics.findIndex(({ name }) => name === metricName) : -1;
  const metric = named < 0 ? view.metric : named;
  const key = `${view.key} ${metric} ${inverted}`;
  const tree = trees.get(key) ?? new Tree(view, metric, inverted !== 0);
  trees.set(key, tree);
  return tree;
}

function stateOfFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(START).map(([key, start]) => {
    const value = given.get(key) ?? start;
    return [key, typeof start === 'number' ? Math.trunc(Number(value)) || 0 : value];
  });
  return /** @type {State} */ (Object.fromEntries(entries));
}

/** @param {Partial<State>} changes @param {'pushState' | 'replaceState'} method */
function change(changes, method) {
  const old = JSON.stringify(state);
  state = { ...state, ...changes };
  if (JSON.stringify(state) === old) return;
  const entries = Object.entries(state).filter(([key, value]) => value !== START[/** @type {keyof State} */ (key)]);
  try {
    history[method](reportId, '', `#${new URLSearchParams(entries.map(([key, value]) => [key, String(value)]))}`);
  } catch {
    // Safari limits how often, and sandboxed viewers forbid it. Only Back is lost.
  }
  render();
}

/** A step that Back undoes. @param {Partial<State>} changes */
export function go(changes) {
  change(changes, 'pushState');
}

/** A change too small to be a step of its own. @param {Partial<State>} changes */
export function amend(changes) {
  change(changes, 'replaceState');
}

/** The zoom, if the node shows well in it; or else the widest in which it does. @param {Tree} tree @param {number} zoom @param {number} node */
function zoomToSee(tree, zoom, node) {
  const showsWell = (/** @type {number} */ outer) => tree.width[node] >= tree.width[outer] * VISIBLE_SHARE;
  if (tree.contains(node, zoom) || (tree.contains(zoom, node) && showsWell(zoom))) return zoom;
  return tree.lineage(node).find(showsWell) ?? node;
}

/** @param {number} node */
function select(node) {
  const { tree, zoom } = graph.display;
  const wanted = zoomToSee(tree, zoom, node);
  (wanted === zoom ? amend : go)({ select: node, zoom: wanted });
}

/** @param {number} step */
function stepThroughMatches(step) {
  const { found, selected } = graph.display;
  if (!found?.nodes.length) return;
  const at = found.nodes.indexOf(selected);
  select(found.nodes.at(at < 0 ? Math.min(0, step) : (at + step) % found.nodes.length) ?? 0);
}

/** Nodes are numbered anew in each tree, so the zoom and the selection end. @param {Partial<State>} changes */
function switchTree(changes) {
  go({ ...changes, zoom: 0, select: -1, set: '' });
}

/** @param {Tree} tree */
function renderControls(tree) {
  const { view } = tree;
  tabs(byId('views'), report.views, view.key, (key) => switchTree({ view: key }));
  byId('views').hidden = report.views.length < 2;
  const metrics = view.base === null ? view.metrics : [];
  byId('metric').hidden = metrics.length < 2;
  byId('metric').replaceChildren(
    ...metrics.map((metric) =>
      el('option', { value: metric.name, selected: metric === tree.metric }, `By ${metric.name}`),
    ),
  );
  /** @type {HTMLInputElement} */ (byId('inverted')).checked = tree.inverted;
  const sentences = [
    tree.inverted ? 'Inverted: each frame is above what holds or calls it.' : view.remark,
    tree.before && 'Width is the larger of before and after, so what vanished is drawn too.',
    view.caveat,
    view.notes && tree.metric.unit.name === 'objects' && OBJECTS_COUNTED,
  ];
  byId('about').textContent = sentences.filter(Boolean).join(' ');
  showLegend(tree);
}

/** @param {Display} display */
function renderMatches({ tree, found, selected }) {
  /** @type {HTMLInputElement} */
  const input = byId('search');
  if (input.value !== state.search) input.value = state.search;
  for (const id of ['previous', 'next']) /** @type {HTMLButtonElement} */ (byId(id)).disabled = !found?.nodes.length;
  const remark = remarkOnClass(state.set);
  Object.assign(byId('remark'), { textContent: remark, hidden: !remark });
  if (!found?.nodes.length) {
    byId('matched').textContent = found ? 'No match' : '';
    return;
  }
  const position = found.nodes.indexOf(selected) + 1;
  const count = `${position ? `${countText(position)} of ` : ''}${countText(found.nodes.length)} frame${found.nodes.length === 1 ? '' : 's'}`;
  const weight = tree.before
    ? tree.changeText(found.weight)
    : `${tree.text(found.weight)} (${percentText(found.weight, tree.total[0])})`;
  byId('matched').replaceChildren(el('b', {}, weight), ` · ${count}`);
}

function render() {
  const tree = treeOf(state.view, state.metric, state.inverted);
  let { found } = graph.display;
  if (tree !== rendered.tree) renderControls(tree);
  if (tree !== rendered.tree || state.search !== rendered.search || state.set !== rendered.set)
    found = state.search ? tree.search(searchPattern(state.search)) : state.set ? tree.set(state.set) : null;
  const hasSameDetails = tree === rendered.tree && state.select === rendered.select;
  rendered = { tree, search: state.search, set: state.set, select: state.select };

  const focused = document.activeElement;
  const display = {
    tree,
    found,
    zoom: tree.has(state.zoom) ? state.zoom : 0,
    selected: tree.has(state.select) ? state.select : -1,
  };
  const crumbs = trail(tree, tree.lineage(display.zoom), (zoom) => go({ zoom }));
  crumbs.lastElementChild?.setAttribute('aria-current', 'true');
  byId('breadcrumbs').replaceChildren(crumbs);
  byId('caption').classList.toggle('zoomed', display.zoom !== 0);
  byId('tooltip').hidden = true;
  graph.show(display);
  renderMatches(display);
  if (!hasSameDetails) showDetails(tree, display.selected, select);
  tables.show(state);
  if (!focused?.isConnected) graph.viewport.focus({ preventScroll: true }); // it was a link that has been drawn anew
  inspector.current?.show(state.inspect);
}

/** @param {number} step */
function selectSibling(step) {
  const { tree, selected } = graph.display;
  const siblings = selected > 0 ? tree.children(tree.parent[selected]) : [];
  select(siblings[siblings.indexOf(selected) + step] ?? Math.max(0, selected));
}

/** @type {Record<string, (display: Display) => void>} While the graph has the focus. */
const GRAPH_KEYS = {
  ArrowUp: ({ tree, zoom, selected }) => select(selected < 0 ? zoom : tree.parent[selected]),
  ArrowDown: ({ tree, zoom, selected }) =>
    select(tree.children(selected < 0 ? zoom : selected)[0] ?? Math.max(zoom, selected)),
  ArrowLeft: () => selectSibling(-1),
  ArrowRight: () => selectSibling(1),
  Enter: ({ zoom, selected }) => go({ zoom: selected < 0 ? zoom : selected }),
  Backspace: ({ tree, zoom }) => go({ zoom: tree.parent[zoom] }),
};

/** @type {Record<string, (display: Display) => void>} Anywhere but in a text field, and in either case. */
const PAGE_KEYS = {
  escape: () => go(state.inspect ? { inspect: '' } : { zoom: 0, select: -1, search: '', set: '' }),
  '/': () => byId('search').focus(),
  n: () => stepThroughMatches(1),
  p: () => stepThroughMatches(-1),
  i: ({ tree }) => switchTree({ inverted: Number(!tree.flipped) }),
  v: ({ tree }) => switchTree({ view: report.views[(report.views.indexOf(tree.view) + 1) % report.views.length].key }),
};

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
  if (event.key === 'Enter') stepThroughMatches(event.shiftKey ? -1 : 1);
  if (event.key !== 'Escape') return;
  amend({ search: '', set: '' });
  graph.viewport.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    target.matches('input[type=search], select') ||
    graph.canvas.closest('[hidden]')
  )
    return;
  const action = (target === graph.viewport && GRAPH_KEYS[event.key]) || PAGE_KEYS[event.key.toLowerCase()];
  if (!action || (graph.canvas.closest('[inert]') && event.key !== 'Escape')) return;
  event.preventDefault();
  action(graph.display);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const { tree, zoom, selected } = graph.display;
  const node = graph.nodeAt(event);
  if (node >= 0 && (node === selected || tree.depth[node] < tree.depth[zoom])) go({ zoom: node, select: node });
  else amend({ select: node });
}

/** The reader's choice, which outlasts the page, or else the system's. @param {string} [choice] */
function applyTheme(choice) {
  try {
    if (choice) localStorage.setItem(THEME_KEY, choice);
    choice = localStorage.getItem(THEME_KEY) ?? undefined;
  } catch {
    // A sandboxed page has no storage.
  }
  document.documentElement.dataset.theme = choice ?? (prefersDark.matches ? 'dark' : 'light');
  graph?.show(graph.display);
}

function onPopState() {
  if ((history.state ?? reportId) !== reportId) history.replaceState(reportId, '', '#');
  state = stateOfFragment();
  render();
}

function listen() {
  /** @param {Event} event */
  const control = (event) => /** @type {HTMLInputElement} */ (event.target);
  byId('metric').onchange = (event) =>
    go({ metric: control(event).value, ...(state.inverted ? { zoom: 0, select: -1 } : {}) });
  byId('inverted').onchange = () => switchTree({ inverted: Number(!graph.display.tree.flipped) });
  byId('search').oninput = (event) => amend({ search: control(event).value, set: '' });
  byId('search').onkeydown = onSearchKey;
  byId('previous').onclick = () => stepThroughMatches(-1);
  byId('next').onclick = () => stepThroughMatches(1);
  byId('theme').onclick = () => applyTheme(document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
  graph.canvas.onclick = onClick;
  graph.canvas.onmousemove = graph.canvas.onmouseleave = (event) => {
    const node = event.type === 'mouseleave' ? -1 : graph.nodeAt(event);
    graph.hover(node);
    showTooltip(graph.display.tree, node, event);
  };
  addEventListener('keydown', onKey);
  addEventListener('popstate', onPopState);
}

/** A link to a frame or a table opens there, and not on the cards above them. */
function scrollToLinkedPlace() {
  const isSet = (/** @type {(keyof State)[]} */ ...keys) => keys.some((key) => state[key] !== START[key]);
  if (isSet('view', 'zoom', 'select', 'search', 'set')) byId('explorer').scrollIntoView({ block: 'start' });
  else if (isSet('table', 'sort', 'filter')) byId('tables').scrollIntoView({ block: 'start' });
}

/**
 * Fills the elements of page.html, which must be as new.
 * @param {PageData} data
 * @param {string} id Needed only where one page shows several reports in turn.
 */
export function showReport(data, id = '') {
  reportId = id;
  setReport(data);
  trees.clear();
  rendered = {};
  state = stateOfFragment();
  graph = new Graph({ tree: treeOf(state.view, state.metric, state.inverted), zoom: 0, selected: -1, found: null });
  tables = new Tables(links, amend);
  byId('title').textContent = report.title;
  byId('maker').textContent = `heapflame ${report.version}`;
  showAnswer(links);
  listen();
  render();
  scrollToLinkedPlace();
}

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.onchange = () => applyTheme();
applyTheme();
