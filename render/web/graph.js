// Draws a tree on a canvas. Only rows in view and frames of a pixel or more are visited, so the
// cost follows the size of the window and not that of the tree.
import { byId } from './dom.js';
import { countText, fitLabel } from './label.js';

/** @import { Tree } from './tree.js' */

/**
 * @typedef {object} Display
 * @property {Tree} tree
 * @property {number} zoom The node that takes the whole width.
 * @property {number} selected Or -1.
 * @property {ReturnType<Tree['search']> | null} found
 */

const ROW = 21;
const LABEL_PADDING = 5;
const LABEL_INK = '#1c2128';
const MIN_ROWS = 6;

export class Graph {
  /** @param {Display} display */
  constructor(display) {
    this.display = display;
    this.viewport = byId('viewport');
    /** @type {HTMLCanvasElement} */
    this.canvas = byId('graph');
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    this.width = 0;
    this.rows = MIN_ROWS;
    this.style = { ink: '', faint: '', hot: '', family: '' };
    this.viewport.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.show(this.display))).observe(this.viewport);
  }

  /** @param {Display} display */
  show(display) {
    if (!this.canvas.isConnected) return;
    const previous = this.display;
    this.display = display;
    if (display.tree !== previous.tree) this.rows = MIN_ROWS;
    this.hover(-1);
    this.width = this.viewport.clientWidth;
    // The height only grows within a tree, so that zooming does not make the page jump.
    this.visit(0, Infinity, (node) => (this.rows = Math.max(this.rows, display.tree.depth[node] + 1)));
    byId('extent').style.height = `${this.rows * ROW}px`;
    this.width = this.viewport.clientWidth;
    if (display.selected !== previous.selected || display.zoom !== previous.zoom)
      this.scrollTo(display.selected < 0 ? display.zoom : display.selected);
    const style = getComputedStyle(this.canvas);
    const [ink, faint, hot] = ['--ink', '--sliver', '--hot'].map((name) => style.getPropertyValue(name));
    this.style = { ink, faint, hot, family: style.fontFamily };
    this.draw();
  }

  /** @param {number} node */
  scrollTo(node) {
    const top = this.display.tree.depth[node] * ROW;
    const { scrollTop, clientHeight } = this.viewport;
    if (top < scrollTop || top + ROW > scrollTop + clientHeight) this.viewport.scrollTop = top - clientHeight / 3;
  }

  /** Where a node is, in pixels from the canvas's corner. It may be out of view. @param {number} node */
  box(node) {
    const { tree, zoom } = this.display;
    const y = tree.depth[node] * ROW - this.viewport.scrollTop;
    if (tree.depth[node] <= tree.depth[zoom] && tree.contains(node, zoom)) return { x: 0, y, width: this.width };
    const scale = this.width / tree.width[zoom];
    return { x: (tree.start[node] - tree.start[zoom]) * scale, y, width: tree.width[node] * scale };
  }

  /** Calls back for each node of a pixel or more between two depths. @param {number} first @param {number} last @param {(node: number) => void} callback */
  visit(first, last, callback) {
    const { tree, zoom } = this.display;
    for (const node of tree.lineage(zoom).slice(first, -1)) if (tree.depth[node] <= last) callback(node);
    const pixel = tree.width[zoom] / this.width;
    const pending = [zoom];
    for (let node; (node = pending.pop()) !== undefined;) {
      if (tree.depth[node] > last) continue;
      if (tree.depth[node] >= first) callback(node);
      const children = tree.children(node);
      let wide = 0;
      while (wide < children.length && tree.width[children[wide]] >= pixel) pending.push(children[wide++]);
      // "(other)" is last whatever its width.
      const final = children[children.length - 1];
      if (wide < children.length && tree.width[final] >= pixel) pending.push(final);
    }
  }

  draw() {
    const { canvas, context, display, viewport } = this;
    const height = viewport.clientHeight;
    const [columns, lines] = [this.width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== columns || canvas.height !== lines) {
      Object.assign(canvas, { width: columns, height: lines });
      Object.assign(canvas.style, { width: `${this.width}px`, height: `${height}px` });
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, height);
    const first = Math.floor(viewport.scrollTop / ROW);
    const last = first + Math.ceil(height / ROW);
    this.visit(Math.max(0, first - 1), last, (node) => this.drawFrame(node));
    this.drawNarrowMatches(first, last);
    if (display.selected >= 0) this.outline(display.selected);
  }

  /** @param {number} node */
  drawFrame(node) {
    const { context } = this;
    const { tree, zoom, found } = this.display;
    const { x, y, width } = this.box(node);
    const isMatch = found?.matched[node] === 1;
    const isFaded = found ? !isMatch : tree.depth[node] < tree.depth[zoom];
    const left = Math.round(x);
    const inked = Math.max(1, Math.round(x + width) - left - 1);
    context.globalAlpha = isFaded ? 0.28 : 1;
    context.fillStyle = tree.swatch(node).colour;
    context.fillRect(left, y, inked, ROW - 1);
    context.globalAlpha = 1;
    if (isMatch) {
      context.fillStyle = this.style.hot;
      context.fillRect(left, y + ROW - 4, inked, 3);
    }
    if (width > 28) {
      context.font = `${tree.isRemainder(node) ? 'italic' : ''} ${isMatch ? 'bold' : ''} 12px ${this.style.family}`;
      context.fillStyle = isFaded ? this.style.ink : LABEL_INK;
      context.fillText(fitLabel(tree.label(node), width - 2 * LABEL_PADDING, context), left + LABEL_PADDING, y + 14);
    }
    if (node === zoom || tree.depth[node] > tree.depth[zoom]) this.drawSlivers(node);
  }

  /** One grey strip for all the children that are too narrow to draw. @param {number} node */
  drawSlivers(node) {
    const { tree, zoom } = this.display;
    const pixel = tree.width[zoom] / this.width;
    const children = tree.children(node);
    const wide = children.findIndex((child) => tree.width[child] < pixel);
    if (wide < 0) return;
    const from = this.box(children[wide]);
    const to = this.box(children[children.length - 1]);
    const endsNarrow = to.width < 1;
    const width = to.x - from.x + (endsNarrow ? to.width : 0);
    this.context.fillStyle = this.style.faint;
    this.context.fillRect(from.x, from.y, width, ROW - 1);
    if (width < 150) return;
    this.context.font = `italic 12px ${this.style.family}`;
    this.context.fillStyle = this.style.ink;
    this.context.fillText(
      `${countText(children.length - wide - Number(!endsNarrow))} narrow frames`,
      from.x + LABEL_PADDING,
      from.y + 14,
    );
  }

  /** A match gets a pixel however small it is. @param {number} first @param {number} last */
  drawNarrowMatches(first, last) {
    const { tree, zoom, found } = this.display;
    const scale = this.width / tree.width[zoom];
    const columns = Math.ceil(this.width);
    const inked = new Uint8Array((last - first + 1) * columns);
    const top = this.viewport.scrollTop;
    this.context.fillStyle = this.style.hot;
    for (const node of found?.nodes ?? []) {
      const row = tree.depth[node];
      const x = Math.floor((tree.start[node] - tree.start[zoom]) * scale);
      const cell = (row - first) * columns + x;
      if (tree.width[node] * scale >= 1 || row < first || row > last || x < 0 || x >= columns || inked[cell]) continue;
      inked[cell] = 1;
      this.context.fillRect(x, row * ROW - top, 1, ROW - 1);
    }
  }

  /** @param {number} node */
  outline(node) {
    const { x, y, width } = this.box(node);
    const left = Math.round(x);
    const inked = Math.round(x + width) - left - 1;
    // The frames are pale in both themes, so the dark theme's pale ink needs a dark line inside it.
    for (const [colour, inset] of /** @type {const} */ ([
      [LABEL_INK, 2],
      [this.style.ink, 0],
    ])) {
      this.context.strokeStyle = colour;
      this.context.lineWidth = 2;
      this.context.strokeRect(left + inset, y + inset, Math.max(1, inked - 2 * inset), ROW - 1 - 2 * inset);
    }
  }

  /** The node under the pointer, or -1. @param {MouseEvent} event */
  nodeAt(event) {
    const { tree, zoom } = this.display;
    const depth = Math.floor((Math.max(0, event.offsetY) + this.viewport.scrollTop) / ROW);
    if (depth <= tree.depth[zoom]) return tree.lineage(zoom)[depth];
    const at = tree.start[zoom] + (event.offsetX / this.width) * tree.width[zoom];
    let node = zoom;
    while (node >= 0 && tree.depth[node] < depth)
      node = tree.children(node).find((child) => at < tree.start[child] + tree.width[child]) ?? -1;
    return node;
  }

  /** Marks a node, or none, with an element: the pointer moves too often to draw anew. @param {number} node */
  hover(node) {
    this.canvas.style.cursor = node < 0 ? '' : 'pointer';
    byId('hovered').hidden = node < 0;
    if (node < 0) return;
    const { x, width } = this.box(node);
    const top = this.display.tree.depth[node] * ROW;
    Object.assign(byId('hovered').style, {
      left: `${x}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${ROW - 1}px`,
    });
  }
}
