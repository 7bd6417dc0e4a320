import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, fix, fixNumber, object } from '../support/calc.ts';
import { createWorld, scratchDir } from '../support/world.ts';

const JOURNAL = '.autoresearch/logs/issue-21/events.jsonl';
/** Chosen by round and not by count, since a rerun starts counting again. */
const twoRounds = {
  implementer: [({ round }) => fixNumber(round)],
  reviewer: [({ round }) => (round === 1 ? object() : approve())],
};

const oneRound = { ...twoRounds, reviewer: [approve()] };

/**
 * Runs until `arm` calls `cut`, and leaves the archive exactly as it was at that instant, as kill -9 would.
 * Gives whether the cut was reached.
 */
async function runUntilCut(world, arm) {
  const { logsDir } = world.project();
  const frozen = path.join(scratchDir(), 'logs');
  const controller = new AbortController();
  const cut = () => {
    if (!controller.signal.aborted && fs.existsSync(logsDir)) fs.cpSync(logsDir, frozen, { recursive: true });
    controller.abort();
  };
  const onEvent = arm(cut);
  await world.run(twoRounds, {
    signal: controller.signal,
    onEvent: (event) => {
      onEvent?.(event);
      if (event.type !== 'ended') controller.signal.throwIfAborted();
    },
  });
  if (!controller.signal.aborted) return false;
  fs.rmSync(logsDir, { recursive: true });
  fs.cpSync(frozen, logsDir, { recursive: true });
  return true;
}

async function expectRerunToFinish(world) {
  expect((await world.run(twoRounds)).outcome).toBe('merged');
  expect(world.calls.map(({ role, round }) => `${role} ${round}`)).toEqual([
    'implementer 1',
    'reviewer 1',
    'implementer 2',
    'reviewer 2',
  ]);
  expect(world.outcomes()).toEqual(['below_threshold', 'passed', 'merged']);
  expect(world.upstream('rev-list', '--count', `${world.base}..trunk`)).toBe('1');
  expect(world.upstream('show', 'trunk:calc.js')).toContain('attempt 2');
  expect(world.upstream('branch', '--list', 'autoresearch/*')).toBe('');
  if (!world.github) return;
  expect(world.github.pulls).toMatchObject([{ merged: true, branch: 'autoresearch/issue-21' }]);
  expect(world.github.issues).toMatchObject([{ state: 'closed' }]);
}

/** Cuts one run at each point that it has not passed before, and starts it again, until it gets through. */
async function cutEverywhere(github, arm) {
  const world = await createWorld({ github });
  const passed = new Set();
  const armed = (cut) => {
    let isCut = false;
    return arm(world, (point) => {
      if (isCut || passed.has(point)) return false;
      passed.add(point);
      cut();
      isCut = true;
      return true;
    });
  };
  while (await runUntilCut(world, armed));
  await expectRerunToFinish(world);
  return passed.size;
}

test('a run that is cut at every event of its journal carries on', async () => {
  const points = await cutEverywhere(
    {},
    (_, mayCut) =>
      ({ type, round, role, what }) =>
        mayCut([type, round, role, what].join()),
  );
  expect(points).toBeGreaterThan(20);
});

test('so does one that is cut on either side of every write to the forge', async () => {
  const points = await cutEverywhere({ overHttp: true }, ({ github }, mayCut) => {
    for (const side of ['before', 'after'])
      github[side] = ({ method, operation }) => {
        const isWrite = method !== 'GET' && !['git/fetch', 'graphql'].includes(operation);
        const point = [side, operation, operation === 'git/push' && github.pulls.length].join();
        return isWrite && mayCut(point) ? 'drop' : undefined;
      };
  });
  expect(points).toBeGreaterThanOrEqual(8);
});

test('a torn last line and a missing row are mended, and a local merge that the journal missed is not made twice', async () => {
  const world = await createWorld();
  let events = 0;
  await runUntilCut(world, (cut) => () => ++events === 13 && cut());
  const damage = (journal) => world.write({ [JOURNAL]: journal, '.autoresearch/logs/results.tsv': null });
  damage(`${world.read(JOURNAL)}{"at":"2026-01-01","type":"rev`);
  await world.run(twoRounds, {
    onEvent: ({ type }) => (type === 'merged' ? Promise.reject(new Error('cut')) : undefined),
  });
  expect(world.outcomes().slice(0, 2)).toEqual(['below_threshold', 'passed']);
  damage(world.read(JOURNAL).replace(/.*"type":"merged"[\s\S]*/, ''));
  await expectRerunToFinish(world);
});

