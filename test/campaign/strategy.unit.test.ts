import { countBy, range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { mergeNotes } from '../../src/campaign/notes.ts';
import { applyToCampaign, experimentsOf, foldCampaign } from '../../src/campaign/state.ts';
import { assign, talliesOf } from '../../src/campaign/strategy.ts';

const CHOICES = { kinds: ['a', 'b', 'c'], agents: ['codex', 'claude'], seed: 't' };

function play(experiments, isKept, state = foldCampaign([{ type: 'baselined' }]), choices = CHOICES) {
  for (const _ of range(experiments)) {
    const assignment = assign(state, choices, []);
    applyToCampaign(state, { type: 'proposed', ...assignment });
    applyToCampaign(state, { type: 'judged', ...assignment, status: isKept(assignment) ? 'keep' : 'discard' });
  }
  return state;
}

const triesBy = (experiments, trait) => countBy(experiments, (experiment) => experiment[trait]);

test('each is tried once, then the kind and the agent that pay get most turns, and the others still get some', () => {
  const experiments = experimentsOf(play(100, ({ kind, agent }) => kind === 'b' && agent === 'claude'));
  expect(experiments.slice(0, 3).map(({ kind }) => kind)).toEqual(['a', 'b', 'c']);
  expect(experiments.slice(0, 2).map(({ agent }) => agent)).toEqual(['codex', 'claude']);
  const [kind, agent] = ['kind', 'agent'].map((trait) => talliesOf(experiments, trait)[0]);
  expect([kind.name, agent.name]).toEqual(['b', 'claude']);
  expect(Math.min(kind.tried, agent.tried)).toBeGreaterThan(75);
  expect(Object.keys(triesBy(experiments.slice(3), 'kind')).sort()).toEqual(['a', 'b', 'c']);
});

test('a kind that has run dry gives way', () => {
  const state = play(
    200,
    ({ kind }) => kind === 'c',
    play(200, ({ kind }) => kind === 'a'),
  );
  expect(triesBy(experimentsOf(state).slice(-50), 'kind').c).toBeGreaterThan(40);
});

test('the choices follow from the seed', () => {
  const kinds = (seed) => experimentsOf(play(30, () => false, undefined, { ...CHOICES, seed })).map(({ kind }) => kind);
  expect(kinds('one')).toEqual(kinds('one'));
  expect(kinds('one')).not.toEqual(kinds('another'));
});

test('agents at work together get different kinds, until there are none left', () => {
  const state = play(30, ({ kind }) => kind === 'a');
  const underWay = [];
  for (const _ of range(6)) underWay.push(assign(state, CHOICES, underWay));
  expect(underWay.map(({ iteration }) => iteration)).toEqual(range(31, 37));
  expect(triesBy(underWay.slice(0, 3), 'kind')).toEqual({ a: 1, b: 1, c: 1 });
  expect(triesBy(underWay, 'kind')).toEqual({ a: 2, b: 2, c: 2 });
});

test('a turn that was cut off is assigned as before, as far as the settings still allow', () => {
  const cutOff = { iteration: 1, agent: 'claude', kind: 'c' };
  const later = [
    { type: 'proposed', iteration: 2 },
    { type: 'judged', iteration: 2 },
  ];
  const state = foldCampaign([{ type: 'baselined' }, { type: 'assigned', ...cutOff }, ...later]);
  expect(assign(state, CHOICES, [])).toEqual(cutOff);
  expect(assign(state, { ...CHOICES, kinds: [], agents: ['codex'] }, [])).toEqual({ iteration: 1, agent: 'codex' });
  expect(assign(state, CHOICES, [cutOff]).iteration).toBe(3);
});

test.each([
  ['alone', 'a\n\nb', 'b\n\nb\nc', 'a\n\nb', 'b\n\nb\nc'],
  ['both add', '', 'mine', 'theirs', 'mine\ntheirs'],
  ['both prune', 'a\nb\nc', 'b\nc', 'a\nb\nd', 'b\nd'],
  ['one leaves them be', 'a', 'a', 'a\nb', 'a\nb'],
])('notes are merged when %s', (_, lent, edited, current, merged) => {
  expect(mergeNotes(lent, edited, current)).toBe(merged);
});
