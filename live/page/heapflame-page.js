// Runs in the page that `heapflame diagnose URL` opens, and says what to click next. live/page/page.c does the
// clicking, with real input events. A round is the user's clicks in order, or else a visit to each in-app link.
'use strict';

/** @typedef {{ x: number, y: number }} Point */

const CONTROLS = 'a[href], button, summary, input, select, label, [role=button], [role=link], [role=tab], [role=menuitem], [onclick]';
const DANGER = /(log|sign)[\W_]?(out|off)|delet|remov|destroy|eras|wipe|purge|clear|unsubscrib|cancel|deactivat|revok|reset|disconnect|leave/i;
const MOST_LINKS = 20;
const MOST_LISTED = 25;
// Waits are counted in frames, so that the tracer's pauses do not use them up.
const FRAMES_TO_APPEAR = 300;
const FRAMES_TO_NAVIGATE = 120;
const FRAMES_TO_UNCOVER = 30;
const FRAMES_TO_SETTLE = 60;
const QUIET_FRAMES = 2;
const FIRST_QUIET_FRAMES = 20; // the first visit may load code

const { requestAnimationFrame: nextFrame, setTimeout: later, clearTimeout: cancel } = window;

/** A hidden window draws no frames. @returns {Promise<unknown>} */
const frame = () =>
  new Promise((resolve) => {
    const timer = later(resolve, 100);
    nextFrame(() => resolve(cancel(timer)));
  });

/** @template T @param {number} frames @param {() => T} condition */
async function within(frames, condition) {
  let result = condition();
  for (let i = 0; !result && i < frames; i++) result = (await frame(), condition());
  return result;
}

// Chromium ignores changes of the history beyond 200 in ten seconds, and a router may make several for each visit.
const MS_PER_HISTORY_CHANGE = 60;
let historyFreeAtMs = 0;
const noteHistoryChange = () => (historyFreeAtMs = Math.max(historyFreeAtMs, performance.now()) + MS_PER_HISTORY_CHANGE);

/** Waits until the document has stopped changing, and the history may change again. @param {number} quietFrames */
async function settle(quietFrames) {
  let quiet = 0;
  const observer = new MutationObserver(() => (quiet = 0));
  observer.observe(document, { childList: true, subtree: true });
  await within(FRAMES_TO_SETTLE + quietFrames, () => quiet++ >= quietFrames && performance.now() >= historyFreeAtMs);
  observer.disconnect();
}

// Finding what to click

/** The visible elements that match, also inside shadow roots. @param {string} selector */
function visible(selector) {
  /** @type {ParentNode[]} */
  const roots = [document];
  for (const root of roots) for (const { shadowRoot } of root.querySelectorAll('*')) if (shadowRoot) roots.push(shadowRoot);
  return roots.flatMap((root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)])).filter((element) => element.getClientRects().length);
}

/** @param {HTMLElement} element */
function labelOf(element) {
  const isButton = element instanceof HTMLInputElement && /button|submit|reset/.test(element.type);
  return ((isButton ? element.value : element.innerText) || element.ariaLabel || element.title || '').trim().replace(/\s+/g, ' ');
}

/** @param {string} what */
function selected(what) {
  try {
    return visible(what)[0];
  } catch {
    return undefined; // it is no selector
  }
}

/** By its whole text, or as a selector, or by a part of its text that no other control has. @param {string} what */
function find(what) {
  const text = what.trim().toLowerCase();
  const holders = visible(CONTROLS).filter((control) => labelOf(control).toLowerCase().includes(text));
  const exact = holders.find((control) => labelOf(control).toLowerCase() === text);
  return exact ?? selected(what) ?? (holders.length === 1 ? holders[0] : undefined);
}

function listControls() {
  const names = visible(CONTROLS).map((control) => [labelOf(control).slice(0, 40), control.id && `#${control.id}`].filter(Boolean).join('  '));
  const listed = [...new Set(names)].filter(Boolean);
  const lines = listed.slice(0, MOST_LISTED).map((name) => `\n  ${name}`);
  return listed.length ? `The page has these:${lines.join('')}${listed.length > MOST_LISTED ? '\n  and more' : ''}` : 'The page has no control.';
}

/** @param {HTMLElement} element @returns {AsyncGenerator<Point>} */
async function* click(element) {
  const point = await within(FRAMES_TO_UNCOVER, () => {
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { left = 0, top = 0, width = 0, height = 0 } = element.getClientRects()[0] ?? {};
    const [x, y] = [Math.round(left + width / 2), Math.round(top + height / 2)];
    const hit = /** @type {Document} */ (element.getRootNode()).elementFromPoint?.(x, y);
    return hit && element.contains(hit) && (hit.closest(CONTROLS) ?? element).contains(element) && { x, y };
  });
  if (point) yield point;
  else element.click(); // a real click would press whatever covers it
}

// The page's own links

