import { expect, test } from 'vitest';
import { approve, check, fix, fixNumber, HALF, SUM } from '../support/calc.ts';
import { setForTest, shared } from '../support/lifetime.ts';
import { createWorld } from '../support/world.ts';

const BRANCH = 'autoresearch/issue-21';
const WORKFLOW = { '.github/workflows/ci.yml': 'on: pull_request\n' };
const steady = { implementer: [({ round }) => fixNumber(round)], reviewer: [approve()] };
const run = (name, conclusion, more = {}) => ({ runs: [{ name, conclusion, ...more }] });
const meanwhile = (action) => () => {
  action();
  return approve();
};

/** `checks` are those on our commits; the base has none unless `onBase` says so. */
async function withChecks(checks, { onBase = {}, github = {}, files = WORKFLOW, config = {}, env = {} } = {}) {
  const world = await createWorld({ github, files, config: { timeouts: { settle: '0s', checks: '60s' }, ...config } });
  Object.assign(world.env, env);
  world.github.checks = (commit, poll) => (commit === world.base ? onBase : checks(poll, commit, world));
  return world;
}

function expectHandOff(world, result, reason) {
  expect(result).toMatchObject({ outcome: 'needs_human', note: expect.stringMatching(reason) });
  expect(world.upstream('rev-parse', 'trunk')).toBe(world.base);
  expect(world.github.issues[0].state).toBe('open');
}

test('a moved base is brought in and tested, with no new review', async () => {
  const world = await createWorld({ github: {} });
  const result = await world.run({
    implementer: [fix()],
    reviewer: [meanwhile(() => world.pushAsMaintainer('trunk', { NEWS: 'x' }))],
  });
  expect(result.outcome).toBe('merged');
  expect(world.calls).toHaveLength(2);
  expect(world.github.pulls[0].body).toContain('Tested again on the moved base');
  expect(world.upstream('ls-tree', '--name-only', 'trunk')).toContain('NEWS');
});

test('a conflict goes to the next implementer and is reviewed again', async () => {
  const world = await createWorld({ github: {} });
  const theirs = 'exports.twice = (n) => n * 2;\n';
  const reviewer = [meanwhile(() => world.pushAsMaintainer('trunk', { 'calc.js': SUM + theirs })), approve()];
  await world.run({
    implementer: [fix(), { write: { NOTES: 'markers left' } }, fix({ 'calc.js': SUM + theirs + HALF })],
    reviewer,
  });
  expect(world.outcomes()).toEqual(['passed', 'guard_failed', 'passed', 'merged']);
  expect(world.prompts('implementer')[1]).toContain('These files conflict: calc.js');
  expect(world.prompts('reviewer')[1]).not.toContain('+exports.twice');
  expect(world.upstream('show', 'trunk:calc.js')).toBe((SUM + theirs + HALF).trim());
});

test('red gates on the moved base start a round', async () => {
  const world = await createWorld();
  const clash = { 'test/keys.test.js': check("ok(!calc.half || calc.half.name === 'half', 'CLASH')") };
  const named = fix({ 'calc.js': `${SUM}exports.half = function half(n) { return n / 2; };\n` });
  await world.run({ implementer: [fix(), named], reviewer: [meanwhile(() => world.commit(clash)), approve()] });
  expect(world.outcomes()).toEqual(['passed', 'passed', 'merged']);
  expect(world.prompts('implementer')[1]).toContain('CLASH');
});

test('a base that keeps moving is brought in three times, and then handed off', async () => {
  const moved = new Set();
  const world = await withChecks((_, commit, self) => {
    if (!moved.has(commit) && commit === self.upstream('rev-parse', BRANCH))
      self.pushAsMaintainer('trunk', { [`news-${moved.add(commit).size}`]: '' });
    return run('ci', 'success');
  });
  const { note, state } = await world.run(steady);
  expect(note).toContain('kept moving');
  expect(state.notes.filter((text) => text.startsWith('Tested again'))).toHaveLength(3);
  expect(world.github.pulls[0].merged).toBe(false);
});

test("a person's commit on our branch is never overwritten, and the next run builds on it", async () => {
  const world = await createWorld({ github: {} });
  await world.run(steady, { merge: false });
  const theirs = world.pushAsMaintainer(BRANCH, { 'HAND.md': 'by hand' });
  expect((await world.run(steady, { restart: true })).outcome).toBe('refused');
  expect(world.upstream('rev-parse', BRANCH)).toBe(theirs);

  expect((await world.run(steady)).outcome).toBe('merged');
  expect(world.prompts('reviewer').at(-1)).toContain('by hand');
  expect(world.upstream('show', 'trunk:HAND.md')).toBe('by hand');
});

test('one that arrives during a round stops the push', async () => {
  const world = await createWorld({ github: {} });
  let theirs = '';
  const reviewer = [meanwhile(() => (theirs = world.pushAsMaintainer(BRANCH, { 'HAND.md': 'by hand' })))];
  expectHandOff(world, await world.run({ ...steady, reviewer }, { pushRounds: true }), /Somebody else pushed/);
  expect(world.upstream('rev-parse', BRANCH)).toBe(theirs);
});

