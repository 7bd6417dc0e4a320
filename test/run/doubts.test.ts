// What becomes of open doubts over the rounds of a run, and after it. The agents are scripted.
import { describe, expect, test } from 'vitest';
import { accept, approve, breakSum, fix, fixNumber, HALF, object, SUM } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const BRANCH = 'autoresearch/issue-21';
const PULL = 22;
const UNTESTED = { write: { 'calc.js': SUM + HALF }, say: 'Added half.' };
const ANSWER = { say: 'ANSWERS: No test can reach it.' };

async function handedOff(options = {}, steps = { implementer: [UNTESTED], reviewer: [approve()] }) {
  const world = await createWorld(options);
  const result = await world.run(steps, { maxRounds: 1 });
  expect(result.outcome).toBe('needs_human');
  return { world, result };
}

test('an implementer may answer without editing, and a reviewer reads it', async () => {
  const world = await createWorld({ github: {} });
  await world.run({
    implementer: [UNTESTED, ANSWER],
    reviewer: [approve(), accept('proof', { reason: 'The answer holds.' })],
  });
  expect(world.outcomes()).toEqual(['vetoed', 'passed', 'merged']);
  expect(world.prompts('implementer')[1]).toMatch(/What to fix[\s\S]*No test fails without/);
  expect(world.prompts('reviewer')[1]).toMatch(/issue #21, http[\s\S]*No file has changed[\s\S]*No test can reach it/);
  expect(world.github.pulls[0].body).toMatch(
    /No test fails without[\s\S]*Accepted by the reviewer, codex: The answer holds/,
  );
});

test('what only a maintainer can accept is handed off once the implementer has answered, and --accept merges it', async () => {
  const world = await createWorld({ config: { tests: { mutants: 'veto' } } });
  const { note, nextStep } = await world.run({ implementer: [UNTESTED, ANSWER], reviewer: [accept('proof line')] });
  expect(note).toMatch(/only a maintainer can accept[\s\S]*only these doubts are open.\n- No test .*half/);
  expect(nextStep).toContain('`autoresearch 21 --accept`');
  expect(await world.cli('21', '--accept', '--say', 'It is trivial.')).toMatchObject({ exitCode: 0 });
  expect([world.calls.length, world.scriptedCalls('reviewer').length]).toEqual([4, 0]);
  expect(world.log('issue-21/log.md')).toMatch(/Accepted by the maintainer: It is trivial/);
});

test('an approving review of the commit does the same, unless it is a stranger’s or older than the hand-off', async () => {
  const { world } = await handedOff(
    { github: {}, config: { budget: { usd: 1 } } },
    { implementer: [UNTESTED], reviewer: [approve({}, { usd: 1 })] },
  );
  const { github } = world;
  expect(github.pulls[0].body).toMatch(/An approving review of this commit accepts them[\s\S]*No test fails without/);
  const approved = github.tip(BRANCH);
  github.addReview(PULL, 'outsider', 'APPROVED');
  expect((await world.run({})).outcome).toBe('needs_human');
  github.addReview(PULL, 'maintainer', 'APPROVED', 'False alarm, merge it.');
  expect((await world.run({})).outcome).toBe('merged');
  expect(github.pulls).toMatchObject([
    { merged: true, head: approved, body: expect.stringContaining('Accepted by maintainer: False alarm') },
  ]);
  expect(world.calls).toHaveLength(2);
});

describe('--accept does not pass', () => {
  const expectUnmerged = async (world, note) => {
    expect(await world.run({}, { accept: true })).toMatchObject({
      outcome: 'needs_human',
      note: expect.stringMatching(note),
    });
    expect(world.upstream('rev-parse', 'trunk')).toBe(world.base);
  };

  test.each([
    ['a guard', fix({ '.env': 'A=1' }), approve(), /No commit waits/],
    ['a gate', breakSum(), approve(), /The test command failed/],
    ["a reviewer's finding", UNTESTED, object('major'), /findings are against it/],
  ])('%s', async (_, step, verdict, note) => {
    await expectUnmerged((await handedOff({}, { implementer: [step], reviewer: [verdict] })).world, note);
  });

  test('a later commit, or a red check', async () => {
    const { world } = await handedOff({ github: {} });
    const offered = world.github.tip(BRANCH);
    world.pushAsMaintainer(BRANCH, { 'calc.js': `${SUM}exports.half = () => 0;\n` });
    await expectUnmerged(world, /no longer at/);
    world.upstream('branch', '--force', BRANCH, offered);
    world.github.checks = (commit) => (commit === world.base ? {} : { runs: [{ name: 'ci', conclusion: 'failure' }] });
    await expectUnmerged(world, /The check ci failed/);
  });

  test('an issue that was never run', async () => {
    await expect((await createWorld()).run({}, { accept: true })).rejects.toThrow('nothing to accept');
  });
});

test('settings can leave what a reviewer accepted to a person', async () => {
  const world = await createWorld({ config: { tests: { acceptedChanges: 'person' } } });
  const steps = { implementer: [fix({ 'test/sum.test.js': null })], reviewer: [accept('test')] };
  expect((await world.run(steps)).note).toContain('tests.acceptedChanges');
  world.configure({ tests: {}, needsPerson: { exceptions: true } });
  expect((await world.run(steps)).note).toContain('needsPerson.exceptions');
  expect(world.outcomes()).toEqual(['passed', 'needs_human', 'needs_human']);
});

test('a suggestion stays open through a repair of CI, and the reviewer is told what changed', async () => {
  const world = await createWorld({ github: {}, config: { needsPerson: { exceptions: true } } });
  const isFirst = (commit) => world.upstream('show', `${commit}:calc.js`).includes('attempt 1');
  const checks = [
    { name: 'ci', conclusion: 'failure', log: 'Windows says no' },
    { name: 'PR title', conclusion: 'failure', summary: 'Bad title' },
  ];
  world.github.checks = (commit) => (isFirst(commit) ? { runs: checks } : {});
  const reviewer = [object('suggestion', 'style', 'NAME IT BETTER'), approve()];
  expect((await world.run({ implementer: [fixNumber(1), fixNumber(2)], reviewer })).outcome).toBe('merged');
  expect(world.prompts('implementer')[1]).toMatch(/Windows says no[\s\S]*NAME IT BETTER/);
  expect(world.prompts('implementer')[1]).not.toContain('Bad title');
  expect(world.prompts('reviewer')[1]).toMatch(
    /since the last review[\s\S]*-\/\/ attempt 1\n\+\/\/ attempt 2[\s\S]*NAME IT BETTER/,
  );
});
