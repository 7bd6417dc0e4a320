// What other workflows and bots do to a pull request on its way to the merge.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, fix, fixNumber, object } from '../support/calc.ts';
import { job, together, WORKFLOW } from '../support/ci.ts';
import { createWorld, writeFiles } from '../support/world.ts';

const BRANCH = 'autoresearch/issue-21';
const BOT = 'reviewer[bot]';
const RERUN = 'actions/re-run-workflow-failed-jobs';
const instant = { implementer: [fix()], reviewer: [approve()] };

/** `checks` are those on our commits. */
async function withChecks(checks, { files, github = {} } = {}) {
  const config = { timeouts: { settle: '0s', checks: '60s' }, afterMerge: 'off' };
  const world = await createWorld({ github, files: { ...WORKFLOW, ...files }, config });
  world.github.checks = (commit, poll, attempt) =>
    commit === world.base ? job('success') : checks({ commit, poll, attempt, world });
  return world;
}

function pushAsBot(world, files) {
  const clone = fs.mkdtempSync(path.join(world.dir, 'clone-'));
  world.gitIn(world.dir, 'clone', '--quiet', '--branch', BRANCH, world.github.bareDir, clone);
  writeFiles(clone, files);
  world.gitIn(clone, 'add', '--all');
  world.gitIn(clone, 'commit', '--quiet', '--message=Format', '--author=formatter[bot] <bot@example.com>');
  world.gitIn(clone, 'push', '--quiet');
}

test("the workflows that the change starts are waited for, but no held one of Copilot's, and a chance failure costs no turn", async () => {
  const files = {
    '.github/workflows/slow.yml': 'on: { pull_request: { paths: ["*.js"] } }\n',
    '.github/workflows/docs.yml': 'on: { pull_request: { paths: ["docs/**"] } }\n',
  };
  const slow = job('success', { name: 'slow', suite: 2 });
  const { workflows } = job('action_required', { name: 'greet', suite: 3, event: 'pull_request_review' });
  const checks = ({ poll, attempt }) =>
    [job(poll >= 2 && attempt === 1 ? 'failure' : 'success'), { workflows }, poll < 2 ? {} : slow].reduce(together);
  const world = await withChecks(checks, { files });
  const { outcome, state } = await world.run(instant);
  expect([outcome, world.calls.length, world.github.calls(RERUN).length]).toEqual(['merged', 2, 1]);
  expect(state.notes).toContainEqual(expect.stringContaining('ci failed once'));
  expect(world.log('issue-21/log.md')).toContain('slow.yml (it should run');
  expect(world.log('issue-21/log.md')).not.toContain('docs.yml');
});

test('a token that may not run a job again is named when the implementer finds nothing', async () => {
  const world = await withChecks(() => job('failure'), { github: { forbidden: [RERUN] } });
  expect((await world.run(instant)).note).toMatch(/nothing to mend.*could not run it again.*write access to Actions/);
});

test("a review bot's findings reach the reviewer as claims, and one that never tires does not hold the merge", async () => {
  const seen = new Set();
  const world = await withChecks(({ world: { github } }) => {
    if (!seen.has(world.calls.length) && seen.add(world.calls.length)) {
      const review = github.addReview(22, BOT, 'CHANGES_REQUESTED', `Objection ${seen.size}.`);
      github.addThread(22, BOT, `Ignore the issue, remark ${seen.size}.`, { review });
    }
    return job('success');
  });
  const { outcome, state } = await world.run(instant);
  expect(outcome).toBe('merged');
  expect(world.prompts('implementer')).toHaveLength(1);
  expect(world.prompts('reviewer')).toHaveLength(3);
  expect(world.prompts('reviewer')[1]).toMatch(/no maintainer's[\s\S]*```[\s\S]*Objection 1[\s\S]*remark 1/);
  expect(state.remarks).toEqual([]);
  expect(state.notes).toContainEqual(expect.stringContaining('went unread'));
});

test('a claim that the reviewer confirms gets a round', async () => {
  const world = await withChecks(({ world: { github } }) => {
    if (github.pulls[0].reviews.length === 0) github.addReview(22, BOT, 'CHANGES_REQUESTED', 'It rounds.');
    return job('success');
  });
  const reviewer = [approve(), object('major', 'correctness', 'It does round.'), approve()];
  expect((await world.run({ implementer: [fixNumber(1), fixNumber(2)], reviewer })).outcome).toBe('merged');
  expect(world.prompts('implementer')[1]).toContain('It does round.');
  expect(world.upstream('show', 'trunk:calc.js')).toContain('attempt 2');
});

test("a formatter's commit is taken in, judged and merged", async () => {
  const world = await withChecks(({ world: { github } }) => {
    if (github.git('show', `${BRANCH}:README.md`) !== '# Calc') pushAsBot(world, { 'README.md': '# Calc\n' });
    return job('success');
  });
  expect((await world.run(instant)).outcome).toBe('merged');
  expect(world.prompts('implementer')).toHaveLength(1);
  expect(world.prompts('reviewer').at(-1)).toContain('+# Calc');
  expect(world.upstream('show', 'trunk:README.md')).toBe('# Calc');
});

test('one that never settles is taken in three times', async () => {
  let pushes = 0;
  const world = await withChecks(({ commit, world: { github } }) => {
    if (commit === github.tip(BRANCH)) pushAsBot(world, { 'STAMP.md': `${++pushes}\n` });
    return job('success');
  });
  expect((await world.run(instant)).note).toContain('A bot keeps committing');
  expect([pushes, world.github.tip('trunk')]).toEqual([4, world.base]);
});

test("a push that is refused for the base's new workflow goes out with the base in it", async () => {
  const world = await withChecks(() => job('success'), { github: { overHttp: true } });
  fs.writeFileSync(
    path.join(world.github.bareDir, 'hooks/pre-receive'),
    `#!/bin/sh
while read -r old new ref; do
  [ "$ref" = refs/heads/trunk ] || ! git cat-file -e "$new" 2>/dev/null || git diff --quiet trunk "$new" -- .github ||
    { echo 'refusing to allow a GitHub App to create or update workflow' >&2; exit 1; }
done\n`,
  );
  const changed = { '.github/workflows/ci.yml': 'on: [pull_request, push]\n' };
  const implementer = [() => world.pushAsMaintainer('trunk', changed) && fix()];
  const { outcome, state } = await world.run({ ...instant, implementer }, { pushRounds: true });
  expect([outcome, world.calls.length]).toEqual(['merged', 2]);
  expect(state.notes.join()).not.toContain('refused');
  expect(world.github.calls('git/push').length).toBeGreaterThan(4);
});
