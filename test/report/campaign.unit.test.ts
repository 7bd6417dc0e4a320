import { h } from 'preact';
import { render } from 'preact-render-to-string';
import { expect, test } from 'vitest';
import { readCampaign } from '../../src/campaign/journal.ts';
import { CampaignPage } from '../../src/report/campaign.tsx';

const page = { overview: { name: 'optimize-x', dir: 'nowhere' }, allowance: 0 };
const textOf = (campaign) => render(h(CampaignPage, { campaign, ...page })).replace(/(?:<[^>]+>)+/g, '|');

test("a campaign's page has each kind's and each agent's record, and the holdout", () => {
  const campaign = readCampaign('test/fixtures/optimize-v2');
  campaign.segments[0].experiments[1].kind = '<b>bold';
  const text = textOf(campaign);
  expect(text).toContain('|Kind of idea|Tried|Kept|Share kept|algorithm|1|1|100%|&lt;b>bold|1|0|0%|');
  expect(text).toMatch(/\|Agent\|Tried\|Kept\|Share kept\|codex\|\d\|1\|/);
  expect(text).toContain('On the holdout: 77700 → 66600');
  expect(text).toContain('|discard|50|88800|');
});

test('one from before there were kinds has only the agents', () => {
  const text = textOf(readCampaign('test/fixtures/optimize-v1'));
  expect(text).toContain('|Agent|Tried|Kept|Share kept|scripted-a|3|1|33%|');
  expect(text).not.toMatch(/Kind of idea|holdout/i);
});
