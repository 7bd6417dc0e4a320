// What users stored with an earlier release must open in every later one. Never regenerate these fixtures.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { total } from '../../src/journal/spending.ts';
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

test('a results.tsv that a spreadsheet saved gets no row twice', async () => {
  const world = await withVersion1();
  const resaved = `\uFEFF${world.log('results.tsv').trimEnd().replaceAll('\n', '\r\n')}`;
  world.write({ '.autoresearch/logs/results.tsv': resaved });
  await world.run({});
  expect(world.log('results.tsv')).toBe(resaved);
});

test('logs --json still prints each field of a version 1 event', async () => {
  const world = await withVersion1();
  const stored = world
    .log('issue-21/events.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const { events, rounds } = JSON.parse((await world.cli('logs', '21', '--json')).stdout);
  expect(events).toMatchObject(stored);
  expect(rounds.map(({ checkup }) => checkup)).toEqual(stored.flatMap(({ checkup }) => checkup ?? []));
});
