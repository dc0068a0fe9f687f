// A view of the report, measured by one metric and laid out. Nothing here touches the page.
import { report, swatchOfChange } from './data.js';
import { countText, percentText, weightText } from './label.js';

/** @import { Note, View } from './data.js' */

/**
 * @typedef {object} Nodes Columns in which parents come before their children.
 * @property {number[]} parent
 * @property {number[]} frame
 * @property {number[]} own
 * @property {number[] | null} ownBefore
 * @property {Note[] | null} notes
 */

export const SITE_SET = 'site:';
/** An inverted stack is followed until it is narrower than this share of the whole. */
const INVERTED_MIN_SHARE = 2e-5;

/** @param {View} view @param {number} metric @returns {Nodes} */
function nodesOfView(view, metric) {
  const path = [0];
  const parent = view.depth.map((depth, node) => {
    path[depth] = node;
    return path[Math.max(0, depth - 1)];
  });
  const ownBefore = view.base === null ? null : view.metrics[view.base].self;
  return { parent, frame: view.frame, own: view.metrics[metric].self, ownBefore, notes: view.notes };
}

/** @param {Nodes} nodes @param {number} node */
const ownWidth = (nodes, node) => Math.max(Math.abs(nodes.own[node]), Math.abs(nodes.ownBefore?.[node] ?? 0));

/** @param {Nodes} from @returns {Nodes} */
function invertNodes(from) {
  /** @type {Nodes} */
  const to = {
    parent: [0],
    frame: [from.frame[0]],
    own: [0],
    ownBefore: from.ownBefore && [0],
    notes: from.notes && [[]],
  };
  const widthOf = (/** @type {number[]} */ leaves) => leaves.reduce((sum, leaf) => sum + ownWidth(from, leaf), 0);
  const next = from.parent.map((_, leaf) => leaf); // how far up each stack has been followed
  const leavesOf = [next.filter((leaf) => ownWidth(from, leaf))];
  const minWidth = widthOf(leavesOf[0]) * INVERTED_MIN_SHARE;
  for (let node = 0; node < leavesOf.length; node++) {
    const isWide = widthOf(leavesOf[node]) >= minWidth;
    /** @type {Map<number, number>} */
    const children = new Map();
    for (const leaf of leavesOf[node]) {
      if (!isWide || next[leaf] === 0) {
        to.own[node] += from.own[leaf];
        if (to.ownBefore) to.ownBefore[node] += from.ownBefore?.[leaf] ?? 0;
        continue;
      }
      const frame = from.frame[next[leaf]];
      const child = children.get(frame) ?? leavesOf.length;
      if (child === leavesOf.length) {
        children.set(frame, child);
        leavesOf.push([]);
        to.parent.push(node);
        to.frame.push(frame);
        to.own.push(0);
        to.ownBefore?.push(0);
        to.notes?.push([]);
      }
      if (node === 0 && to.notes && from.notes) to.notes[child] = addNotes(to.notes[child], from.notes[leaf]);
      leavesOf[child].push(leaf);
      next[leaf] = from.parent[next[leaf]];
    }
    leavesOf[node] = [];
  }
  return to;
}

/** Retained sizes do not add up, so the sum has none. @param {Note} a @param {Note} b @returns {Note} */
function addNotes([countA = 0, , marksA = 0, ...idsA], [countB = 0, , marksB = 0, ...idsB]) {
  return [countA + countB, 0, marksA | marksB, ...[...idsA, ...idsB].slice(0, 3)];
}

/** Each node's value with its descendants'. @param {number[]} parent @param {(node: number) => number} own */
function sumUp(parent, own) {
  const sums = new Float64Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    sums[node] += own(node);
    if (node) sums[parent[node]] += sums[node];
  }
  return sums;
}

export class Tree {
  /** @param {View} view @param {number} metric @param {boolean} flipped The other way up than the view came. */
  constructor(view, metric, flipped) {
    const nodes = flipped ? invertNodes(nodesOfView(view, metric)) : nodesOfView(view, metric);
    const { parent, own, ownBefore } = nodes;
    this.view = view;
    this.metric = view.metrics[metric];
    this.flipped = flipped;
    this.inverted = flipped !== view.isInverted;
    this.nodes = nodes;
    this.parent = parent;
    this.total = sumUp(parent, (node) => own[node]);
    this.before = ownBefore && sumUp(parent, (node) => ownBefore[node]);
    this.width = sumUp(parent, (node) => ownWidth(nodes, node));
    this.start = new Float64Array(parent.length);
    this.depth = new Uint32Array(parent.length);
    /** @type {(number[] | undefined)[]} Widest first; only those that have a width. */
    this.childLists = new Array(parent.length);
    this.layOut();
  }

  layOut() {
    const { parent, width, start, depth } = this;
    for (let node = 1; node < parent.length; node++) if (width[node]) (this.childLists[parent[node]] ??= []).push(node);
    for (let node = 0; node < parent.length; node++) {
      let at = start[node];
      const children = this.childLists[node] ?? [];
      children.sort((a, b) => Number(this.isRemainder(a)) - Number(this.isRemainder(b)) || width[b] - width[a]);
      for (const child of children) {
        start[child] = at;
        depth[child] = depth[node] + 1;
        at += width[child];
      }
    }
  }

  /** @param {number} node */
  children(node) {
    return this.childLists[node] ?? [];
  }

  /** Whether the node exists and has a width. @param {number} node */
  has(node) {
    return node === 0 || this.width[node] > 0;
  }