/** @param {HTMLElement} link */
function isSafe(link) {
  if (!(link instanceof HTMLAnchorElement) || link.origin !== location.origin || link.href.replace(/#$/, '') === location.href) return false;
  const isInPage = link.pathname === location.pathname && link.hash && document.getElementById(link.hash.slice(1));
  const acts = link.matches('[download], [role=button], [data-method], [data-turbo-method], [data-confirm], [target]:not([target=_self])');
  return !isInPage && !acts && !DANGER.test(`${link.href.slice(link.origin.length)} ${labelOf(link)} ${link.ariaLabel} ${link.title}`);
}

const safeLinks = () => /** @type {HTMLAnchorElement[]} */ (visible('a[href]').filter(isSafe));

let hasBlockedLoad = false;

/** A link that loads a new page leaves nothing behind, and may lead anywhere. So its request is never made. */
function blockLoads() {
  /** @type {any} */
  const { navigation, NavigateEvent } = window;
  const { intercept } = NavigateEvent?.prototype ?? {};
  const routed = new WeakSet();
  if (!intercept) return;
  NavigateEvent.prototype.intercept = function (/** @type {unknown} */ options) {
    return intercept.call(routed.add(this) && this, options);
  };
  navigation.addEventListener('navigate', (/** @type {any} */ event) => {
    if (event.destination.sameDocument || routed.has(event)) return;
    hasBlockedLoad = true;
    event.preventDefault();
  });
}

/** Goes there and back. Gives false if that is no navigation within the app. @param {string} href @param {number} quietFrames */
async function* visit(href, quietFrames) {
  const home = location.href;
  const link = await within(FRAMES_TO_APPEAR, () => safeLinks().find((candidate) => candidate.href === href));
  if (!link) return false;
  hasBlockedLoad = false;
  yield* click(link);
  await within(FRAMES_TO_NAVIGATE, () => location.href !== home || hasBlockedLoad);
  if (location.href === home) return false;
  await settle(quietFrames);
  history.back();
  if (!(await within(FRAMES_TO_NAVIGATE, () => location.href === home)))
    throw new Error(`going back from ${href} does not lead to where it began\nGive the steps with --click.`);
  await settle(QUIET_FRAMES);
  return true;
}

// Rounds

/** @type {string[]} */
let clicks = [];
/** @type {string[] | undefined} */
let links;
/** @type {AsyncGenerator<Point, void> | undefined} */
let steps;
let roundCount = 0;

/** @param {number} only The one link to visit, or -1. @returns {AsyncGenerator<Point, void>} */
async function* round(only) {
  const quietFrames = roundCount++ ? QUIET_FRAMES : FIRST_QUIET_FRAMES;
  for (const what of clicks) {
    const element = await within(FRAMES_TO_APPEAR, () => find(what));
    if (!element) throw new Error(`nothing on the page matches --click '${what}'\n${listControls()}`);
    yield* click(element);
    await settle(quietFrames);
  }
  if (clicks.length) return;
  if (links) {
    for (const href of only < 0 ? links : [links[only]])
      if (!(yield* visit(href, quietFrames))) throw new Error(`the link to ${href} no longer works\nGive the steps with --click.`);
    return;
  }
  await within(FRAMES_TO_APPEAR, () => safeLinks().length);
  links = [];
  for (const href of [...new Set(safeLinks().map((link) => link.href))].slice(0, MOST_LINKS)) if (yield* visit(href, quietFrames)) links.push(href);
  if (!links.length) throw new Error(`the page has no link that changes its view without a reload\nGive --click what to press. ${listControls()}`);
}

// Source maps

/** @type {string[]} */
let scriptUrls = [];

/** @param {string} address @param {string} base @returns {Promise<Response | undefined>} */
async function fetchOwn(address, base) {
  const url = new URL(address, base);
  const response = url.origin === location.origin ? await fetch(url, { mode: 'same-origin' }) : undefined;
  return response?.ok ? response : undefined;
}

/** Gives the script and its map, if the page's own origin serves both. @param {string} url */
async function fetchMapped(url) {
  const response = await fetchOwn(url, url);
  const script = (await response?.text()) ?? '';
  const named = response?.headers.get('SourceMap') ?? [...script.matchAll(/^\/\/[#@] *sourceMappingURL=(\S+)/gm)].pop()?.[1];
  const path = new URL(url).pathname;
  if (named?.startsWith('data:')) return { path, script };
  const map = script && (await (await fetchOwn(named ?? `${path}.map`, url))?.text());
  return map?.includes('"mappings"') ? { path, script, map } : {};
}

const knownWorkers = new Set();

module.exports = {
  /** @param {string[]} given */
  async begin(given) {
    clicks = given;
    // A dialog would stop the page. Nothing is agreed to that the user did not ask for.
    Object.assign(window, { alert: () => {}, confirm: () => clicks.length > 0, prompt: () => null });
    Reflect.get(window, 'navigation')?.addEventListener('currententrychange', noteHistoryChange);
    await settle(FIRST_QUIET_FRAMES);
    if (!clicks.length) blockLoads();
    return {};
  },

  /** Whether the page has a service worker that does not serve it yet. */
  async needsReload() {
    const { serviceWorker } = navigator;
    const registration = await serviceWorker?.getRegistration();
    return Boolean(registration && (await within(FRAMES_TO_APPEAR, () => registration.active)) && !serviceWorker.controller);
  },

  /** Gives the parameters that attach to one more of this origin's workers. @param {{ targetId: string, url: string }[]} workers */
  newWorker(workers) {
    const worker = workers.find(({ targetId, url }) => !knownWorkers.has(targetId) && url.replace(/^blob:/, '').startsWith(`${location.origin}/`));
    return worker && knownWorkers.add(worker.targetId) && { targetId: worker.targetId, flatten: true };
  },

  /** Gives the point to click, or says that the round is over. @param {number} only */
  async next(only) {
    steps ??= round(only);
    const { done, value } = await steps.next().catch(({ message }) => ({ done: true, value: { problem: message } }));
    if (done) steps = undefined;
    return value ?? { isOver: true };
  },

  /** @param {number} index */
  link: (index) => ({ path: links?.[index]?.slice(location.origin.length).replace(/\?[^#]*/, '') }),

  /** @param {number} index @param {{ resources: { url: string, type: string }[] }} [tree] From Page.getResourceTree. */
  async script(index, tree) {
    if (tree) scriptUrls = tree.resources.filter(({ type }) => type === 'Script').map(({ url }) => url);
    return index < scriptUrls.length ? fetchMapped(scriptUrls[index]).catch(() => ({})) : { isOver: true };
  },
};
