import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { findBrowser } from '../../src/project/preview/preview.ts';
import { writeReport } from '../../src/report/report.ts';
import { logsOf } from './archives.ts';

export const PHONE = { viewport: { width: 360, height: 640 } };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** `trouble` collects every request but the file's own, and every complaint of the browser. */
export async function open(world, options = DESKTOP, issue = undefined) {
  const url = pathToFileURL(await writeReport(logsOf(world), issue)).href;
  const browser = await chromium.launch({ executablePath: findBrowser(process.env) });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true, ...options });
  const trouble = [];
  page.on('request', (request) => request.url().startsWith(url) || trouble.push(request.url()));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  await page.goto(url);
  async function textAt(address) {
    await page.goto(`${url}#${address}`);
    await page.reload();
    return page.locator('main').innerText();
  }
  return { page, url, trouble, textAt };
}
