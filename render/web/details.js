// Says what a frame is: briefly under the pointer, and in full once it is selected.
import { bytesText, report } from './data.js';
import {
  byId,
  el,
  excerptAt,
  factList,
  inspector,
  linkButton,
  sourceBlock,
  sourceLink,
  swatch,
  whyCommand,
} from './dom.js';
import { countText } from './label.js';

/** @import { Child, Subject } from './dom.js' */
/** @import { Tree } from './tree.js' */

const MAX_TRAIL = 14;

/** @param {Tree} tree @param {number} node Or -1, to hide it. @param {MouseEvent} event */
export function showTooltip(tree, node, event) {
  const tooltip = byId('tooltip');
  tooltip.hidden = node < 0;
  if (node < 0) return;
  const { count, retained } = tree.note(node);
  const facts = [
    tree.swatch(node).name,
    count && `${countText(count)} object${count === 1 ? '' : 's'}`,
    retained && `retains ${bytesText(retained)}`,
  ];
  tooltip.replaceChildren(
    el('b', {}, tree.name(node)),
    el('div', {}, tree.summary(node)),
    el('div', 'quiet', facts.filter(Boolean).join(' · ')),
    el('div', 'quiet', tree.location(node).short),
  );
  const below = event.clientY + 18;
  tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${below + tooltip.offsetHeight < innerHeight ? below : event.clientY - tooltip.offsetHeight - 10}px`;
}

/** A link for each node, leaving out the middle of a long path. @param {Tree} tree @param {number[]} nodes @param {(node: number) => void} choose */
export function trail(tree, nodes, choose) {
  const link = (/** @type {number} */ node) => linkButton(tree.name(node), () => choose(node));
  if (nodes.length <= MAX_TRAIL) return el('span', 'trail', ...nodes.map(link));
  const gap = el('span', 'quiet', `${nodes.length - MAX_TRAIL} more`);
  return el('span', 'trail', ...nodes.slice(0, 4).map(link), gap, ...nodes.slice(4 - MAX_TRAIL).map(link));
}

/** @param {Tree} tree */
export function showLegend(tree) {
  const used = new Set();
  let marks = 0;
  let remainder = 0;
  for (let node = 1; node < tree.parent.length; node++) {
    if (!tree.has(node)) continue;
    used.add(tree.swatch(node));
    marks |= tree.nodes.notes?.[node][2] ?? 0;
    if (tree.isRemainder(node) && !tree.isRemainder(tree.parent[node])) remainder += tree.total[node];
  }
  const other = report.kinds[report.kindNamed.other];
  const entries = [...report.kinds, ...report.changes]
    .filter((of) => used.has(of) && of !== other)
    .map((of) => el('li', {}, swatch(of), of.name));
  if (remainder)
    entries.push(
      el('li', {}, used.has(other) && swatch(other), `(other): ${tree.text(remainder)} in frames too small to keep`),
    );
  if (marks & report.marks.shared.bit) entries.push(el('li', {}, `${report.marks.shared.sign} also held elsewhere`));
  if (marks & report.marks.recursive.bit)
    entries.push(el('li', {}, `${report.marks.recursive.sign} recursion folded in`));
  byId('legend').replaceChildren(...entries);
}

function keyHelp() {
  const keys = [
    ['Click', 'select'],
    ['Click again', 'zoom'],
    ['← ↑ ↓ →', 'move'],
    ['Enter', 'zoom in'],
    ['Backspace', 'zoom out'],
    ['Esc', 'reset'],
    ['/', 'search'],
    ['N', 'next match'],
    ['P', 'previous match'],
    ['V', 'next view'],
    ['I', 'invert'],
  ];
  return el('ul', 'keys quiet', ...keys.map(([key, does]) => el('li', {}, el('kbd', {}, key), ` ${does}`)));
}

/** @param {Tree} tree @param {number} node */
function figuresOf(tree, node) {
  const { count, retained, shared } = tree.note(node);
  const own = tree.nodes.own[node];
  const inBytes = tree.metric.unit.name === 'bytes';
  const sharesContents = inBytes && retained > 0 && retained < tree.total[node] / 2;
  const figures = [
    [inBytes ? 'Size' : 'Total', tree.summary(node), 'This frame with everything under it'],
    !tree.inverted && !tree.before && ['Own', tree.text(own), 'Without the frames under it'],
    count > 0 && ['Objects', countText(count), 'How many objects the name stands for'],
    retained > 0 && ['Retained', bytesText(retained), 'Freed if these objects went away'],
    count > 0 && [
      'Shared',
      shared
        ? `${report.marks.shared.sign} Yes, also held elsewhere`
        : sharesContents
          ? 'Most of its contents'
          : 'Little or none',
      'Whether anything outside its holder keeps these objects alive',
    ],
  ];
  return el(
    'dl',
    'figures',
    ...figures.map((row) => row && el('div', { title: row[2] }, el('dt', {}, row[0]), el('dd', {}, row[1]))),
  );
}

/** Where a frame's variable is declared, where its class or function is, or else where its holder is. @param {Tree} tree @param {number} node @returns {[string, Child][]} */
function codeFacts(tree, node) {
  const hasHolders = tree.nodes.notes && !tree.inverted;
  const own = tree.location(node);
  const scope = tree.location(tree.parent[node]);
  const holder = tree.location(
    (hasHolders &&
      tree
        .lineage(node)
        .slice(0, -1)
        .findLast((step) => tree.location(step).file)) ||
      0,
  );
  const variable = hasHolders && tree.variable(node);
  const declared = variable ? excerptAt(scope.file, scope.line, variable) : undefined;
  const shown = (/** @type {typeof own} */ { text, file, line, column }) =>
    file && el('div', {}, sourceLink(text, file, line, column), sourceBlock(excerptAt(file, line)));
  return [
    [
      'Declared',
      declared &&
        el(
          'div',
          {},
          sourceLink(`${scope.file}:${declared.marked}`, scope.file, declared.marked),
          sourceBlock(declared),
        ),
    ],
    ['Code', shown(own)],
    ['Held in', !own.file && !declared && shown(holder)],
  ];
}

/** What the viewer can ask about a frame. What was pruned is asked of its parent. @param {Tree} tree @param {number} node @returns {Subject} */
function subjectOf(tree, node) {
  const { hasPaths, key } = tree.view;
  while (tree.isRemainder(node)) node = tree.parent[node];
  const view = hasPaths || !report.snapshot ? undefined : key;
  return {
    kind: 'holder',
    target: tree.path(node),
    name: tree.name(node),
    view,
    metric: tree.nodes.notes ? undefined : tree.metric.name,
  };
}

/** @param {Tree} tree @param {number} node @returns {[string, Child][]} */
function questionFacts(tree, node) {
  const ids = tree.note(node).ids.map((id) => `@${id}`);
  const isGone = tree.total[node] === 0 && node > 0;
  const viewer = inspector.current;
  const byPath = tree.view.hasPaths && !tree.inverted && node > 0 && !tree.isRemainder(node);
  const target = byPath ? tree.path(node) : ids[0];
  const command = el('div', {}, report.snapshot && target && whyCommand(target));
  const idLink = (/** @type {string} */ id) =>
    viewer?.link(id, { kind: 'object', target: id, name: tree.name(node) }) ??
    linkButton(id, () => report.snapshot && command.replaceChildren(whyCommand(id)));
  return isGone
    ? []
    : [
        ['Examples', ids.length > 0 && el('span', 'ids', ...ids.map(idLink))],
        viewer ? ['Ask', viewer.buttons(subjectOf(tree, node))] : ['Why alive', command.children.length > 0 && command],
      ];
}

/** @param {Tree} tree @param {number} node @param {(node: number) => void} select */
function factsOf(tree, node, select) {
  const whole = inspector.current ? '"Inside" lists them all.' : 'heapflame tree lists them all.';
  return factList([
    ['Pruned', tree.isRemainder(node) && `These frames were too small or too deep to draw. ${whole}`],
    [
      'Folded',
      tree.note(node).recursive &&
        `${report.marks.recursive.sign} Deeper objects of the same kind, such as the rest of a list or a tree, are counted in this frame.`,
    ],
    ['Path', node > 0 && trail(tree, tree.lineage(node).slice(1), select)],
    ...codeFacts(tree, node),
    ...questionFacts(tree, node),
  ]);
}

/** @param {Tree} tree @param {number} node Or -1. @param {(node: number) => void} select */
export function showDetails(tree, node, select) {
  if (node < 0) {
    byId('details').replaceChildren(keyHelp());
    return;
  }
  const heading = el(
    'h3',
    {},
    swatch(tree.swatch(node)),
    tree.name(node),
    el('span', 'quiet', ` · ${tree.swatch(node).name}`),
  );
  byId('details').replaceChildren(heading, figuresOf(tree, node), factsOf(tree, node, select));
}
