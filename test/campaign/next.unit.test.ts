import { expect, test } from 'vitest';
import { endingAt, next } from '../../src/campaign/next.ts';
import { foldCampaign } from '../../src/campaign/state.ts';

const opened = { type: 'opened' };
const baselined = { type: 'baselined' };
const proposed = (iteration = 1) => ({ type: 'proposed', iteration, agent: 'codex', description: 'I cannot write.' });
const screened = (iteration = 1) => ({ type: 'screened', iteration });
const assessed = { type: 'assessed', iteration: 1, outcome: { status: 'discard' } };
const judged = (iteration = 1, status = 'discard') => ({ type: 'judged', iteration, status });
const idle = (iteration) => [proposed(iteration), judged(iteration, 'no_change')];
const after = (events) => foldCampaign([opened, baselined, ...events]);

test.each([
  ['a baseline', [], 0, { step: 'experiment', turns: 1 }],
  ['a proposal, however late', [proposed()], 5000, { step: 'screen' }],
  ['its gates, however late', [proposed(), screened()], 5000, { step: 'assess' }],
  ['a measurement, however late', [proposed(), assessed], 5000, { step: 'conclude' }],
  ['a restart in between', [proposed(), screened(), opened], 0, { step: 'screen' }],
  ['a proposal that was lost', [proposed(), { ...opened, lostPending: true }], 0, { step: 'experiment' }],
  ['the last experiment', [proposed(), judged()], 0, { end: 'out_of_experiments' }],
  ['a new baseline', [proposed(), judged(), baselined], 0, { step: 'experiment' }],
  ['the time', [], 1000, { end: 'out_of_time' }],
])('after %s', (_, events, elapsed, move) => {
  expect(next(after(events), { iterations: 1, time: 1000, maxIdle: 2 }, elapsed)).toMatchObject(move);
});

test.each([
  ['every seat is filled', [], 0, { step: 'experiment', turns: 3 }],
  ['gates run beside the turns', [proposed(2)], 2, { step: 'screen' }],
  ['a measurement waits for the turns', [proposed(2), screened(2)], 1, { step: 'await_turn' }],
  [
    'the earliest is measured first',
    [proposed(2), screened(2), proposed(1), screened(1)],
    0,
    { pending: { iteration: 1 } },
  ],
  ['a seat is filled again if nothing waits', [proposed(2), judged(2)], 2, { step: 'experiment', turns: 1 }],
  ['turns count toward the limit', [proposed(1), judged(), proposed(2), judged(2)], 2, { step: 'await_turn' }],
  ['idle turns end it', [...idle(1), ...idle(2)], 0, { end: 'idle' }],
  ['a turn may yet end the idleness', [...idle(1), ...idle(2)], 1, { step: 'await_turn' }],
  ['a change ends the idleness', [...idle(1), proposed(2), judged(2), ...idle(3)], 0, { step: 'experiment' }],
  ['a new start ends the idleness', [...idle(1), ...idle(2), opened], 0, { step: 'experiment', turns: 2 }],
])('with three agents, %s', (_, events, atWork, move) => {
  expect(next(after(events), { iterations: 4, jobs: 3, maxIdle: 2 }, 0, atWork)).toMatchObject(move);
});

test('the likely cause of idleness depends on whether agents ever changed a file', () => {
  expect(endingAt('idle', after([...idle(1), ...idle(2)]), {})).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringMatching(/^2 turns in a row .* may not write[\s\S]*codex said: I cannot write/),
  });
  expect(endingAt('idle', after([proposed(1), judged(), ...idle(2)]), {}).note).toContain('run out of ideas');
});
