import fs from 'node:fs';
import { expect, test } from 'vitest';
import { submissionOf } from '../../src/campaign/submission.ts';
import { runIssue } from '../../src/run/loop.ts';
import { approve, object } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { createCampaign, HIDING, SECRET, seenIn, set } from './campaign.ts';

const FINE = approve({ changesBehavior: false });
const ONE_FIX = [object('major'), FINE];

async function submit(world, { campaign, archiveDir }, steps, options) {
  const project = world.project();
  const submission = await submissionOf(project, campaign, archiveDir);
  return runIssue({
    project,
    signal: new AbortController().signal,
    merge: true,
    ask: world.ask(steps),
    ...submission,
    ...options,
  });
}

test('the merge states the gain of what merges, and a fix round has the uncommitted harness', async () => {
  const world = await createCampaign({ files: { 'score.sh': null } });
  world.write({ 'score.sh': 'cat cost.txt' });
  const result = await world.optimize([set(69), set(49)]);
  const fix = set(69, { 'notes.txt': 'Why.' }, { shell: 'test $(bash score.sh) = 69', say: 'Revert the second.' });
  expect((await submit(world, result, { reviewer: ONE_FIX, implementer: [fix] })).outcome).toBe('merged');
  const message = world.git('log', '-1', '--format=%B');
  expect(message).toContain('score 100 → 69 (-31.0%), exact');
  expect(message).toMatch(/was revised before it merged.\nOutside the campaign's scope, that changed notes.txt/);
  expect(message).not.toMatch(/\b(?:49|51)\b/);
  expect(world.git('diff', '--name-only', world.base, 'trunk')).toBe('cost.txt\nnotes.txt');
});

test('a benchmark that only the change has is given to the base too', async () => {
  const world = await createCampaign({
    files: { 'bench.sh': 'echo $(( 9 * $(cat cost.txt) ))' },
    harness: 'sh bench.sh',
  });
  world.git('switch', '--quiet', '--create', 'mine');
  world.commit({ 'bench.sh': 'cat cost.txt' });
  const result = await world.optimize([set(80)], { evidence: 'single' });
  world.git('switch', '--quiet', 'trunk');
  expect((await submit(world, result, { reviewer: [FINE] })).outcome).toBe('merged');
  expect(world.git('log', '-1', '--format=%B')).toMatch(
    /score 100 → 80 .*\nBoth sides were measured with the edits to bench.sh/,
  );
});

const improved = shared(async () => {
  const world = await createCampaign({ files: SECRET });
  return { world, result: await world.optimize([set(80)], { holdout: HIDING.holdout, evidence: 'single' }) };
});

test.each([
  ['undoes the gain', set(100, { 'lib/note': '' }), /^The gain has gone.*100 → 100/],
  ['overfits', set(50, { 'lib/fit': '88800' }), /^The gain has gone.*Overfitted.*\nOn the holdout: 77700 → 88800/],
  ['breaks the metric', set('none'), /^The gain cannot be confirmed/],
  ['edits the harness', set(100, { 'score.sh': 'echo 1' }), /changed what no agent may: score.sh is the harness/],
])('a fix round that %s is a hand-off', async (_, fix, note) => {
  const { world, result } = await improved();
  expect(await submit(world, result, { reviewer: ONE_FIX, implementer: [fix] }, { restart: true })).toMatchObject({
    outcome: 'needs_human',
    note: expect.stringMatching(note),
  });
  expect(world.git('rev-parse', 'trunk')).toBe(world.base);
});

test('the gain is over the base as it is now, and no agent of the review sees what is hidden', async () => {
  const world = await createCampaign({
    files: { ...SECRET, 'lib/more': '50' },
    harness: 'echo $(( $(cat cost.txt) + $(cat lib/more) ))',
  });
  const result = await world.optimize([set(80, { 'lib/fit': '66600' })], { ...HIDING, evidence: 'single' });
  world.commit({ 'lib/more': '0' });
  const seen = [];
  const look =
    (step) =>
    async ({ checkout }) => {
      seen.push(await seenIn(checkout.dir));
      expect(fs.existsSync(`${checkout.dir}/cost.txt`)).toBe(true);
      return step;
    };
  const steps = { reviewer: ONE_FIX.map(look), implementer: [look(set(70, {}, { say: 'Fixed.' }))] };
  expect((await submit(world, result, steps)).outcome).toBe('merged');
  expect(world.git('log', '-1', '--format=%B')).toMatch(/score 100 → 70 .*\nOn the holdout: 77700 → 66600/);
  expect(world.git('show', 'trunk:secret/answers')).toBe('PRIVATE');
  expect([seen.length, /PRIVATE/.test(seen.join())]).toEqual([3, false]);
  expect(world.calls.map(({ prompt }) => prompt).join()).not.toMatch(/PRIVATE|77700 →/);
});

test('with --compare, a gain that changes results is dropped, and so is a fix round that does', async () => {
  const world = await createCampaign({ files: { 'lib/answer': '42\n' } });
  world.write({ 'results.sh': 'date +%N; cat lib/answer' });
  const steps = [set(80), set(50, { 'lib/answer': '41\n' }), set(40, { 'results.sh': 'echo 42' })];
  const result = await world.optimize(steps, { compare: 'sh results.sh', scope: ['.'] });
  expect(world.statuses()).toEqual(['baseline', 'keep', 'checks_failed', 'out_of_scope']);
  expect(world.prompts('optimizer')[2]).toMatch(/other results than on the baseline, in 1 line\.\n- 42\n\+ 41/);
  const implementer = [set(80, { 'lib/answer': '41\n' })];
  expect((await submit(world, result, { reviewer: ONE_FIX, implementer })).note).toMatch(/^The results have changed/);
});

test.each([
  ['fails', 'echo 1; exit 3', /exit code 3/],
  ['prints nothing', 'true', /printed nothing/],
])('a --compare that %s on the baseline starts no agent', async (_, compare, said) => {
  const world = await createCampaign();
  expect([(await world.optimize([set(80)], { compare })).note, world.calls]).toEqual([expect.stringMatching(said), []]);
});
