// Opens heapflame's pages in Firefox, which Playwright cannot drive unless it is a build of its own.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { onPath } from './browser.mjs';

export const launchFirefox = () =>
  puppeteer.launch({ browser: 'firefox', executablePath: process.env.FIREFOX ?? onPath('firefox-esr') ?? onPath('firefox'), timeout: 120_000 });

// Runs `use` on the file, opened in a new tab, and fails if the page throws.
export async function visitInFirefox(browser, path, use) {
  const page = await browser.newPage();
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => errors.push(error.message));
  try {
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(pathToFileURL(path).href);
    await use(page);
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
  }
}

// Of the first such element, once there is one.
export const textOf = async (page, selector) => (await page.waitForSelector(selector)).evaluate((element) => element.textContent);
