import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { orderBacklog } from '../../../src/commands/backlog/order.ts';
import { workThrough } from '../../../src/commands/backlog/schedule.ts';
import { readSource } from '../../../src/commands/backlog/source.ts';
import { filePlan, makePlan } from '../../../src/commands/plan/planning.ts';
import { FILING, PLANNED } from '../../../src/run/issue/parts.ts';
import { parseTarget } from '../../../src/run/target.ts';
import { approve, check, fix } from '../../support/calc.ts';
import { sharedGitea } from '../../support/gitea.ts';
import { testWith } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const { signal } = new AbortController();
const PLAN_FILE = '.autoresearch/plans/21.md';
const PARTS = [
  { title: 'Add half', body: 'Ask @maintainer. Fixes #1.' },
  { title: 'Add one', body: 'A module that is 1.', after: [1] },
];
const proposes = (issues) => ({ say: JSON.stringify({ issues }) });
const addOne = { write: { 'one.js': 'module.exports = 1;\n', 'test/one.test.js': check("ok(require('../one.js'))") } };

function optionsFor(world, { issue = '21', planner = [proposes(PARTS)], ...more } = {}) {
  const target = parseTarget(issue, world.root, world.root);
  return { project: world.project(), target, signal, ask: world.ask({ planner }), onEvent() {}, ...more };
}

const backlogOf = async (world) => orderBacklog(await readSource(world.project(), signal), undefined);

test('a local plan keeps its edits, is filed once, and stands in for its parent', async () => {
  const world = await createWorld();
  const project = world.project();
  await expect(filePlan(optionsFor(world))).rejects.toThrow('There is no plan for issue 21');
  const planner = [proposes([{ ...PARTS[0], after: [9] }]), proposes(PARTS)];
  await makePlan(optionsFor(world, { planner, say: 'Two at most.' }));
  expect(world.prompts('planner')[1]).toMatch(/calc\.half[\s\S]*Two at most[\s\S]*must count from 1/);
  expect(fs.readdirSync(project.stateDir)).toEqual([]);

  const edited = world.read(PLAN_FILE).replace('Add one', 'Add a one');
  world.write({ [PLAN_FILE]: edited });
  expect(await makePlan(optionsFor(world))).toMatchObject({ outcome: 'stored', parts: [{}, { title: 'Add a one' }] });
  await filePlan(optionsFor(world));
  expect(await filePlan(optionsFor(world))).toMatchObject({ parts: [{ isNew: false }, { isNew: false }] });
  expect(world.calls).toHaveLength(2);
  expect(await backlogOf(world)).toMatchObject({
    order: [
      { id: '22', dependsOn: [] },
      { id: '23', title: 'Add a one', dependsOn: ['22'] },
    ],
    skipped: [{ id: '21' }],
  });
  await expect(world.run({})).rejects.toMatchObject({
    message: expect.stringContaining('Still open: #22, #23'),
    remedy: expect.stringContaining('autoresearch backlog'),
  });

  const { setAside } = await makePlan(optionsFor(world, { restart: true }));
  expect(world.read(setAside)).toBe(edited);
  await expect(filePlan(optionsFor(world))).rejects.toThrow('#23 is an open part of #21');

  for (const file of ['22-add-half.md', '23-add-a-one.md'].map((name) => path.join('.autoresearch/issues', name)))
    world.write({ [file]: world.read(file).replace('---\n', '---\nstate: closed\n') });
  expect(await backlogOf(world)).toMatchObject({ order: [], skipped: [], stuck: [] });
});

test('the planner may ask, and nothing is stored', async () => {
  const world = await createWorld();
  const result = await makePlan(optionsFor(world, { planner: [{ say: 'NEEDS-HUMAN: which half?' }] }));
  expect(result).toMatchObject({ outcome: 'needs_human', note: expect.stringMatching(/which half\?\n.*--say/) });
  expect(fs.existsSync(path.join(world.root, PLAN_FILE))).toBe(false);
});

test('on GitHub, filing goes on after a fault, and the backlog closes a parent whose parts people closed', async () => {
  const world = await createWorld({ github: {} });
  const { github } = world;
  const [parent] = github.issues;
  Object.assign(parent, { labels: ['P1', 'autoresearch', 'bot:needs-human'], body: 'Depends on #3' });
  world.write({ [PLAN_FILE]: '# Part 1: A\n@maintainer says this fixes #21.\n# Part 2: B\nAfter: 1\n' });
  github.before = ({ body }) => body?.title === 'B' && { status: 403, body: { message: 'No' } };
  await expect(filePlan(optionsFor(world))).rejects.toThrow();
  expect(parent.labels).toContain(FILING);

  github.before = () => undefined;
  await filePlan(optionsFor(world));
  await filePlan(optionsFor(world));
  const parts = github.issues.slice(1);
  expect(parts.map(({ labels, body }) => [labels, body.replace(/^<!--.*\n/, '').trim()])).toEqual([
    [['P1'], 'Part of #21\n\nDepends on #3\n\n`@maintainer` says this fixes issue #21.'],
    [['P1'], 'Part of #21\n\nDepends on #22'],
  ]);
  expect(github.comments).toMatchObject([{ issue: 21, body: expect.stringContaining('- #22\n- #23') }]);
  await expect(world.run({})).rejects.toThrow('Still open: #22, #23');

  for (const part of parts) part.state = 'closed';
  expect((await world.cli('backlog')).stdout).toContain('Closed #21');
  expect(parent.state).toBe('closed');
  expect(parent.labels).not.toContain(PLANNED);
});

testWith('gitea')('on Gitea, a plan goes through the backlog to a closed parent', async () => {
  const world = await createWorld({ files: { '.autoresearch/issues/21-half.md': null } });
  const gitea = await sharedGitea();
  const repository = await gitea.createRepository({ from: world.root });
  await repository.addIssue({ title: 'Add two things' });
  world.git('remote', 'add', 'origin', repository.cloneUrl);
  Object.assign(world.env, repository.env);
  await repository.addComment(1, 'maintainer', 'Half comes first.');
  await makePlan(optionsFor(world, { issue: '1' }));
  expect(world.prompts('planner')[0]).toContain('Half comes first.');
  await filePlan(optionsFor(world, { issue: '1' }));
  // As on another machine.
  for (const dir of ['plans', 'logs']) fs.rmSync(path.join(world.root, '.autoresearch', dir), { recursive: true });

  const { order } = await backlogOf(world);
  expect(order).toMatchObject([{ id: '2' }, { id: '3', dependsOn: ['2'] }]);
  const parent = () => repository.api('GET', '/issues/1');
  const second = async () => {
    expect((await parent()).state).toBe('open');
    return addOne;
  };
  const ask = world.ask({ implementer: [fix(), second], reviewer: [approve()] });
  const results = await workThrough(order, { project: world.project(), signal, jobs: 1, merge: true, ask });
  expect(results).toMatchObject([{ outcome: 'merged' }, { outcome: 'merged' }]);
  expect(world.prompts('implementer')[0]).toContain('Add two things');
  expect(await parent()).toMatchObject({ state: 'closed', labels: [] });
});
