// The page's state, which lives in the URL's fragment, and the controls that change it.
/* global report, byId, el, tabs, Tree, Graph, Tables, showAnswer, showDetails, showLegend, showTooltip, trail */
/* global countText, percentText, searchPattern */
'use strict';

/** What the fragment leaves out has these values. `zoom` and `select` are nodes. */
const START = { view: '', metric: '', inverted: 0, zoom: 0, select: -1, search: '', table: '', sort: '', filter: '' };
/** @typedef {typeof START} State */

/** A frame that is gone to gets at least this share of the width. */
const VISIBLE_SHARE = 1 / 12;

/** @type {Map<string, Tree>} */
const trees = new Map();
let state = stateOfFragment();
const graph = new Graph({ tree: treeOf(state.view, state.metric, state.inverted), zoom: 0, selected: -1, found: null });
/** @type {{tree?: Tree, search?: string}} What the legend and the matches were last worked out for. */
let rendered = {};

/** @type {GraphLinks} */
const links = {
  tree: treeOf,
  showNode(view, node) {
    const tree = treeOf(view);
    go({ view, metric: '', inverted: 0, search: '', select: node, zoom: zoomToSee(tree, 0, node) });
    attendToGraph();
  },
  showMatches(view, search) {
    const metric = state.metric;
    const tree = treeOf(view, metric);
    const [select = -1] = tree.search(searchPattern(search)).nodes;
    go({ view, metric, inverted: 0, search, select, zoom: zoomToSee(tree, 0, Math.max(0, select)) });
    attendToGraph();
  },
};
const tables = new Tables(links, amend);

/** @param {string} viewKey */
function treeOf(viewKey, metricName = '', inverted = 0) {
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
    history[method](null, '', `#${new URLSearchParams(entries.map(([key, value]) => [key, String(value)]))}`);
  } catch {
    // Safari limits how often, and sandboxed viewers forbid it. Only Back is lost.
  }
  render();
}

/** A step that Back undoes. @param {Partial<State>} changes */
function go(changes) {
  change(changes, 'pushState');
}

/** A change too small to be a step of its own. @param {Partial<State>} changes */
function amend(changes) {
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
  const { tree, zoom } = graph.scene;
  const wanted = zoomToSee(tree, zoom, node);
  (wanted === zoom ? amend : go)({ select: node, zoom: wanted });
}

function attendToGraph() {
  byId('explorer').scrollIntoView({ block: 'start' });
  graph.viewport.focus({ preventScroll: true });
}

/** @param {number} step */
function stepThroughMatches(step) {
  const { found, selected } = graph.scene;
  if (!found?.nodes.length) return;
  const at = found.nodes.indexOf(selected);
  select(found.nodes.at(at < 0 ? Math.min(0, step) : (at + step) % found.nodes.length) ?? 0);
}

/** Nodes are numbered anew in each tree, so the zoom and the selection end. @param {Partial<State>} changes */
function switchTree(changes) {
  go({ ...changes, zoom: 0, select: -1 });
}

/** @param {Tree} tree */
function renderControls(tree) {
  const { view } = tree;
  tabs(byId('views'), report.views, view.key, (key) => switchTree({ view: key, metric: '' }));
  byId('views').hidden = report.views.length < 2;
  const metrics = view.base === null ? view.metrics : [];
  byId('metric').hidden = metrics.length < 2;
  byId('metric').replaceChildren(...metrics.map((metric) => el('option', { value: metric.name, selected: metric === tree.metric }, `By ${metric.name}`)));
  /** @type {HTMLInputElement} */ (byId('inverted')).checked = tree.inverted;
  const sentences = [
    tree.inverted ? 'Inverted: each frame is above what holds or calls it.' : view.remark,
    tree.before && 'Width is the larger of before and after, so what vanished is drawn too.',
    view.caveat,
  ];
  byId('about').textContent = sentences.filter(Boolean).join(' ');
  showLegend(tree);
}

/** @param {Scene} scene */
function renderMatches({ tree, found, selected }) {
  /** @type {HTMLInputElement} */
  const input = byId('search');
  if (input.value !== state.search) input.value = state.search;
  for (const id of ['previous', 'next']) /** @type {HTMLButtonElement} */ (byId(id)).disabled = !found?.nodes.length;
  if (!found?.nodes.length) {
    byId('matched').textContent = found ? 'No match' : '';
    return;
  }
  const position = found.nodes.indexOf(selected) + 1;
  const count = `${position ? `${countText(position)} of ` : ''}${countText(found.nodes.length)} frame${found.nodes.length === 1 ? '' : 's'}`;
  const weight = tree.before ? tree.changeText(found.weight) : `${tree.text(found.weight)} (${percentText(found.weight, tree.total[0])})`;
  byId('matched').replaceChildren(el('b', {}, weight), ` · ${count}`);
}

