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
import { accept, approve, fix } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { PREVIEW, page, SITE } from '../support/site.ts';
import { createWorld } from '../support/world.ts';
import { judgeOnce, prepare, refusal } from './prepared.ts';

const test = testWith('bwrap', 'chromium');
const config = { ...PREVIEW, sandbox: 'required' };

const BROKEN = '<script>alreadyBroken()</script>';
const RESTLESS = `${BROKEN}<p style="font-size: 2px">NOW<p id=c></p>
<style>@keyframes go { to { margin-left: 300px } } b { display: block; animation: go 1s infinite }</style><b>moving</b>
<script>const tick = () => { c.textContent = Date.now() + ' ' + Math.random(); requestAnimationFrame(tick); }; tick();</script>`;

const showing = (html) => ({ isPlain: true, files: { ...SITE, ...page(html) }, config });
// A page that holds still takes the fewest looks.
const base = shared(() => prepare(showing(BROKEN)));
const judge = async (files) => (await base()).judge({ write: files }, [pages]);

test('clocks, chance, animations and an old error raise no alarm', async () => {
  expect(await judgeOnce(showing(RESTLESS), { write: page(`${RESTLESS}<!-- Tidied. -->`) }, [pages])).toMatchObject({
    outcome: 'passed',
    summary: expect.stringContaining('Pages: the same as the old code on 1 page'),
  });
});

test('a new error, also a late one, and a new failed request send the round back', async () => {
  const { outcome, reason } = await judge(
    page(`${BROKEN}<img src=gone.png><script>setTimeout(() => later(), 500); now();</script>`),
  );
  expect(outcome).toBe('gate_failed');
  expect(reason.split('\n').sort()).toEqual([
    'On the page /, unlike on the base, it has a failed request: GET /gone.png (404)',
    'On the page /, unlike on the base, it has an uncaught error: later is not defined',
    'On the page /, unlike on the base, it has an uncaught error: now is not defined',
  ]);
});

test.each([
  ['a page that is gone', { 'index.html': null }, /does not load: the server answers with 404/],
  ['a server that crashes', { 'server.js': 'throw new Error("NO SERVER")' }, /no longer starts[\s\S]*NO SERVER/],
])('so does %s', async (_, files, reason) => {
  expect(await judge(files)).toMatchObject(refusal('gate_failed', reason));
});

test('what looks different only on a phone is a doubt, whose pictures reach both agents and the report', async () => {
  const world = await createWorld({ files: SITE, config });
  const styled = (note) => fix(page(`<style>@media (width < 500px) { h1 { color: red } }</style><!-- ${note} -->`));
  await world.run({ implementer: [styled(1), styled(2)], reviewer: [approve(), accept('difference')] });
  expect(world.outcomes()).toEqual(['vetoed', 'passed', 'merged']);
  expect(world.prompts('reviewer')[0]).toMatch(/^Doubt difference-1: .*in its picture at the phone size\.$/m);
  const both = ['on the base', 'with the change'].map((side) => `The page / at the phone size, ${side}`);
  expect(world.calls.map(({ images }) => images.map(({ name }) => name))).toEqual([[], both, both, both]);

  await using browser = await chromium.launch({ executablePath: findBrowser(process.env) });
  const report = await browser.newPage();
  await report.goto(`${pathToFileURL(await writeReport(logsOf(world)))}#issue-21/round-2`);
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
    const config = { preview: { ...PREVIEW.preview, start } };
    const worlds = await Promise.all(
      [SITE, { ...SITE, 'index.html': null }].map((files) => createWorld({ files, config })),
    );
    fs.symlinkSync(which.sync('chromium'), `${worlds[0].scratch}/google-chrome`);
    worlds[0].env.PATH += `:${worlds[0].scratch}`;
    const [first, second] = await Promise.all(worlds.map(async (world) => (await world.start('doctor')).all));
    expect(first).toMatch(/browser.*google-chrome[\s\S]*Its preview starts/);
    expect([first, second].map((said) => said.includes('does not load on the base'))).toEqual([false, true]);
    const status = `/proc/${worlds[0].read('../home/pid').trim()}/status`;
    expect(fs.existsSync(status) ? fs.readFileSync(status, 'utf8') : 'zombie').toContain('zombie');
  },
);
