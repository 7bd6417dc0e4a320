import { expect } from 'vitest';
import { approve, breakSum, fix } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { copyArchive, GIVES_UP, logsOf, THREE_ROUNDS, writeCampaign } from './archives.ts';
import { open, PHONE } from './browser.ts';

const test = testWith('chromium');
const unfoldAll = (page) =>
  page.locator('details').evaluateAll((all) => all.map((details) => details.toggleAttribute('open', true)));

test('a damaged run hides no other, and the keyboard reaches a diff', async () => {
  const world = await createWorld({ files: { '.autoresearch/issues/22-round.md': '# Round down\n\nAlways.\n' } });
  await world.run(GIVES_UP, { issue: '22' });
  await world.run(THREE_ROUNDS);
  copyArchive(world, 'issue-1', (journal) => `damaged\n${journal}`);
  const { page, trouble } = await open(world);
  expect(await page.locator('main').innerText()).toMatch(
    /^1 merged in the last day\. 2 need you\..*\$1\.75.*Needs you.*Round down.*contradicts the README.*autoresearch 22 --say.*is damaged.*autoresearch 1 --restart.*Merged.*Add half.*50%/s,
  );

  const tabTo = async (text) => {
    for (let presses = 0; presses < 40; presses += 1) {
      await page.keyboard.press('Tab');
      if ((await page.evaluate(() => document.activeElement.textContent)).startsWith(text)) return;
    }
    expect.unreachable(`the keyboard does not reach ${text}`);
  };
  await tabTo('21 Add half');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { level: 1, name: 'Add half' }).waitFor();
  expect(await page.getByRole('heading', { level: 1 }).count()).toBe(1);
  await tabTo('What this round changed');
  await page.keyboard.press('Enter');
  expect(await page.locator('.removed:visible').allInnerTexts()).toEqual(['-// attempt 2']);
  expect(await page.locator('.added:visible', { hasText: '// attempt 3' }).first().getAttribute('data-line')).toBe('3');

  const run = page.locator('#issue-21');
  const heightOf = async (selector) => (await run.locator(selector).boundingBox()).y;
  expect(await heightOf('circle.marked')).toBeLessThan(await heightOf('.rule'));
  expect(await heightOf('circle.plain')).toBeGreaterThan(await heightOf('.rule'));
  await unfoldAll(page);
  expect(await run.textContent()).toMatch(
    /AssertionError.*Vetoes.*calc\.js:2.*Proof: the change's tests fail.*vetoed\s*7\.9\s*4\.0\s*10\.0/s,
  );
  await page.goBack();
  await page.getByRole('heading', { name: 'Needs you' }).waitFor();
  expect(trouble).toEqual([]);
});

test('markup from issues, agents and gates stays text, asks for nothing, and fits a phone', async () => {
  const markup = (source) =>
    `${source}"'></pre></title></svg></style><img src=x.png onerror=console.log(1)><script>console.log(1)</script>`;
  const long = 'W'.repeat(300);
  const world = await createWorld({ files: { '.autoresearch/issues/21-half.md': `# ${markup('title')}${long}\n\nx` } });
  const finding = { dimension: 'style', severity: 'suggestion', line: 1 };
  const texts = { problem: markup('problem') + long, file: markup('file') + long, fix: markup('fix') };
  await world.run({
    implementer: [
      breakSum({ 'test/a.test.js': `console.log(atob('${btoa(markup('output') + long)}'));` }),
      fix({ 'test/a.test.js': null, '<img src=y>.txt': `${markup('diff')}\u202e${long}` }, { say: markup('reply') }),
    ],
    reviewer: [approve({ summary: markup('summary'), findings: [{ ...finding, ...texts }] })],
  });
  const pull = { at: new Date().toISOString(), type: 'pull_saved', number: 1, url: 'javascript:1', draft: false };
  copyArchive(world, 'issue-1', (journal) => `${journal}${JSON.stringify(pull)}\n`);
  writeCampaign(world, [['keep', 70]], markup('goal') + long);

  const { page, trouble, textAt } = await open(world, PHONE);
  const seen = [];
  for (const name of ['top', 'issue-21', 'issue-21/round-1', 'optimize-start']) {
    await textAt(name);
    await unfoldAll(page);
    seen.push(await page.locator('main').innerText());
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(PHONE.viewport.width);
  }
  for (const source of ['title', 'problem', 'file', 'fix', 'output', 'diff', 'reply', 'summary', 'goal'])
    expect(seen.join('')).toContain(markup(source));
  expect(seen.join('')).toContain('<U+202E>');
  expect(await page.locator('img, main script, a:not([href^="#"])').count()).toBe(0);
  expect(trouble).toEqual([]);

  await page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<img src="x.png">'));
  await expect.poll(() => trouble.join(), { timeout: 30_000 }).toContain('Content Security Policy');
});

test("a campaign's chart marks its baseline and its keeps, in light and in dark, and an experiment opens", async () => {
  const world = await createWorld();
  writeCampaign(world, [['discard', 104], ['keep', 80], ['crash'], ['keep', 70], ['discard', 75]]);
  const diff = 'diff --git a/x.js b/x.js\n@@ -1 +1 @@\n-slow\n+quick\n';
  writeFiles(`${logsOf(world)}/optimize-start/experiment-2`, { 'change.diff': diff, 'harness-candidate.log': 'ms=80' });
  const { page } = await open(world, {}, 'optimize-start');
  await page.getByRole('heading', { name: 'ms: 100 → 70 (-30.0%)' }).waitFor();
  expect(await page.locator('.command:visible').allInnerTexts()).toEqual([
    'autoresearch optimize --name start --submit',
    'autoresearch optimize --name start --iterations 15',
  ]);
  const titlesOf = (marker) => page.locator(`svg:has(> ${marker}) > title`).allTextContents();
  expect(await titlesOf('.marked')).toEqual(['2, keep: Start faster', '4, keep: Start faster']);
  expect(await titlesOf('.origin')).toEqual(['The baseline']);
  expect([await page.locator('.plain').count(), await page.locator('.missing').count()]).toEqual([2, 1]);

  await page.locator('a[href$="experiment-2"]').click();
  await page.reload();
  await unfoldAll(page);
  expect(await page.locator('.experiment:visible').innerText()).toMatch(
    /^Experiment 2 keep.*Why it was kept.*git show a{40}.*-slow\n\+quick.*ms=80/s,
  );

  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const [paper, ink] = await page.evaluate(() => {
      const { backgroundColor, color } = getComputedStyle(document.body);
      return [backgroundColor, color].map((rgb) => Number(/\d+/.exec(rgb)[0]));
    });
    expect(colorScheme === 'light' ? paper - ink : ink - paper).toBeGreaterThan(180);
  }
});
