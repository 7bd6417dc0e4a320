// The questions that a maintainer brings to the report, put to it in a browser.
import { expect } from 'vitest';
import { shared } from '../support/lifetime.ts';
import { testWith } from '../support/needs.ts';
import { DESKTOP, open, PHONE } from './browser.ts';
import { aNight } from './night.ts';

const test = testWith('chromium');
const night = shared(aNight);

test('what merged, and what needs me and why, is on the first screen', async () => {
  const { page, textAt, trouble } = await open(await night());
  expect(await textAt('')).toMatch(/^2 merged in the last day\. 3 need you\..*at least \$3\.65.*Refused/s);
  for (const { viewport } of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const [title, why] of [
      ['Add clamp()', 'Scored 10.0, but vetoed: No test runs the branch at clamp.js:2'],
      ['Make divide() safe', 'throw, or give null?'],
      ['Add mean()', 'No test has a negative number.'],
      ['Round percentages', 'No test runs 1 changed line. 2 doubts accepted.'],
      ['Add double()', 'Tests hold its 1 changed line'],
    ]) {
      const { y, height } = await page.locator('.runs li', { hasText: title }).getByText(why).boundingBox();
      expect(y + height, title).toBeLessThan(viewport.height);
    }
  }
  expect(trouble).toEqual([]);
});

test('each line shows its state and its mutants, beside what was accepted and what was not checked', async () => {
  const { page, textAt } = await open(await night());
  expect(await textAt('issue-31')).toMatch(
    /the invoice prints all of it.*Style\s+suggestion\s+9\.0\s+× 20%\s+= 1\.8.*The sum is 9\.8/s,
  );
  const [diff, evidence] = [page.locator('.diff:visible'), page.locator('aside:visible')];
  expect(await diff.innerText()).toMatch(
    /✓ held\s+\+ {2}if \(whole === 0\) {\ncaught mutant "1 of 3 is 33".*\n✗ not run\s+\+ +return Number\.NaN;\naccepted doubt .*claude: The importer/,
  );
  expect(await evidence.innerText()).toMatch(
    /^Not checked\nNo test runs 1 changed line: percent\.js:3.*differently.*claude: Only the rounding.*\+ percent 1 3 = 33.*Checked by running it/s,
  );
  const [left, right] = [await diff.boundingBox(), await evidence.boundingBox()];
  expect(right.x).toBeGreaterThan(left.x + left.width);
});

test('a waiting run shows the round that its command goes on from, and a question stays after the merge', async () => {
  const { textAt } = await open(await night());
  const waiting = await textAt('issue-35');
  expect(waiting).toMatch(
    /Round 2 is the best.*autoresearch 35 goes on from round 3.*negative number.*Round 3 by codex/s,
  );
  expect(waiting).not.toContain('It overflows.');
  expect(await textAt('issue-33')).toContain('autoresearch 33 --accept accepts the doubts of round 1');
  expect(await textAt('issue-34')).toMatch(/Nobody has answered\.\s+Round 1 asked a question/);
  expect(await textAt('issue-32')).toMatch(/Merged.*strings too\?.*answered: Only numbers\..*asked a question passed/s);
  expect(await textAt('issue-404')).toMatch(/^This report has nothing at that address/);
});

test('what is open is in the address, through a reload, Back and a copied link', async () => {
  const { page, url } = await open(await night());
  const shown = async (tab) =>
    [await tab.title(), ...(await tab.locator('details[open]:visible > summary').allInnerTexts())].join('|');
  const home = await page.title();
  await page.getByRole('link', { name: '35 Add mean()' }).click();
  await page.locator('.tabs:visible').getByText('Round 2').click();
  for (const fold of ['The whole change', 'What this round changed', 'reviewer-1.prompt.md'])
    await page.locator('#issue-35\\/round-2 summary', { hasText: fold }).click();
  await page.waitForURL(/round-2\?.*reviewer-1\.prompt\.md/);
  const [link, before] = [page.url(), await shown(page)];
  expect(before).toMatch(
    /^35 Add mean\(\) · Needs a person.*\|The issue.*\|What this round changed.*\|reviewer-1\.prompt\.md/,
  );
  expect(before).not.toContain('The whole change');

  await page.reload();
  expect(await shown(page)).toBe(before);
  await page.getByRole('link', { name: 'All runs' }).click();
  await expect.poll(() => page.title()).toBe(home);
  await page.goBack();
  await expect.poll(() => shown(page)).toBe(before);
  await page.goto('about:blank');
  await page.goto(link);
  expect([await shown(page), link.startsWith(url)]).toEqual([before, true]);
});