function render() {
  const tree = treeOf(state.view, state.metric, state.inverted);
  let { found } = graph.scene;
  if (tree !== rendered.tree) renderControls(tree);
  if (tree !== rendered.tree || state.search !== rendered.search) found = state.search ? tree.search(searchPattern(state.search)) : null;
  rendered = { tree, search: state.search };

  const scene = { tree, found, zoom: tree.has(state.zoom) ? state.zoom : 0, selected: tree.has(state.select) ? state.select : -1 };
  const crumbs = trail(tree, tree.lineage(scene.zoom), (zoom) => go({ zoom }));
  crumbs.lastElementChild?.setAttribute('aria-current', 'true');
  byId('breadcrumbs').replaceChildren(crumbs);
  byId('caption').classList.toggle('zoomed', scene.zoom !== 0);
  byId('tooltip').hidden = true;
  graph.show(scene);
  renderMatches(scene);
  showDetails(tree, scene.selected, select);
  tables.show(state);
}

/** @param {number} step */
function selectSibling(step) {
  const { tree, selected } = graph.scene;
  const siblings = selected > 0 ? tree.children(tree.parent[selected]) : [];
  select(siblings[siblings.indexOf(selected) + step] ?? Math.max(0, selected));
}

/** @type {Record<string, (scene: Scene) => void>} While the graph has the focus. */
const GRAPH_KEYS = {
  ArrowUp: ({ tree, zoom, selected }) => select(selected < 0 ? zoom : tree.parent[selected]),
  ArrowDown: ({ tree, zoom, selected }) => select(tree.children(selected < 0 ? zoom : selected)[0] ?? Math.max(zoom, selected)),
  ArrowLeft: () => selectSibling(-1),
  ArrowRight: () => selectSibling(1),
  Enter: ({ zoom, selected }) => go({ zoom: selected < 0 ? zoom : selected }),
  Backspace: ({ tree, zoom }) => go({ zoom: tree.parent[zoom] }),
};

/** @type {Record<string, (scene: Scene) => void>} Anywhere but in a text field. */
const PAGE_KEYS = {
  Escape: () => go({ zoom: 0, select: -1, search: '' }),
  '/': () => byId('search').focus(),
  n: () => stepThroughMatches(1),
  N: () => stepThroughMatches(-1),
  i: ({ tree }) => switchTree({ inverted: Number(!tree.inverted) }),
  v: ({ tree }) => switchTree({ view: report.views[(report.views.indexOf(tree.view) + 1) % report.views.length].key, metric: '' }),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.id === 'search' && event.key === 'Enter') stepThroughMatches(event.shiftKey ? -1 : 1);
  if (target.id === 'search' && event.key === 'Escape') graph.viewport.focus();
  if (target.matches('input[type=search], select')) return;
  const action = (target === graph.viewport && GRAPH_KEYS[event.key]) || PAGE_KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  action(graph.scene);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const { tree, zoom, selected } = graph.scene;
  const node = graph.nodeAt(event);
  if (node >= 0 && (node === selected || tree.depth[node] < tree.depth[zoom])) go({ zoom: node, select: node });
  else amend({ select: node });
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  render();
}

function listen() {
  /** @param {Event} event */
  const control = (event) => /** @type {HTMLInputElement} */ (event.target);
  byId('metric').onchange = (event) => go({ metric: control(event).value, ...(state.inverted ? { zoom: 0, select: -1 } : {}) });
  byId('inverted').onchange = (event) => switchTree({ inverted: Number(control(event).checked) });
  byId('search').oninput = (event) => amend({ search: control(event).value });
  byId('previous').onclick = () => stepThroughMatches(-1);
  byId('next').onclick = () => stepThroughMatches(1);
  byId('theme').onclick = () => setTheme(document.documentElement.dataset.theme !== 'dark');
  graph.canvas.onclick = onClick;
  graph.canvas.onmousemove = graph.canvas.onmouseleave = (event) => {
    const node = event.type === 'mouseleave' ? -1 : graph.nodeAt(event);
    graph.hover(node);
    showTooltip(graph.scene.tree, node, event);
  };
  addEventListener('keydown', onKey);
  addEventListener('popstate', () => {
    state = stateOfFragment();
    render();
  });
}

byId('title').textContent = report.title;
byId('maker').textContent = `heapflame ${report.version}`;
showAnswer(links);
listen();
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);
