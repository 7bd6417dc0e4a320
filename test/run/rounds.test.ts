import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, breakSum, fix, fixNumber, ISSUE, object } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const threeRounds = {
  implementer: [1, 2, 3].map((n) => fixNumber(n)),
  reviewer: [object('major'), object(), approve()],
};
const turns = (world) => world.calls.map(({ agent, role }) => `${agent} ${role}`);

test('agents alternate until a round passes, and every round is archived', async () => {
  const world = await createWorld({
    files: { 'program.md': 'Keep it pure.', '.autoresearch/agents/claude.md': 'Be brief.' },
  });
  const result = await world.run(threeRounds);

  expect(result.outcome).toBe('merged');
  expect(world.calls.map(({ agent }) => agent)).toEqual(['codex', 'claude', 'claude', 'codex', 'codex', 'claude']);
  for (const { prompt, agent } of world.calls) {
    expect(prompt).toContain(ISSUE.body);
    expect(prompt).toContain('Keep it pure.');
    expect(prompt.includes('Be brief.')).toBe(agent === 'claude');
  }
  expect(world.rows()).toMatchObject([
    { round: '1', gates: 'passed', correctness: '4.0', score: '7.9', outcome: 'vetoed', tokens: '', cost_usd: '' },
    { round: '2', implementer: 'claude', reviewer: 'codex', score: '8.95', outcome: 'below_threshold' },
    { round: '3', score: '10.0', outcome: 'passed' },
    { round: '', outcome: 'merged', commit: world.git('rev-parse', 'trunk') },
  ]);
  expect(world.log('issue-21/log.md')).toContain('7.9 → 8.95 → 10.0');
  expect(fs.readdirSync(path.join(result.archiveDir, 'round-1'))).toEqual(
    expect.arrayContaining([
      'implementer-1.prompt.md',
      'reviewer-1.prompt.md',
      'test.log',
      'change.diff',
      'verdict.json',
    ]),
  );
  expect(world.git('log', '--format=%s', 'trunk')).toBe('Add half\nBy a maintainer');
  expect(world.git('status', '--porcelain')).toBe('');
  expect(world.git('branch', '--list', 'autoresearch/*')).toBe('');
  expect(fs.existsSync(path.join(world.project().stateDir, 'issue-21'))).toBe(false);
});

test('each agent is told what is open, and nothing that is settled', async () => {
  const world = await createWorld();
  await world.run({
    implementer: [fixNumber(1), breakSum(), fixNumber(3, { say: 'Rounding is intended.' }), fixNumber(4)],
    reviewer: [object('minor', 'correctness', 'FIRST'), object('minor', 'correctness', 'SECOND'), approve()],
  });
  const [, afterReview, afterGates, afterSecond] = world.prompts('implementer');
  expect(afterReview).toContain('calc.js:2: FIRST');
  expect(afterGates).toMatch(/AssertionError[\s\S]*FIRST/);
  expect(afterSecond).toContain('SECOND');
  expect(afterSecond).not.toMatch(/FIRST|AssertionError/);
  expect(world.prompts('reviewer')[1]).toMatch(/\+\/\/ attempt 3[\s\S]*FIRST[\s\S]*Rounding is intended/);
});

test('when rounds run out, the best one is left as a draft with its findings', async () => {
  const world = await createWorld({ github: {} });
  const minor = (problem) => object('minor', 'correctness', problem);
  const steps = {
    implementer: [1, 2, 3].map((n) => fixNumber(n)),
    reviewer: [minor('FIRST'), minor('SECOND'), object('major')],
  };
  expect((await world.run(steps, { maxRounds: 3 })).outcome).toBe('needs_human');

  expect(world.github.pulls).toMatchObject([{ draft: true, state: 'open', body: expect.stringContaining('SECOND') }]);
  expect(world.upstream('show', 'autoresearch/issue-21:calc.js')).toContain('attempt 2');
  expect(world.git('show', 'autoresearch/issue-21:calc.js')).toContain('attempt 2');

  expect((await world.run({ implementer: [fixNumber(4)], reviewer: [approve()] }, { maxRounds: 1 })).outcome).toBe(
    'merged',
  );
  expect(world.prompts('implementer')[3]).toMatch(/round 4[\s\S]*a major correctness problem/);
  expect(world.github.pulls).toMatchObject([{ merged: true }]);
});

test('the same tree again stops the run, in which a single agent may take every turn', async () => {
  const world = await createWorld({ config: { rotation: ['claude'] } });
  const result = await world.run({ implementer: [fixNumber(1), fixNumber(2), fixNumber(1)], reviewer: [object()] });
  expect(result.note).toContain('same tree');
  expect(new Set(turns(world))).toEqual(new Set(['claude implementer', 'claude reviewer']));
  expect(world.outcomes()).toEqual(['below_threshold', 'below_threshold', 'no_change', 'needs_human']);
});

test('rounds without progress stop the run, in which roles may set who does what', async () => {
  const world = await createWorld({ config: { stallRounds: 1, roles: { implementer: 'claude', reviewer: 'codex' } } });
  const result = await world.run({
    implementer: [({ round }) => fixNumber(round)],
    reviewer: [object('major'), object()],
  });
  expect(result.note).toContain('no progress in 1 round');
  expect(turns(world)).toEqual(Array(3).fill(['claude implementer', 'codex reviewer']).flat());
});

test('an implementer that asks is heard to the end of its reply, and its work is kept', async () => {
  const world = await createWorld();
  const gaveUp = await world.run({ implementer: [fix({}, { say: 'Stuck.\n**NEEDS-HUMAN:** round up\nor down?\n' })] });
  expect(gaveUp).toMatchObject({ outcome: 'needs_human', note: expect.stringContaining('round up\nor down?') });
  const mention = { say: 'I said NEEDS-HUMAN: before.\nThe issue answers it now.' };
  expect((await world.run({ implementer: [mention], reviewer: [approve()] })).outcome).toBe('merged');
});

test('cells stay text in a spreadsheet, and a missing screenshot is owned up to', async () => {
  const title = '=SUM(A1) "半分"\t$(touch x)';
  const world = await createWorld({ files: { '.autoresearch/issues/21-half.md': `# ${title}\n\n![shot](a.png)` } });
  await world.run({ implementer: [fix()], reviewer: [approve()] });
  expect(world.rows().map((row) => row.title)).toEqual(Array(2).fill(`'=SUM(A1) "半分" $(touch x)`));
  expect(world.git('log', '-1', '--format=%s')).toBe('=SUM(A1) "半分" $(touch x)');
  for (const text of [world.log('issue-21/log.md'), ...world.calls.map(({ prompt }) => prompt)])
    expect(text).toContain('did not get a.png: there is no such file');
});
