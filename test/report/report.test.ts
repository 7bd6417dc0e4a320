import fs from 'node:fs';
import path from 'node:path';
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { listArchives } from '../../src/report/catalog.ts';
import { agentRecords, mergeFigures } from '../../src/report/figures.ts';
import { readArchives } from '../../src/report/overview.ts';
import { writeReport } from '../../src/report/report.ts';
import { approve, fix, TOKEN_SHAPED } from '../support/calc.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { copyArchive, GIVES_UP, logsOf, ONE_ROUND, THREE_ROUNDS } from './archives.ts';

const reportOf = async (world, issue) => fs.readFileSync(await writeReport(logsOf(world), issue), 'utf8');

test('the command writes every run, or one, and says what to do when there is none', async () => {
  const world = await createWorld();
  expect((await world.cli('report')).stdout).toContain('no runs yet. Start one with');
  expect(world.log('report.html')).toContain('No runs yet');
  expect(world.git('status', '--porcelain')).toBe('');

  await world.run(ONE_ROUND);
  copyArchive(world, 'issue-2', (journal) =>
    journal.replace('Add half', 'Add third').replaceAll(/"at":"\d+/g, '"at":"2001'),
  );
  expect((await world.cli('report')).stdout).toMatch(/^file:\/\/.*a%20project\/\.autoresearch\/logs\/report\.html$/m);
  expect(world.log('report.html')).toMatch(/1 merged in the last day.*Add half.*Add third/s);
  const { stdout } = await world.cli('report', '#21', '--json');
  expect(fs.readFileSync(JSON.parse(stdout).report, 'utf8')).not.toContain('Add third');
  expect(await world.cli('report', '3')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no run of') });
});

test('each agent is credited with what it did in each role', async () => {
  const world = await createWorld();
  const untested = fix({ 'test/half.test.js': null });
  await world.run({ implementer: [untested], reviewer: [{ say: 'No verdict.' }, approve()] }, { maxRounds: 1 });
  await world.run(THREE_ROUNDS, { restart: true });
  const readings = readArchives(listArchives(logsOf(world)));
  const runs = readings.map(({ run }) => run);
  expect(mergeFigures(readings)).toEqual({ merged: { part: 1, whole: 2 }, roundsPerMerge: 3 });
  expect(agentRecords(runs, 'implementer')).toMatchObject([
    { agent: 'claude', rounds: 1, passed: { part: 0, whole: 1 }, meanScore: 7.9, costPerRound: { usd: 0.5 } },
    { agent: 'codex', rounds: 3, reviewed: { part: 2, whole: 3 }, passed: { part: 1, whole: 3 }, meanScore: 9.9 },
  ]);
  expect(agentRecords(runs, 'reviewer')).toMatchObject([
    {
      agent: 'claude',
      rounds: 2,
      refused: { part: 0, whole: 2 },
      findingsPerReview: 0.5,
      overruled: { part: 1, whole: 2 },
      failedAttempts: 1,
    },
    {
      agent: 'codex',
      rounds: 1,
      refused: { part: 1, whole: 1 },
      findingsPerReview: 1,
      overruled: { part: 0, whole: 0 },
      failedAttempts: 0,
    },
  ]);
});

test('a huge file keeps its start and end, with a note where it was cut, and no secret', async () => {
  const world = await createWorld();
  await world.run(ONE_ROUND);
  writeFiles(path.join(logsOf(world), 'issue-21/round-1'), {
    'test.log': `the start ${TOKEN_SHAPED}\n${'é<'.repeat(10_000_000)}\nthe end`,
    'change.diff': `@@ -0,0 +1,900000 @@\n${'+\n'.repeat(900_000)}`,
  });
  const html = await reportOf(world);
  expect(html).toMatch(/the start \*\*\*.*\[… \d+ bytes cut; the archive has the whole file …\].*the end/s);
  expect(html).toMatch(/Cut: \d+ lines/);
  expect(html.length).toBeLessThan(400_000);
});

test('a thousand runs with long transcripts are all listed, and those that need a person keep their page', async () => {
  const world = await createWorld();
  await world.run(GIVES_UP);
  copyArchive(world, 'issue-5000');
  await world.run(ONE_ROUND, { restart: true });
  const transcripts = range(12).map((n) => [`reviewer-${n}.transcript.md`, 'words '.repeat(20_000)]);
  const original = path.join(logsOf(world), 'issue-21');
  writeFiles(path.join(original, 'round-1'), Object.fromEntries(transcripts));
  for (const id of range(100, 1100)) fs.symlinkSync(original, path.join(logsOf(world), `issue-${id}`));
  const html = await reportOf(world);
  expect(html.includes('1001 merged in the last day. 1 needs you.')).toBe(true);
  expect(html).toContain('<article id="issue-5000"');
  expect(html).toMatch(/Cut: \d+ of 1003 runs have their details here/);
  expect(html).toContain('Cut, to keep the report small');
  expect(html.match(/<span class="label">\d[\d.]*<\/span><\/td>/g)).toHaveLength(1003);
  expect(html.length).toBeLessThan(10_000_000);
});
