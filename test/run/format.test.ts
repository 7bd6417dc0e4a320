// What users stored with an earlier release must open in every later one. Never regenerate these fixtures.

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { total } from '../../src/journal/spending.ts';
import { approve } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

async function withVersion1() {
  const world = await createWorld();
  fs.cpSync('test/fixtures/run-v1', path.join(world.root, '.autoresearch'), { recursive: true });
  return world;
}

test('a version 1 config, journal and results.tsv open whole, and are left as they are', async () => {
  const world = await withVersion1();
  const stored = () => [world.log('results.tsv'), world.log('issue-21/events.jsonl')];
  const before = stored();
  const { outcome, state } = await world.run({});

  expect(outcome).toBe('merged');
  expect(state.rounds.map(({ decision }) => [decision.outcome, decision.score])).toEqual([
    ['guard_failed', undefined],
    ['gate_failed', undefined],
    ['below_threshold', 8.95],
    ['passed', 10],
    ['passed', 10],
  ]);
  expect(total(state.spending)).toMatchObject({ tokens: 5000, usd: 1.25 });
  expect(stored()).toEqual(before);
});

test('results.tsv follows from the journal alone', async () => {
  const world = await withVersion1();
  const rows = world.log('results.tsv');
  world.write({ '.autoresearch/logs/results.tsv': null });
  await world.run({});
  expect(world.log('results.tsv')).toBe(rows);
});

test('logs --json prints its rounds with results, like those of today', async () => {
  const { rounds } = JSON.parse((await (await withVersion1()).cli('logs', '21', '--json')).stdout);
  expect(rounds.map(({ results }) => results.at(-1).verifier)).toEqual(['Guards', 'Gates', 'Gates', 'Proof', 'Proof']);
});

test('a version 2 journal opens whole, and a run that was cut off in it goes on in its workspace', async () => {
  const world = await createWorld();
  const { stateDir } = world.project();
  fs.cpSync('test/fixtures/run-v2/logs', world.project().logsDir, { recursive: true });
  const [rows, journal] = [world.rows(), world.log('issue-21/events.jsonl')];
  expect((await world.cli('logs', '21', '--round', '1')).stdout).toMatch(
    /vetoed[\s\S]*Accepted by the reviewer, claude: it needs a server/,
  );

  // The repository and the workspace's store as that release left them.
  world.git(
    'fetch',
    '--quiet',
    '--update-head-ok',
    path.resolve('test/fixtures/run-v2/repository.bundle'),
    '+trunk:trunk',
  );
  world.git('reset', '--quiet', '--hard');
  world.configure({ gates: { test: 'node check.js' } });
  world.git(
    'clone',
    '--quiet',
    '--bare',
    path.resolve('test/fixtures/run-v2/repository.bundle'),
    `${stateDir}/issue-21/store.git`,
  );
  expect((await world.run({ reviewer: [approve()] })).outcome).toBe('merged');
  expect(world.outcomes()).toEqual(['vetoed', 'aborted', 'passed', 'merged']);
  expect(world.log('issue-21/events.jsonl').startsWith(journal)).toBe(true);
  // That release left the mutants out of a round's time.
  expect(world.rows().slice(0, 2)).toEqual([{ ...rows[0], seconds: '0.8' }, rows[1]]);
});
