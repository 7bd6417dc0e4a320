// A real server and a real browser, in the sandbox.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';
import { pages } from '../../src/judge/verifiers/differences/pages.ts';
import { findBrowser } from '../../src/project/preview/preview.ts';
import { writeReport } from '../../src/report/report.ts';
import { logsOf } from '../report/archives.ts';
import { accept, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { PREVIEW, page, SITE } from '../support/site.ts';
import { createWorld } from '../support/world.ts';
import { judgeOnce, refusal } from './prepared.ts';

const test = testWith('bwrap', 'chromium');
const config = { ...PREVIEW, sandbox: 'required' };

const BROKEN = '<script>alreadyBroken()</script>';
const RESTLESS = `<p id=c></p>
<style>@keyframes go { to { margin-left: 300px } } b { display: block; animation: go 1s infinite }</style><b>moving</b>
<script>const tick = () => { c.textContent = [Date.now(), performance.now(), Math.random()]; requestAnimationFrame(tick); }; tick();</script>`;

const judge = (base, change) =>
  judgeOnce({ isPlain: true, files: { ...SITE, ...base }, config }, { write: change }, [pages]);
const picturesOf = ({ images }) => images.map(({ name }) => name);
const onBothSides = (title) => [`${title}, on the base`, `${title}, with the change`];

test('clocks, chance and animations raise no alarm', async () => {
  const { outcome, summary } = await judge(page(RESTLESS), page(`${RESTLESS}<!-- Tidied. -->`));
  expect([outcome, summary]).toEqual(['passed', expect.stringContaining('Pages: the same as the old code on 1 page')]);
  expect(summary).not.toContain('varied');
});

test('new errors send the round back with pictures, and an old error does not', async () => {
  const world = await createWorld({ files: { ...SITE, ...page(BROKEN) }, config });
  const worse = page(`${BROKEN}<img src=gone.png><script>setTimeout(() => later(), 500); now();</script>`);
  const { state } = await world.run({
    implementer: [fix(worse), { say: 'NEEDS-HUMAN: ?' }],
  });
  const { outcome, reasons } = state.rounds[0].decision;
  expect(outcome).toBe('gate_failed');
  expect(reasons.sort()).toEqual([
    'On the page /, unlike on the base, it has a failed request: GET /gone.png (404)',
    'On the page /, unlike on the base, it has an uncaught error: later is not defined',
    'On the page /, unlike on the base, it has an uncaught error: now is not defined',
  ]);
  expect(picturesOf(world.calls[1])).toEqual(expect.arrayContaining(onBothSides('The page / at the desktop size')));
});

test('so does a server that crashes', async () => {
  expect(await judge({}, { 'server.js': 'throw new Error("NO SERVER")' })).toMatchObject(
    refusal('gate_failed', /no longer starts[\s\S]*NO SERVER/),
  );
});

test('what looks different only on a phone is a doubt, whose pictures reach the reviewer and the report', async () => {
  const world = await createWorld({ files: SITE, config });
  const styled = fix(page('<style>@media (width < 500px) { h1 { color: red } }</style>'));
  await world.run({ implementer: [styled], reviewer: [accept('difference')] });
  expect(world.outcomes()).toEqual(['passed', 'merged']);
  expect(world.prompts('reviewer')[0]).toMatch(/^Doubt difference-1: .*in its picture at the phone size\.$/m);
  expect(world.calls.map(picturesOf)).toEqual([[], onBothSides('The page / at the phone size')]);

  await using browser = await chromium.launch({ executablePath: findBrowser(process.env) });
  const report = await browser.newPage();
  await report.goto(`${pathToFileURL(await writeReport(logsOf(world)))}#issue-21/round-1`);
  const [left, right] = await report
    .locator('.pictures img:visible')
    .evaluateAll((images) => images.map(({ naturalWidth, x, y }) => ({ naturalWidth, x, y })));
  expect([left.naturalWidth, right.naturalWidth, right.y, right.x > left.x]).toEqual([390, 390, left.y, true]);
});

test('a preview that does not start on the base stops the run before any agent, with its output', async () => {
  const preview = { ...PREVIEW.preview, start: 'echo NO SUCH SCRIPT; exit 3' };
  const world = (await createWorld({ config: { ...config, preview } })).script({ implementer: [fix()] });
  const { exitCode, all } = await world.cli('21');
  expect(all).toMatch(/does not start on the base.*exit code 3\.\nNO SUCH SCRIPT/);
  expect([exitCode, world.scriptedCalls('implementer')]).toEqual([2, []]);
});

testWith('chromium')(
  'without the sandbox and in the whole browser, two previews take turns at one port, and no server outlives its visit',
  async () => {
    const start = 'setsid node server.js & echo $! > "$HOME/pid"';
    const configFor = (pages) => ({ preview: { ...PREVIEW.preview, start, pages }, rotation: ['codex'] });
    const worlds = await Promise.all([
      createWorld({ files: SITE, config: configFor(['/']) }),
      createWorld({ files: { ...SITE, 'index.html': null, 'a.html': 'A' }, config: configFor(['/a.html', '/']) }),
    ]);
    fs.symlinkSync(which.sync('chromium'), `${worlds[0].scratch}/google-chrome`);
    worlds[0].env.PATH += `:${worlds[0].scratch}`;
    const doctors = [worlds[0].cli('doctor'), worlds[1].start('doctor')];
    const [first, second] = (await Promise.all(doctors)).map(({ all }) => all);
    expect(first).toMatch(/browser.*google-chrome[\s\S]*Its preview starts/);
    expect(first).not.toContain('does not load');
    expect(second.match(/The page .*/g)).toEqual([
      'The page / does not load on the base: the server answers with 404.',
    ]);
    const status = `/proc/${worlds[0].read('../home/pid').trim()}/status`;
    expect(fs.existsSync(status) ? fs.readFileSync(status, 'utf8') : 'zombie').toContain('zombie');
  },
);
