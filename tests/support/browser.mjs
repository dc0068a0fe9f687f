// Opens heapflame's pages and pictures in Chromium, and fails a test if one logs or fetches anything.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? onPath('chromium') ?? onPath('google-chrome'),
  args: ['--disable-gpu', '--disable-quic'],
};

export const launch = () => chromium.launch(launchOptions);

const VIEWPORT = { width: 1280, height: 900 };

// A new tab costs as much as a test, so each browser keeps one for the tests that need no options.
const spareTabs = new WeakMap();

function takeTab(browser, options) {
  const spare = !options && spareTabs.get(browser);
  if (spare) spareTabs.delete(browser);
  return spare || browser.newPage({ viewport: VIEWPORT, ...options });
}

async function putBack(browser, page) {
  await page.evaluate(() => localStorage.clear());
  await page.goto('about:blank');
  await Promise.all([page.setViewportSize(VIEWPORT), page.mouse.move(0, 0)]);
  spareTabs.set(browser, page);
}

// Runs `use` on the file, freshly opened.
export async function visit(browser, path, use, { fragment = '', ...options } = {}) {
  const isPlain = Object.keys(options).length === 0;
  const page = await takeTab(browser, !isPlain && options);
  const url = pathToFileURL(path).href;
  const trouble = [];
  const listeners = Object.entries({
    console: (message) => trouble.push(`console: ${message.text()}`),
    pageerror: (error) => trouble.push(`error: ${error.stack}`),
    request: (request) => request.url().split('#')[0] === url || request.url().startsWith('blob:') || trouble.push(`request: ${request.url()}`),
  });
  page.setDefaultTimeout(120_000);
  for (const [event, listener] of listeners) page.on(event, listener);
  try {
    await page.goto(url + fragment);
    assert.deepEqual(trouble, []);
    await use(page);
    assert.deepEqual(trouble, []);
  } catch (error) {
    await page.close();
    throw error;
  }
  for (const [event, listener] of listeners) page.off(event, listener);
  await (isPlain ? putBack(browser, page) : page.close());
}

// Clicks the page's graph, at a share of its width and in a row counted from the root's.
export async function clickGraph(page, share, row) {
  const { width } = await page.locator('#graph').boundingBox();
  await page.click('#graph', { position: { x: width * share, y: (row + 0.5) * 21 } });
}

export const crumbs = (page) => page.locator('#breadcrumbs button').allTextContents();
export const selected = async (page) => (await page.textContent('#details h3')).split(' · ')[0];
export const column = (page, number) => page.locator(`#table tbody td:nth-child(${number})`).allTextContents();

// What the selected frame's panel says under a heading.
export const detail = (page, term) => page.locator(`#details dt:text-is("${term}") + dd`);
