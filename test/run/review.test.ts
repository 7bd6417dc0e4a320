import { expect, test } from 'vitest';
import { ADDS, approve, HALVES, object, spec } from '../support/calc.ts';
import { createNamed, playNamed, solve } from '../support/one-round.ts';

test('the prompt has no empty section, leaves out a file that only gained tests, and says what blocks', async () => {
  const { world } = await playNamed(
    solve({ 'test/half.test.js': null, 'test/sum.test.js': spec({ ...ADDS, ...HALVES }) }),
  );
  const [prompt] = world.prompts('reviewer');
  expect(prompt).not.toMatch(
    /acceptedTestChanges|acceptedUntested|withdrawnProbes|Raised before|One more look|\n\n```\w*\n\s*```\n/,
  );
  expect(prompt).toMatch(/one `minor` finding under correctness or security sends.*Suggestions alone never do/);
  expect(prompt).toContain('read-only copy');
});

test('what blocks follows the threshold', async () => {
  const { world } = await playNamed(solve(), { config: { threshold: 9.5 } });
  expect(world.prompts('reviewer')[0]).toMatch(
    /under correctness or tests or style or security sends.*suggestions can too/,
  );
});

test('a minor security finding vetoes, though the score would pass', async () => {
  const { state } = await playNamed(solve(), { reviewer: [object('minor', 'security')] });
  expect(state.rounds[0].decision).toMatchObject({ outcome: 'vetoed', score: 9.7 });
});

test.each([[{}], [approve()]])(
  'a reviewer may ask for a person, and the next start reviews the same round',
  async (verdict) => {
    const world = await createNamed();
    const asks = { ...verdict, say: 'Hm.\n**NEEDS-HUMAN:** round up,\nor down?' };
    const { outcome, note } = await world.run({ implementer: [solve()], reviewer: [asks] });
    expect([outcome, note]).toEqual([
      'needs_human',
      expect.stringMatching(/^The reviewer asks:\nround up,\nor down\?\nRound 1/),
    ]);
    expect((await world.run({ reviewer: [approve()] })).outcome).toBe('merged');
    expect(world.prompts('implementer')).toHaveLength(1);
  },
);

test('an agent that reviews itself is pointed out', async () => {
  const { state } = await playNamed(solve(), { config: { rotation: ['claude'] } });
  expect(state.notes).toEqual([expect.stringContaining('claude reviews its own work')]);
});
