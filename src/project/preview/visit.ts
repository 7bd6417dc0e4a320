// One look at one page, in a browser whose clock and random numbers are the same every time.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContextOptions, Page, Request } from 'playwright-core';
import { firstLine } from '../../support/text.ts';
import type { Size, Visit } from './tour.ts';

const DEVICES: Record<Size, BrowserContextOptions> = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};
const ALWAYS: BrowserContextOptions = { locale: 'en-US', timezoneId: 'UTC', ignoreHTTPSErrors: true };
const NOW = Date.parse('2025-06-16T12:00:00Z');
const SEEDED = '{ let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647; }';
/** In pixels. Models take no larger picture. */
const TALLEST = 4000;
/** The page's clock is moved on by each of these, in milliseconds, and its requests are awaited between them. */
const STEPS = [100, 900, 2000];
const QUIET = 100;
const LONGEST_REQUEST = 5000;

export async function visit(
  browser: Browser,
  address: string,
  size: Size,
): Promise<Omit<Visit, 'page' | 'size'> & { loads: number }> {
  const context = await browser.newContext({ ...DEVICES[size], ...ALWAYS });
  const faults = new Set<string>();
  let loads = 0;
  try {
    await context.addInitScript(SEEDED);
    // With no `install` before it: the real time between the two would shift the page's frames.
    await context.clock.pauseAt(NOW);
    const page = await context.newPage();
    page.on('domcontentloaded', () => loads++);
    const noteError = noticeFaults(page, address, faults);
    const becomesQuiet = watchRequests(page);
    const status = (await page.goto(address))?.status() ?? 200;
    for (const step of STEPS) {
      await becomesQuiet();
      await context.clock.runFor(step).catch(noteError);
    }
    await becomesQuiet();
    return {
      ...(status >= 400 && { failure: `the server answers with ${status}` }),
      faults: [...faults],
      text: `Title: ${await page.title()}\n${await page.locator(':root').innerText()}`,
      picture: (await pictureOf(page)).toString('base64'),
      loads,
    };
  } catch (error) {
    return {
      failure: firstLine((error as Error).message).replace(/^\w+\.\w+: /, ''),
      faults: [...faults],
      text: '',
      loads,
    };
  } finally {
    await context.close();
  }
}

/** Gives what notes an error. */
function noticeFaults(page: Page, address: string, faults: Set<string>): (error: Error) => void {
  const noteError = ({ message }: Error): void => {
    faults.add(`an uncaught error: ${firstLine(message, 300).replace(/^clock\.runFor: (?:\w*Error: )?/, '')}`);
  };
  const noteRequest = (request: Request, how: string): void => {
    const { origin, pathname } = new URL(request.url());
    const isOwn = origin === new URL(address).origin && pathname !== '/favicon.ico';
    // The page itself calls some off.
    if (isOwn && how !== 'net::ERR_ABORTED') faults.add(`a failed request: ${request.method()} ${pathname} (${how})`);
  };
  page.on('pageerror', noteError);
  page.on('requestfailed', (request) => noteRequest(request, request.failure()?.errorText ?? ''));
  page.on(
    'response',
    (response) => response.status() >= 400 && noteRequest(response.request(), `${response.status()}`),
  );
  return noteError;
}

/** Gives a wait for the moment at which no request is under way. One that stays open, as a stream does, is given up on. */
function watchRequests(page: Page): () => Promise<void> {
  const open = new Map<Request, number>();
  let lastNews = 0;
  const end = (request: Request): void => {
    if (open.delete(request)) lastNews = Date.now();
  };
  page.on('request', (request) => request.resourceType() !== 'eventsource' && open.set(request, Date.now()));
  page.on('requestfinished', end).on('requestfailed', end);
  return async () => {
    const deadline = Date.now() + 2 * LONGEST_REQUEST;
    const isBusy = (): boolean =>
      Date.now() - lastNews < QUIET || [...open.values()].some((since) => Date.now() - since < LONGEST_REQUEST);
    do await sleep(QUIET / 4);
    while (isBusy() && Date.now() < deadline);
  };
}

function pictureOf(page: Page): Promise<Buffer> {
  const clip = { x: 0, y: 0, width: TALLEST, height: TALLEST };
  return page.screenshot({ fullPage: true, clip, animations: 'disabled', caret: 'hide' });
}
