import fs from 'node:fs';
import path from 'node:path';
import { range } from 'es-toolkit';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { orderBacklog } from '../../../src/commands/backlog/order.ts';
import { workThrough } from '../../../src/commands/backlog/schedule.ts';
import { readSource } from '../../../src/commands/backlog/source.ts';
import { approve, check, fix, SUM } from '../../support/calc.ts';
import { BREAKS_TRUNK, withDeployment } from '../../support/ci.ts';
import { createWorld } from '../../support/world.ts';

const instant = { implementer: [fix()], reviewer: [approve()] };

function withIssues(issues, config) {
  const files = Object.entries(issues).map(([id, text]) => [`.autoresearch/issues/${id}.md`, text]);
  return createWorld({ config, files: { '.autoresearch/issues/21-half.md': null, ...Object.fromEntries(files) } });
}

async function backlog(world, implementer, jobs) {
  const [project, { signal }] = [world.project(), new AbortController()];
  const { order } = await orderBacklog(await readSource(project, signal), undefined);
  const step = (request) => implementer(Number(/# Task (\d+)/.exec(request.prompt)[1]), request);
  const ask = world.ask({ implementer: [step], reviewer: [approve()] });
  return workThrough(order, { project, signal, jobs, merge: true, ask });
}

const ownModule = (n, source = `module.exports = ${n};\n`) => ({
  write: { [`m${n}.js`]: source, [`test/m${n}.test.js`]: check(`strictEqual(require('../m${n}.js'), ${n})`) },
});

test('six issues merge four at a time, through a conflict and a dependency, and every commit passes', async () => {
  const issues = Object.fromEntries(range(1, 7).map((n) => [n, `# Task ${n}\n${n === 3 ? 'Depends on #6' : ''}`]));
  const world = await withIssues(issues);
  const first = [];
  const results = await backlog(
    world,
    async (n, { checkout, round }) => {
      // No turn ends until four have begun, so issues 1 and 2 start from the same base.
      first.push(n);
      await vi.waitFor(() => expect(first.length).toBeGreaterThanOrEqual(4), 120_000);
      if (n > 2) return ownModule(n, n === 3 ? "module.exports = require('./m6.js') / 2;\n" : undefined);
      const calc = fs.readFileSync(path.join(checkout.dir, 'calc.js'), 'utf8');
      const text = round === 1 ? `${SUM}exports.n${n} = ${n};\n` : calc.replace(/^[<=>]{7}.*\n/gm, '');
      return { write: { 'calc.js': text, [`test/n${n}.test.js`]: check(`strictEqual(calc.n${n}, ${n})`) } };
    },
    4,
  );

  expect(results.map(({ outcome }) => outcome)).toEqual(Array(6).fill('merged'));
  expect(first.slice(0, 4).sort()).toEqual([1, 2, 4, 6]);
  const rounds = results.map(({ run }) => run.state.rounds.length);
  expect([...rounds.slice(0, 2).sort(), ...rounds.slice(2)]).toEqual([1, 2, ...Array(4).fill(1)]);
  const commits = world.git('rev-list', `${world.base}..trunk`).split('\n');
  expect(commits).toHaveLength(6);
  expect(world.git('status', '--porcelain')).toBe('');
  expect(world.git('ls-files', 'test').split('\n')).toHaveLength(7);
  for (const commit of commits) {
    world.git('checkout', '--quiet', commit);
    await execa('node', ['check.js'], { cwd: world.root });
  }
  expect(await backlog(world, ownModule, 4)).toEqual([]);
}, 400_000);

test('a failure stops only the issues that depend on it', async () => {
  const world = await withIssues({ 1: '# Task 1', 2: '# Task 2\nDepends on #1', 3: '# Task 3', 4: '# Task 4' });
  world.write({ '.autoresearch/logs/issue-3/events.jsonl': 'damaged\n' });
  expect(await backlog(world, (n) => (n === 1 ? { say: 'NEEDS-HUMAN: unclear' } : ownModule(n)), 1)).toMatchObject([
    { outcome: 'needs_human' },
    { outcome: 'not_started', note: 'It depends on #1, which did not merge.' },
    { outcome: 'refused', note: expect.stringContaining('damaged') },
    { outcome: 'merged' },
  ]);
});

test('the budget is one total', async () => {
  const world = await withIssues({ 1: '# Task 1', 2: '# Task 2', 3: '# Task 3' }, { budget: { usd: 1 } });
  expect(await backlog(world, (n) => ({ ...ownModule(n), usd: 0.6 }), 1)).toMatchObject([
    { outcome: 'merged' },
    { outcome: 'needs_human', note: expect.stringContaining('budget') },
    { outcome: 'not_started', note: expect.stringContaining('budget') },
  ]);
});

test('the command plans local issues from their front matter, and exits 0 only if all merged', async () => {
  const world = await withIssues({
    1: '---\nstate: closed\n---\n# Done by hand',
    2: '---\ndraft: true\n---\n# Not ready',
    3: '# Needs a ghost\nDepends on #8',
    4: '---\nlabels: [ready]\n---\n# Add half\nDepends on #1',
  });
  expect(JSON.parse((await world.cli('backlog', '--dry-run', '--json')).stdout)).toEqual({
    forge: 'local',
    order: [{ id: '4', title: 'Add half', dependsOn: [] }],
    skipped: [{ id: '2', title: 'Not ready', reason: 'It is labelled draft.' }],
    stuck: [{ id: '3', title: 'Needs a ghost', reason: 'It depends on #8, which does not exist.' }],
  });
  expect(fs.existsSync(path.join(world.root, '.autoresearch/logs'))).toBe(false);

  const { exitCode, stdout } = await world.cliWith(instant, 'backlog');
  expect(stdout).toMatch(/\| #4 +\| Add half +\| merged +\| 1 +\| 10\.0[\s\S]*Stuck\n {2}#3[\s\S]*Merged 1 of 2/);
  expect(exitCode).toBe(3);
  expect(await world.cli('backlog', '--label', 'ready')).toMatchObject({ exitCode: 0 });
  expect(await world.cli('backlog', '-j', '0')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--jobs'),
  });
});

test('the command works through the issues of GitHub', async () => {
  const world = await createWorld({ github: {} });
  const { github } = world;
  github.addIssue({ number: 3, state: 'closed' });
  github.addIssue({ number: 4 });
  github.issues[0].body += '\nDepends on #3';
  world.upstream('branch', 'theirs', 'trunk');
  github.addPull({ branch: 'theirs', body: 'Fixes #4' });

  const { exitCode, stdout } = await world.cliWith(instant, 'backlog', '-j', '2', '--json');

  expect(JSON.parse(stdout)).toMatchObject({
    forge: 'github',
    results: [{ issue: { id: '21' }, outcome: 'merged', mergeCommit: github.tip('trunk') }],
    skipped: [{ id: '4', reason: "It has somebody else's pull request, #22." }],
  });
  expect(exitCode).toBe(0);
});

test('Ctrl-C ends the runs under way and starts no more', async () => {
  const world = await withIssues({ 1: '# Task 1', 2: '# Task 2', 3: '# Task 3' });
  const running = world.script({ implementer: [{ hang: true }] }).start('backlog', '-j', '2', '--json');
  await vi.waitFor(() => expect(world.scriptedCalls('implementer')).toHaveLength(2), 120_000);
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  expect(JSON.parse(stdout).results.map(({ outcome }) => outcome)).toEqual([
    'interrupted',
    'interrupted',
    'not_started',
  ]);
  expect(exitCode).toBe(130);
});

test('with neither local issues nor a remote, it says where issues go', async () => {
  const { exitCode, stderr } = await (await withIssues({})).cli('backlog');
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('.autoresearch/issues') });
});

