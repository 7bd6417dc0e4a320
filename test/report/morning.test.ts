// The questions that a maintainer brings to the report, put to it in a browser.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import which from 'which';
import { writeReport } from '../../src/report/report.ts';
import { approve, check, fix, fixNumber, object } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';
import { copyArchive, logsOf } from './archives.ts';

const HOLLOW = fix({ 'test/half.test.js': check("equal(typeof calc.half(4), 'number')") }, { usd: 0.5 });

/** Issue 22 is handed off with its second round the best of three. Issue 21 merges after its base moved. */
async function aNight() {
  const world = await createWorld({
    files: { '.autoresearch/issues/22-round.md': '# Round down\n\nAlways.\n' },
    config: { tests: { mutants: 'veto' } },
  });
  const reviewer = [object('major'), object('minor', 'correctness', 'It rounds up.'), object('critical')];
  await world.run({ implementer: [HOLLOW, fixNumber(2), fixNumber(3)], reviewer }, { issue: '22', maxRounds: 3 });
  const moveBase = () => {
    world.commit({ 'test/half.test.js': '// To do.\n' });
    return approve({}, { usd: 0.75 });
  };
  await world.run({ implementer: [fixNumber(1), fixNumber(2)], reviewer: [moveBase, approve()] });
  copyArchive(world, 'issue-2', (journal) => journal.replaceAll(/"at":"\d+/g, '"at":"2001'));
  return world;
}

testWith('chromium')('what needs me, what did it cost, and why did it merge', async () => {
  const world = await aNight();
  const file = await writeReport(logsOf(world));
  const whole = fs.readFileSync(file, 'utf8');
  await writeReport(logsOf(world), '21');
  expect(fs.readFileSync(file, 'utf8')).toBe(whole);

  const browser = await chromium.launch({ executablePath: which.sync('chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 } });
  const textAt = async (address) => {
    await page.goto(pathToFileURL(file).href + address);
    await page.reload();
    return page.locator('main').innerText();
  };

  const home = await textAt('');
  expect(home).toContain('Cost in the last day: at least $1.25. Of all time: at least $2.00.');
  expect(home).toMatch(
    /Open in round 2\s+minor .* It rounds up\.\s+autoresearch 22\s+Run autoresearch 22 to go on.*3 rounds\s+score 8\.95.*22-round\.md/s,
  );
  expect(home).not.toContain('nothing at that address');
  const table = page.locator('#all-runs .scroll');
  expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  expect(await textAt('#issue-21')).toMatch(
    /Why it merged.*Checked by running it.*Proof:.*Rests on the reviewer's word.*Round 1\s+passed sent back by a moved base/s,
  );
  expect(await textAt('#issue-22')).toMatch(/It rounds up\..*What this round changed/s);
  expect(await textAt('#issue-22/round-1')).toMatch(
    /\+exports\.half = .*\nmajor a major correctness problem\nsurviving mutant No test notices if this becomes/,
  );
  expect(await textAt('#issue-404')).toMatch(/^This report has nothing at that address/);

  await page.setViewportSize({ width: 360, height: 640 });
  await textAt('');
  const merged = await page.locator('.glance a', { hasText: 'Add half' }).boundingBox();
  expect(merged.y + merged.height).toBeLessThan(640);
  await table.evaluate((element) => element.scrollBy(500, 0));
  expect((await table.locator('td').first().boundingBox()).x).toBe((await table.boundingBox()).x);
});
