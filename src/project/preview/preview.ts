// Starts a project's preview in the sandbox, and has a browser there visit its pages.
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { quote } from 'shell-quote';
import which from 'which';
import { Output } from '../../exec/output.ts';
import { Fault, Refusal } from '../../support/errors.ts';
import { bundled } from '../../support/package.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { lookAlone, openSide } from '../both-sides.ts';
import type { Stage } from '../stage.ts';
import { type Plan, tourSchema, type Visit } from './tour.ts';

/** The headless shell is Chromium without its windows, and takes less than half as long over a visit. */
const BROWSERS = [
  ...['google-chrome', 'google-chrome-stable', 'chromium-headless-shell', 'chromium', 'chromium-browser'],
  ...['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
];
const GET_A_BROWSER =
  "Install Google Chrome or Chromium, as with `apt install chromium` or `brew install --cask google-chrome`. Ubuntu's Chromium is a snap, which cannot run in the sandbox; use Chrome there.";
const PATIENCE = 120_000;

export function findBrowser({ PATH }: NodeJS.ProcessEnv): string {
  const found = BROWSERS.map((name) => which.sync(name, { nothrow: true, path: PATH })).find(Boolean);
  if (!found) throw new Refusal('The setting preview needs a browser, and none is on PATH.', GET_A_BROWSER);
  return found;
}

/** Gives the visits, or why the preview did not start, with its output. */
export async function visitPages(stage: Stage, log: string): Promise<Visit[] | string> {
  const { workspace, checkout } = stage;
  const { env, settings } = workspace.project;
  const { start = '', url = '', pages } = settings.preview;
  const patience = Math.min(PATIENCE, settings.timeouts.gate);
  const plan: Plan = { start, url, pages, browser: findBrowser(env), patience };
  await stage.restore();
  using output = new Output(log);
  const printed: string[] = [];
  const ran = await workspace.shell(
    checkout,
    quote([process.execPath, bundled('dist/visit.js'), JSON.stringify(plan)]),
    patience + settings.timeouts.gate,
    (text) => printed.push(text),
    (lines) => output.write(lines),
  );
  const withOutput = (problem: string): string =>
    [problem, ...workspace.sandboxCauses(ran, output.failingPart()), output.failingPart()].join('\n').trim();
  const [, tour] = attempt(() => tourSchema.parse(JSON.parse(printed.join(''))));
  if (!tour) return withOutput(`The visit to its pages ${ran.timedOut ? 'timed out' : 'broke off'}.`);
  if ('visits' in tour) return tour.visits;
  if (tour.trouble === 'server') return withOutput(`\`${start}\` did not start: ${tour.detail}.`);
  throw tour.trouble === 'browser'
    ? new Fault(`${plan.browser} could not be started.\n${tour.detail}`, GET_A_BROWSER)
    : new Fault(`Another program answers at ${url}, so the preview cannot.`, 'End it, or give preview another port.');
}

export function baseDoesNotStart(why: string): Refusal {
  return new Refusal(
    `The preview does not start on the base. ${why}`,
    'Correct preview.start and preview.url in .autoresearch/config.yaml. The command must work in a clean checkout, after setup and the build.',
  );
}

/** Throws unless it starts. Gives a warning for each page that does not load. */
export async function tryPreview(workspace: Workspace, base: string, logDir: string): Promise<string[]> {
  const visits = await lookAlone(workspace, async () =>
    visitPages(await openSide(workspace, { base, commit: base }, 'base', logDir), path.join(logDir, 'preview.log')),
  );
  if (typeof visits === 'string') throw baseDoesNotStart(visits);
  return visits.flatMap(({ page, size, failure }) =>
    failure && size === 'desktop' ? `The page ${page} does not load on the base: ${failure}.` : [],
  );
}