  /** Whether `node` is `ancestor` or under it. @param {number} ancestor @param {number} node */
  contains(ancestor, node) {
    while (this.depth[node] > this.depth[ancestor]) node = this.parent[node];
    return node === ancestor;
  }

  /** From the root down to the node. @param {number} node */
  lineage(node) {
    const nodes = [node];
    while (node) nodes.push((node = this.parent[node]));
    return nodes.reverse();
  }

  /** Its name, and which one of that name it is. @param {number} node */
  step(node) {
    const number = !this.flipped && this.view.namesakes[node];
    return number ? `${this.name(node)}${report.targets.namesake}${number}` : this.name(node);
  }

  /** A target for `why`. In an inverted tree, it is the end that several paths have. @param {number} node */
  path(node) {
    const steps = this.lineage(node)
      .slice(1)
      .map((step) => this.step(step));
    if (this.inverted) steps.reverse();
    return steps.slice(Number(steps.length > 1 && steps[0] === report.targets.implied)).join(report.targets.separator);
  }

  /** @param {number} node */
  name(node) {
    return this.view.frames[this.nodes.frame[node]][0];
  }

  /** @param {number} node */
  kind(node) {
    return this.view.frames[this.nodes.frame[node]][1];
  }

  /** Whether it stands for frames that were pruned. @param {number} node */
  isRemainder(node) {
    return this.kind(node) === report.kindNamed.other;
  }

  /** @param {number} node */
  location(node) {
    const [, , fileIndex, line, column] = this.view.frames[this.nodes.frame[node]];
    const [file, shortFile] = this.view.files[fileIndex];
    const suffix = file && line ? `:${line}` : '';
    return { file, line, column, text: file + suffix, short: shortFile + suffix };
  }

  /** @param {number} node */
  note(node) {
    const [count = 0, retained = 0, marks = 0, ...ids] = this.nodes.notes?.[node] ?? [];
    return {
      count,
      retained,
      ids,
      shared: (marks & report.marks.shared.bit) !== 0,
      recursive: (marks & report.marks.recursive.bit) !== 0,
    };
  }

  /** @param {number} node */
  swatch(node) {
    return this.before ? swatchOfChange(this.before[node], this.total[node]) : report.kinds[this.kind(node)];
  }

  /** @param {number} weight */
  text(weight) {
    return weightText(weight, this.metric.unit);
  }

  /** @param {number} change */
  changeText(change) {
    return change ? (change > 0 ? '+' : '') + this.text(change) : 'no change';
  }

  /** "1.2 MB (12.0%)", or "1.0 MB → 1.2 MB (+200 kB)". @param {number} node */
  summary(node) {
    const total = this.total[node];
    if (!this.before) return `${this.text(total)} (${percentText(total, this.total[0])})`;
    return `${this.text(this.before[node])} → ${this.text(total)} (${this.changeText(total - this.before[node])})`;
  }

  /** @param {number} node */
  label(node) {
    const { count, recursive, shared } = this.note(node);
    const place = this.nodes.notes || this.kind(node) === report.kindNamed.group ? '' : this.location(node).short;
    const parts = [
      place,
      count > 1 && `×${countText(count)}`,
      recursive && report.marks.recursive.sign,
      shared && report.marks.shared.sign,
    ];
    const amount = this.before ? this.changeText(this.total[node] - this.before[node]) : this.text(this.total[node]);
    return { name: this.name(node), detail: parts.map((part) => (part ? ` ${part}` : '')).join(''), amount };
  }

  /** The variable that the node's objects are in, if any. @param {number} node */
  variable(node) {
    return this.view.frames[this.nodes.frame[node]][5];
  }

  /** Each frame's name, and its whole text, which has its location too. */
  frameTexts() {
    const { frames, files } = this.view;
    return frames.map(([name, , file, line]) => [
      name,
      file ? `${name} ${files[file][0]}${line ? `:${line}` : ''}` : name,
    ]);
  }

  /** @param {(text: string) => boolean} matches */
  search(matches) {
    const frameMatches = this.frameTexts().map((texts) => texts.some(matches));
    return this.gather((node) => frameMatches[this.nodes.frame[node]]);
  }

  /** @param {string} key Of one of the view's sets, or else SITE_SET and a frame's whole text. */
  set(key) {
    if (key.startsWith(SITE_SET)) {
      const isSite = this.frameTexts().map(([, whole]) => SITE_SET + whole === key);
      return this.gather((node) => isSite[this.nodes.frame[node]]);
    }
    const nodes = new Set(this.flipped || !Object.hasOwn(this.view.sets, key) ? [] : this.view.sets[key]);
    return this.gather((node) => nodes.has(node));
  }

  /** The nodes that are wanted, widest first, and their weight with nested ones counted once. @param {(node: number) => boolean} isWanted */
  gather(isWanted) {
    const found = [];
    const matched = new Uint8Array(this.parent.length);
    const covered = new Uint8Array(this.parent.length);
    let weight = 0;
    for (let node = 1; node < this.parent.length; node++) {
      covered[node] = covered[this.parent[node]];
      if (!isWanted(node) || !this.width[node]) continue;
      if (!covered[node]) weight += this.total[node] - (this.before?.[node] ?? 0);
      matched[node] = covered[node] = 1;
      found.push(node);
    }
    return { nodes: found.sort((a, b) => this.width[b] - this.width[a]), matched, weight };
  }
}