test('checks are awaited from before they appear until they pass, less those under ignoreChecks', async () => {
  const world = await withChecks(
    (poll) =>
      [
        {},
        run('ci', 'cancelled'),
        run('ci', null),
        { ...run('ci', 'success'), statuses: [{ context: 'e2e', state: 'pending' }] },
      ][poll] ?? { runs: [...run('ci', 'success').runs, ...run('codecov/patch (x)', 'failure').runs] },
    { config: { ignoreChecks: ['codecov/*'] } },
  );
  expect((await world.run(steady)).outcome).toBe('merged');
  expect(world.log('issue-21/log.md')).toMatch(
    /should run, and has not started.*\n.*ci \(cancelled.*\n.*ci \(in progress\).*\n.*e2e \(pending\)/,
  );
  const head = world.github.calls('pulls/merge-async')[0].body.sha;
  expect(
    world.github.calls('checks/list-for-ref').filter(({ path }) => path.includes(head)).length,
  ).toBeGreaterThanOrEqual(5);
});

test('a check that appears after the first ones passed still counts', async () => {
  const checks = (poll) => ({ runs: [...run('ci', 'success').runs, ...(poll > 0 ? run('late', 'failure').runs : [])] });
  const world = await withChecks(checks, { config: { timeouts: { settle: '30s' } } });
  expectHandOff(world, await world.run(steady), /late failed, and gave no output/);
});

const BRIEFLY = { timeouts: { settle: '0s', checks: '300ms' } };

/** A change that has passed. A hand-off leaves it so, and each case starts its run again. */
const passedWith = (files) =>
  shared(async () => {
    const world = await createWorld({ github: {}, files, config: BRIEFLY });
    await world.run(steady, { merge: false });
    return world;
  });
const [withWorkflow, withoutWorkflow] = [passedWith(WORKFLOW), passedWith({})];
const GREEN = run('ci', 'success');

test.each([
  ['a pending check', run('ci', null), {}, /still waits for ci/],
  ['no checks, with a workflow', {}, {}, /ci.yml/],
  [
    'no checks, with a service on the base',
    {},
    { passed: withoutWorkflow, onBase: { statuses: [{ context: 'jenkins', state: 'success' }] } },
    /jenkins/,
  ],
  ['no checks, with checks: required', {}, { passed: withoutWorkflow, expected: 'required' }, /checks: required/],
  ['a required check that never reports', GREEN, { github: { requiredChecks: ['build'] } }, /waits for build/],
  [
    "another app's check, with a workflow",
    run('scan', 'success', { app: 'scanner' }),
    {},
    /ci.yml \(it should run, and has not started/,
  ],
  [
    "code scanning's own workflow",
    {
      ...run('Analyze', 'success'),
      workflows: [{ name: 'CodeQL', event: 'dynamic', status: 'completed', conclusion: 'success', suite: 1 }],
    },
    { github: { tokens: { ghs_workflow: 'github-actions[bot]' } }, env: { GITHUB_TOKEN: 'ghs_workflow' } },
    /ci.yml \(it should run.*own token starts no workflow/,
  ],
  [
    'a cancelled check with no successor',
    run('ci', 'cancelled', { summary: 'x' }),
    {},
    /ci was cancelled, and no newer run/,
  ],
  ['a check that no edit can mend', run('DCO', 'failure', { summary: 'x' }), {}, /no edit can mend it.*signOff: true/],
  ['checks held for approval', { held: ['ci'] }, {}, /held until someone.*GITHUB_TOKEN/],
  [
    'a check that is red on the base too',
    run('ci', 'failure', { summary: 'x' }),
    { onBase: run('ci', 'failure') },
    /on the base too/,
  ],
  ['a required review', GREEN, { github: { requiredReviews: 1, permissions: { bot: 'admin' } } }, /review|approv/],
  ['a merge queue', GREEN, { github: { mergeQueue: true } }, /queue/],
])(
  '%s ends in a hand-off',
  async (_, checks, { passed = withWorkflow, onBase = {}, github, env, expected }, reason) => {
    const world = await passed();
    world.configure({ checks: expected });
    setForTest(world.github, { ...github, checks: (commit) => (commit === world.base ? onBase : checks) });
    setForTest(world.env, env);
    expectHandOff(world, await world.run(steady), reason);
    expect(world.calls).toHaveLength(2);
  },
);

test('a red check starts at most two repair rounds', async () => {
  const world = await withChecks(() => run('ci', 'failure', { summary: 'still no' }));
  expectHandOff(world, await world.run(steady), /2 repair rounds/);
  expect(world.prompts('implementer')).toHaveLength(3);
});

test('a disabled workflow is not waited for, and a run that waits for checks holds up no other', async () => {
  let other = null;
  const world = await withChecks(
    (_, commit, self) => {
      if (commit !== self.github.tip(BRANCH)) return {};
      other ??= self.run({ implementer: [fix({ NEWS: '' })], reviewer: [approve()] }, { issue: '30' });
      return self.github.pulls[1]?.merged ? run('ci', 'action_required', { app: 'deploy' }) : run('ci', null);
    },
    { github: { disabledWorkflows: Object.keys(WORKFLOW) } },
  );
  world.github.addIssue({ number: 30 });
  expect((await world.run(steady)).note).toContain('asks a person to act');
  expect((await other).outcome).toBe('merged');
});

test('a refused workflow push says which token it takes', async () => {
  const world = await createWorld({
    github: { overHttp: true, workflowPushes: false },
    config: { unprotect: ['.github/workflows'] },
  });
  expectHandOff(
    world,
    await world.run({ implementer: [fix(WORKFLOW)], reviewer: [approve()] }),
    /token that may write workflows/,
  );
  expect(world.git('show', `${BRANCH}:calc.js`)).toContain('half');
});

test("a local merge that would disturb the user's files waits for them", async () => {
  const world = await createWorld();
  world.write({ 'calc.js': `${SUM}// mine\n` });
  expect(await world.run(steady)).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringContaining('Commit or stash'),
  });
  expect(world.read('calc.js')).toContain('// mine');
  world.git('stash');
  world.git('switch', '--create', 'elsewhere');
  expect((await world.run(steady)).outcome).toBe('merged');
  expect(world.git('diff', '--name-only', 'elsewhere', 'trunk')).toBe('calc.js\ntest/half.test.js');
  expect(world.calls).toHaveLength(2);
});