test("GitHub's blocked-by links and sub-issues order the backlog, past the last page that needs no cursor", async () => {
  const world = await createWorld({ github: { pageSize: 2, deepestPage: 1 } });
  const { github } = world;
  github.issues[0].blockedBy = [22];
  github.addIssue({ number: 22, subIssues: [24] });
  github.addIssue({ number: 23, body: 'Blocked by #21' });
  github.addIssue({ number: 24 });
  const { order, skipped } = await orderBacklog(await readSource(world.project(), new AbortController().signal));
  expect(order.map(({ id, dependsOn }) => [id, ...dependsOn])).toEqual([['24'], ['21', '24'], ['23', '21']]);
  expect(skipped).toMatchObject([{ id: '22', reason: 'It has sub-issues. Still open: #24.' }]);
});

test('work goes on while a merge is watched, and nothing merges onto the base that it broke', async () => {
  const world = await withDeployment(() => (world.prompts('reviewer').length < 2 ? null : 'failure'));
  world.github.issues[0].body += '\n# Task 21';
  world.github.addIssue({ number: 30, body: '# Task 30' });
  const results = await backlog(world, (n) => (n === 21 ? BREAKS_TRUNK.implementer[0] : ownModule(n)), 1);
  expect(results.map(({ note }) => note)).toEqual([
    expect.stringContaining('turned the check ci red'),
    expect.stringContaining('Nothing more merges until it is green'),
  ]);
  expect(world.upstream('rev-parse', 'trunk^')).toBe(world.base);
});
