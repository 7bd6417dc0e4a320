import { expect, test } from 'vitest';
import { next } from '../../src/optimize/next.ts';
import { foldCampaign } from '../../src/optimize/state.ts';

const opened = { type: 'opened', at: new Date(0).toISOString() };
const baselined = { type: 'baselined' };
const proposed = { type: 'proposed', iteration: 1 };
const assessed = { type: 'assessed', outcome: { status: 'discard' } };
const judged = { type: 'judged', status: 'discard' };

test.each([
  ['a baseline', [], 0, { step: 'experiment' }],
  ['a proposal, however late', [proposed], 5000, { step: 'assess' }],
  ['a measurement, however late', [proposed, assessed], 5000, { step: 'conclude' }],
  ['a restart in between', [proposed, opened], 0, { step: 'assess' }],
  ['a proposal that was lost', [proposed, { ...opened, lostPending: true }], 0, { step: 'experiment' }],
  ['the last experiment', [proposed, judged], 0, { end: 'out_of_experiments' }],
  ['a new baseline', [proposed, judged, baselined], 0, { step: 'experiment' }],
  ['the time', [], 1000, { end: 'out_of_time' }],
])('after %s', (_, events, now, move) => {
  expect(next(foldCampaign([opened, baselined, ...events]), { iterations: 1, time: 1000 }, now)).toEqual(move);
});
