import fs from 'node:fs';
import { omit } from 'es-toolkit';
import { expect, test } from 'vitest';
import { readCampaign } from '../../src/campaign/journal.ts';
import { chooseName } from '../../src/campaign/objective.ts';
import { syncExperiments } from '../../src/campaign/views/results.ts';
import { explain } from '../../src/support/errors.ts';
import { scratchDir } from '../support/world.ts';
import { createCampaign, set } from './campaign.ts';

const JOURNAL = '.autoresearch/logs/optimize-t/events.jsonl';
const refusalOf = (run) => run.then(({ outcome, note }) => (outcome === 'refused' ? note : outcome), explain);

test.each([
  ['no harness', { 'score.sh': null }, {}, /#!\/usr\/bin\/env bash\n.*\n.*METRIC/],
  [
    'no scope or direction',
    {},
    { scope: undefined, direction: undefined },
    /scope is required[\s\S]*direction is required/,
  ],
  ['a goal after --scope', {}, { goal: undefined, scope: ['lib', 'Make it fast'] }, /put it first/],
  ['a scope of only the harness', {}, { scope: ['score.sh'] }, /score.sh is the harness/],
  ['a name that is a path', {}, { name: '../x' }, /cannot name a branch/],
  ['a mistyped metric', { 'score.sh': 'echo METRIC cost=1' }, { metric: 'cots' }, /printed no cots, only cost/],
  ['a mistyped constraint', {}, { constraints: ['memory < 2x'] }, /names no secondary metric/],
  [
    'a harness that fails',
    { 'score.sh': 'bash helper.sh' },
    {},
    /exited with 127[\s\S]*helper.sh[\s\S]*Commit the files/,
  ],
  [
    'a holdout that fails',
    {},
    { holdout: 'echo 4242; false' },
    /^There is no baseline. The holdout gave no number; .*holdout-crash.log says why.\n/,
  ],
  ['a scope that is all hidden', {}, { hide: ['cost.txt', 'lib'] }, /leaves nothing to change/],
  ['red gates', { 'lib/broken': '' }, {}, /fails before any change/],
])('%s is refused before any turn', async (_, files, flags, message) => {
  const world = await createCampaign({ files });
  expect(await refusalOf(world.optimize([set(1)], flags))).toMatch(message);
  expect([world.calls, world.branch()]).toEqual([[], '']);
});

test('the flags of a refused start are forgotten, and an absolute path into the checkout is refused', async () => {
  const world = await createCampaign({ harness: 'echo METRIC cost=$(cat cost.txt)' });
  expect(await refusalOf(world.optimize([set(1)], { harness: `bash '${world.root}/score.sh'` }))).toMatch(
    /measure your checkout/,
  );
  expect(await refusalOf(world.optimize([set(1)], { metric: 'cots' }))).toMatch(/no cots/);
  expect((await world.optimize([set(1)])).outcome).toBe('finished');
});

test.each([
  [{ 'autoresearch.sh': 'exit 1' }, undefined, ['score.sh']],
  [{ 'score.sh': null, 'autoresearch.sh': 'cat cost.txt' }, undefined, ['autoresearch.sh']],
  [{}, 'cat cost.txt', []],
  [{ 'b/run.sh': 'cat ../cost.txt' }, 'cd b && N=1 timeout 60 sh -e run.sh | tail -1', ['b/run.sh']],
  [{ 'package.json': '{"scripts": {"bench": "sh score.sh"}}' }, 'npm run -s bench', ['package.json', 'score.sh']],
])('with %j and the harness %s, the files that it runs are %j', async (files, harness, expected) => {
  const world = await createCampaign({ files });
  const { campaign } = await world.optimize([], { harness, evidence: 'single' });
  expect(campaign.segments[0].baseline.harnessFiles.map((file) => file.path)).toEqual(expected);
});

test('a harness that is not committed works, is off limits, and stays off the branch', async () => {
  const world = await createCampaign({ files: { 'score.sh': null } });
  world.write({ 'score.sh': '#!/bin/sh\ncat cost.txt\n' });
  fs.chmodSync(`${world.root}/score.sh`, 0o755);
  await world.optimize([set(90, {}, { shell: './score.sh' }), set(80, { 'score.sh': 'echo 1' })], { scope: ['.'] });
  expect(world.statuses()).toEqual(['baseline', 'keep', 'out_of_scope']);
  expect(world.git('diff', '--name-only', 'trunk', world.branch())).toBe('cost.txt');
});

test('a start with no flags carries on, on the same branch on a later day; --restart takes a new one', async () => {
  const world = await createCampaign();
  await world.optimize([set(90)]);
  const today = world.branch();
  world.git('branch', '--move', today, 'autoresearch/t-20200101');
  world.write({ [JOURNAL]: world.read(JOURNAL).replaceAll(today, 'autoresearch/t-20200101') });

  expect((await world.resume([set(80)])).note).toMatch(/Raise --iterations/);
  await world.resume([set(80)], { iterations: '2' });
  expect(world.statuses()).toEqual(['baseline', 'keep', 'keep']);
  expect(world.git('show', `${world.branch()}:cost.txt`)).toBe('80');

  world.git('branch', today);
  const { campaign } = await world.resume([set(95)], { iterations: 1 }, { restart: true });
  expect([campaign.opened.branch, ...world.statuses()]).toEqual([`${today}-2`, 'baseline', 'keep']);
});

test('a changed harness or metric starts a segment from the best commit', async () => {
  const world = await createCampaign();
  await world.optimize([set(90)]);
  world.commit({ 'score.sh': 'sh helper.sh', 'helper.sh': 'echo METRIC a=$(($(cat cost.txt) * 2)) b=7' });
  await world.resume([set(80)], { metric: 'a' });
  await world.resume([set(70)], { metric: 'b' });
  expect(world.table().map((row) => `${row.segment} ${row.status} ${row.metric}`)).toEqual([
    ...['1 baseline 100', '1 keep 90', '2 baseline 180', '2 keep 160', '3 baseline 7', '3 discard 7'],
  ]);
});

test("a branch that is checked out is not moved, and a person's commit on it is built on", async () => {
  const world = await createCampaign();
  await world.optimize([set(90)]);
  const branch = world.branch();
  world.git('switch', '--quiet', branch);
  expect((await world.resume([set(80)], { iterations: 2 })).outcome).toBe('needs_human');
  expect(world.git('status', '--porcelain')).toBe('');
  world.commit({ 'mine.txt': 'mine' });
  world.git('switch', '--quiet', 'trunk');
  expect((await world.resume([], { iterations: 0 })).outcome).toBe('finished');
  expect(['cost.txt', 'mine.txt'].map((file) => world.git('show', `${branch}:${file}`))).toEqual(['80', 'mine']);
});

function tableOf(campaign) {
  const file = `${scratchDir()}/results.tsv`;
  syncExperiments(file, campaign);
  return fs.readFileSync(file, 'utf8');
}

test('an archive of format 1 opens, and its table keeps its columns', () => {
  const campaign = readCampaign('test/fixtures/optimize-v1');
  expect(campaign.segments[0].experiments.map(({ status }) => status)).toEqual([
    'checks_failed',
    'keep',
    'discard',
    'out_of_scope',
    'keep',
  ]);
  const withoutNewColumns = tableOf(campaign).replace(/\t(?:kind\tholdout|\t)$/gm, '');
  expect(withoutNewColumns).toBe(fs.readFileSync('test/fixtures/optimize-v1/results.tsv', 'utf8'));
});

test('an archive of format 2 opens, with an experiment still to be measured', () => {
  const campaign = readCampaign('test/fixtures/optimize-v2');
  expect(campaign.pending).toMatchObject([{ iteration: 4, kind: expect.any(String), isScreened: true }]);
  expect(tableOf(campaign)).toBe(fs.readFileSync('test/fixtures/optimize-v2/results.tsv', 'utf8'));
});

test.each([
  ['turn_started', 1],
  ['proposed', 0],
  ['assessed', 0],
])('a campaign of format 1 that was cut off after %s resumes with %d more turns', async (last, turns) => {
  const world = await createCampaign();
  const stop = new AbortController();
  const onEvent = ({ type }) => {
    if (type !== last) return;
    stop.abort();
    stop.signal.throwIfAborted();
  };
  await world.optimize([set(80)], {}, { signal: stop.signal, onEvent });
  const lines = world.log('optimize-t/events.jsonl').trim().split('\n').slice(0, -1);
  const events = lines.map((line) => JSON.parse(line)).filter(({ type }) => !['assigned', 'screened'].includes(type));
  const asFormat1 = (event) => ({
    ...omit(event, ['kind', 'base', ...(event.type === 'assessed' ? ['iteration'] : [])]),
    ...(event.format && { format: 1, plan: omit(event.plan, ['jobs', 'hide']) }),
  });
  world.write({ [JOURNAL]: events.map((event) => `${JSON.stringify(asFormat1(event))}\n`).join('') });
  world.calls.length = 0;

  expect((await world.resume([set(80)])).outcome).toBe('finished');
  expect([world.calls.length, ...world.statuses()]).toEqual([turns, 'baseline', 'keep']);
  expect(world.git('show', `${world.branch()}:cost.txt`)).toBe('80');
});

test.each([
  ['a line that is no event', (text) => `${text}{"type":\n`],
  ['an event that is missing', (text) => text.replace(/.*"proposed".*\n/, '')],
])('a campaign with %s blocks no other, says so, and restarts with its flags', async (_, damage) => {
  const world = await createCampaign();
  await world.optimize([set(90)], { evidence: 'single' });
  world.write({ [JOURNAL]: damage(world.read(JOURNAL)), '.autoresearch/logs/optimize-stray': '' });
  expect(await refusalOf(world.resume([]))).toMatch(/events.jsonl\S* is damaged[\s\S]*--restart/);
  expect(chooseName(world.project(), { goal: 'Another goal' })).toBe('another-goal');
  expect((await world.resume([set(95)], {}, { restart: true })).outcome).toBe('finished');
  expect(world.table().map((row) => row.metric)).toEqual(['100', '95']);
});

test('a campaign needs a test command, unless the settings turn it off', async () => {
  const world = await createCampaign({ files: { 'package.json': null }, config: { gates: {} } });
  expect(await refusalOf(world.optimize([set(1)]))).toMatch(/No test command/);
  world.configure({ gates: { test: false } });
  await world.optimize([set(1)]);
  expect(world.statuses()).toEqual(['baseline', 'keep']);
  expect(world.log('optimize-t/events.jsonl')).toContain('There is no test command');
});

test('a signing key that does not work is found before any turn', async () => {
  const world = await createCampaign();
  world.git('config', 'commit.gpgsign', 'true');
  world.git('config', 'gpg.program', 'false');
  expect(await refusalOf(world.optimize([set(1)]))).toMatch(/commit.gpgsign is on/);
  expect(world.calls).toEqual([]);
});

test('a file that the harness only reads through a redirection may be changed', async () => {
  const world = await createCampaign();
  await world.optimize([set(80)], { harness: 'cat < ./cost.txt', iterations: 1 });
  expect(world.table().map(({ status }) => status)).toEqual(['baseline', 'keep']);
});