test('a damaged or newer journal is refused by line, and --restart gets past it', async () => {
  const world = await createWorld();
  await world.run(twoRounds, { maxRounds: 1 });
  const whole = world.read(JOURNAL);
  world.git('branch', '--delete', '--force', 'autoresearch/issue-21');
  world.write({ [JOURNAL]: whole.replace('"format":3', '"format":4') });
  await expect(world.run(twoRounds)).rejects.toThrow(/events.jsonl:1 was written by a newer/);
  world.write({ [JOURNAL]: whole.replace('\n', '\nnonsense\n') });
  await expect(world.run(twoRounds)).rejects.toThrow(/events.jsonl:2 is damaged/);
  expect((await world.run(oneRound, { restart: true })).outcome).toBe('merged');
});

test('--restart starts afresh on the same pull request, and keeps the old archive', async () => {
  const world = await createWorld({ github: {} });
  await world.run({ implementer: [fix({ 'OLD.md': '' })], reviewer: [object()] }, { maxRounds: 1 });
  const { state } = await world.run({ implementer: [fix()], reviewer: [approve()] }, { restart: true });
  expect(state.rounds).toHaveLength(1);
  expect(world.github.pulls).toMatchObject([{ merged: true }]);
  expect(world.upstream('ls-tree', '--name-only', 'trunk')).not.toContain('OLD.md');
  expect(world.log('issue-21.1/log.md')).toContain('8.95');
  expect(world.outcomes()).toEqual(['below_threshold', 'needs_human', 'passed', 'merged']);
});

test('--restart works after a hand-off that left no work', async () => {
  const world = await createWorld();
  await world.run({ implementer: [{ say: 'NEEDS-HUMAN: unclear' }] });
  expect((await world.run(oneRound, { restart: true })).outcome).toBe('merged');
});

test('with the workspace gone, a rerun continues from the branch', async () => {
  const world = await createWorld({ github: {} });
  await world.run({ implementer: [fix({ 'KEPT.md': '' })], reviewer: [object()] }, { maxRounds: 1 });
  world.git('branch', '--delete', '--force', 'autoresearch/issue-21');
  world.git('gc', '--prune=now', '--quiet');
  fs.rmSync(world.project().stateDir, { recursive: true });
  expect((await world.run(twoRounds)).outcome).toBe('merged');
  expect(world.upstream('ls-tree', '--name-only', 'trunk')).toContain('KEPT.md');
});

test('a rerun starts its round on the latest base', async () => {
  const world = await createWorld();
  await world.run(twoRounds, { maxRounds: 1 });
  world.commit({ 'HINT.md': 'from the maintainer' });
  const looking = { implementer: [fixNumber(2, { shell: 'test -e HINT.md' })], reviewer: [approve()] };
  expect((await world.run(looking)).outcome).toBe('merged');
  expect(world.prompts('reviewer')[1]).not.toContain('HINT.md');
});

test('a pull request that a person merged is recognised', async () => {
  const world = await createWorld({ github: {} });
  await world.run(oneRound, { merge: false });
  Object.assign(world.github.pulls[0], { state: 'closed', merged: true, mergeCommit: world.base });
  expect((await world.run(oneRound)).outcome).toBe('merged');
  expect(world.calls).toHaveLength(2);
});

test('so is a local branch that the user merged by hand', async () => {
  const world = await createWorld();
  await world.run(oneRound, { merge: false });
  world.git('merge', '--no-ff', '--no-edit', 'autoresearch/issue-21');
  const theirs = world.git('rev-parse', 'trunk');
  expect((await world.run(oneRound)).outcome).toBe('merged');
  expect(world.git('rev-parse', 'trunk')).toBe(theirs);
});

test('a reopened issue that is restarted does not take the old pull request for its own', async () => {
  const world = await createWorld({ github: {} });
  await world.run(oneRound);
  world.github.issues[0].state = 'open';
  await world.run({ implementer: [{ failure: { kind: 'login', detail: 'none' } }] }, { restart: true });
  await world.run({ implementer: [{ write: { 'MORE.md': '' } }], reviewer: [approve({ changesBehavior: false })] });
  expect(world.github.pulls).toMatchObject([{ merged: true }, { merged: true }]);
});

test('one run for an issue, and different issues side by side', async () => {
  const others = { '.autoresearch/issues/22.md': '# Note 22' };
  const world = await createWorld({ files: others });
  const note = (issue) =>
    world.run(
      { implementer: [{ write: { [`${issue}.md`]: '' } }], reviewer: [approve({ changesBehavior: false })] },
      { issue },
    );
  const running = Promise.all(['21', '22'].map(note));
  await expect(note('21')).rejects.toThrow(/already being run/);
  await running;
  expect(
    world
      .rows()
      .map((row) => `${row.issue} ${row.outcome}`)
      .sort(),
  ).toEqual(['21', '22'].flatMap((id) => [`${id} merged`, `${id} passed`]));
  expect(world.git('ls-files', '2?.md')).toBe('21.md\n22.md');
});
