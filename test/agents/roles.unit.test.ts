import { expect, test } from 'vitest';
import { agentFor, onlyReads, selfReviews } from '../../src/agents/profiles.ts';

test.each([
  [{ implementer: 'claude' }, ['codex', 'claude'], ['claude codex', 'claude codex'], 0],
  [{ reviewer: 'claude' }, ['codex', 'claude'], ['codex claude', 'codex claude'], 0],
  [{ implementer: 'a' }, ['a', 'b', 'c'], ['a c', 'a b'], 0],
  [{ implementer: 'a' }, ['a'], ['a a', 'a a'], 1],
  [{ implementer: 'a', reviewer: 'a' }, ['a', 'b'], ['a a', 'a a'], 1],
])('with %j and %j, nobody reviews their own work in silence', (roles, rotation, pairs, warnings) => {
  const settings = { roles, rotation };
  const pairIn = (round) => ['implementer', 'reviewer'].map((role) => agentFor(settings, role, round)).join(' ');
  expect([1, 2].map(pairIn)).toEqual(pairs);
  expect(selfReviews(settings)).toHaveLength(warnings);
});

test('the planner is the reviewer of round 1, and like it only reads', () => {
  expect(agentFor({ roles: {}, rotation: ['a', 'b'] }, 'planner', 1)).toBe('b');
  expect(agentFor({ roles: { reviewer: 'c' }, rotation: ['a', 'b'] }, 'planner', 1)).toBe('c');
  expect(['implementer', 'optimizer', 'reviewer', 'planner'].filter(onlyReads)).toEqual(['reviewer', 'planner']);
});
