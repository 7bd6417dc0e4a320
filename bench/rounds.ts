// What a run costs beyond its agents and tests: npx tsx bench/rounds.ts [overhead|scale|prompts|output|memory]…

import fs from 'node:fs';
import path from 'node:path';
import { median, range, sumBy } from 'es-toolkit';
import { ACPX } from '../src/agents/launch.ts';
import { journalFile } from '../src/journal/layout.ts';
import { readJournal } from '../src/journal/lines.ts';
import { gatesIn } from '../src/judge/result.ts';
import { filesIn } from '../src/report/catalog.ts';
import { fold } from '../src/run/fold.ts';
import { RUN_JOURNAL } from '../src/run/journal.ts';
import { bundled } from '../src/support/package.ts';
import { type BenchProject, createProject, RUN_SH, report } from './project.ts';

function projectWith(
  issue: string,
  files: Record<string, string> = {},
  test: string = 'npm test',
): Promise<BenchProject> {
  const own = {
    'package.json': '{ "scripts": { "test": "node --test test/*.js" } }',
    'test/start.test.js': "require('node:assert').ok(require('../package.json'));\n",
    '.autoresearch/issues/1.md': `# Add half\n\n${issue}\n`,
  };
  return createProject(
    'rounds-agent.mjs',
    { ...own, ...files },
    { setup: false, gates: { test }, maxRounds: 30, stallRounds: 30 },
  );
}

const archiveOf = ({ root }: BenchProject): string => path.join(root, '.autoresearch/logs/issue-1');

async function runForMemory(project: BenchProject): Promise<{ megabytes: number; seconds: number }> {
  const { stdout, durationMs } = await project.run([
    'node',
    '--require',
    bundled('bench/peak-memory.cjs'),
    bundled('dist/main.js'),
    '1',
  ]);
  return { megabytes: Number(stdout.split('\n').at(-1)), seconds: durationMs / 1000 };
}

/** A three-round run against its floor: the same six turns through bare acpx, and as many runs of the tests. */
async function overhead(): Promise<void> {
  const ratios: number[] = [];
  let testRuns = 0;
  for (const _ of range(5)) {
    using project = await projectWith('Pass in round 3.');
    const { durationMs } = await project.run([RUN_SH, '1']);
    testRuns = filesIn(archiveOf(project)).filter((file) => path.basename(file) === 'test.log').length;
    const acpx = ['node', ACPX, '--format', 'json', '--approve-all', '--agent', project.agent, 'exec', '--file', '-'];
    let floor = 0;
    for (const turn of range(6)) {
      const env = { AUTORESEARCH_ROLE: turn % 2 ? 'reviewer' : 'implementer', AUTORESEARCH_ROUND: '1' };
      floor += (await project.run(acpx, { input: 'Go.', env })).durationMs;
    }
    for (const _ of range(testRuns)) floor += (await project.run(['npm', 'test'], { env: { CI: 'true' } })).durationMs;
    console.log(`run ${(durationMs / 1000).toFixed(2)} s, floor ${(floor / 1000).toFixed(2)} s`);
    ratios.push(durationMs / floor);
  }
  report('A three-round run over its floor, median of 5', median(ratios), { atMost: 1.25 });
  report('Its runs of the tests', testRuns, { atMost: 9 });
}

async function measureScale(size: number): Promise<{ own: number; megabytes: number }> {
  const files = range(size).map((n) => [
    `src/${n % 50}/${Math.floor(n / 1000)}/${n}.js`,
    `exports.n = ${n};\n`.repeat(20),
  ]);
  using project = await projectWith('Pass in round 6.', Object.fromEntries(files));
  const { megabytes, seconds } = await runForMemory(project);
  const { rounds, spending } = fold(readJournal(journalFile(archiveOf(project)), RUN_JOURNAL));
  const ownSeconds = rounds.slice(1, -1).map(({ number, decidedAt, screening }, before) => {
    const elapsed = (Date.parse(decidedAt ?? '') - Date.parse(rounds[before]?.decidedAt ?? '')) / 1000;
    const others = [...spending.filter((spent) => spent.round === number), ...gatesIn(screening)];
    return elapsed - sumBy(others, (other) => other.seconds);
  });
  const own = median(ownSeconds);
  console.log(
    `${size} files: ${own.toFixed(2)} s of our own a round, ${megabytes.toFixed(0)} MB, ${seconds.toFixed(0)} s in all`,
  );
  return { own, megabytes };
}

/** A round's time, less its turns and gates. */
async function scale(): Promise<void> {
  const [small, large] = [await measureScale(5000), await measureScale(50_000)];
  report('Our own seconds a round at 50,000 files, median of rounds 2 to 5', large.own, { atMost: 2 });
  report('Time at ten times the files', large.own / small.own, { atMost: 10 });
  report('Memory at ten times the files', large.megabytes / small.megabytes, { atMost: 10 });
}

async function prompts(): Promise<void> {
  using project = await projectWith('Pass in round 10.');
  await project.run([RUN_SH, '1']);
  for (const role of ['implementer', 'reviewer']) {
    const size = (round: number): number =>
      fs.statSync(path.join(archiveOf(project), `round-${round}/${role}-1.prompt.md`)).size;
    report(`The ${role}'s prompt in round 10 over round 2`, size(10) / size(2), { atMost: 1.5 });
  }
}

async function output(): Promise<void> {
  const flood =
    'if [ -e half.js ]; then head -c 1000000000 < <(yes "a line of output from a very talkative test"); fi; npm test';
  const floods = [
    ['a gate', 'test.log', () => projectWith('Pass in round 1.', {}, flood)],
    ['an agent', 'implementer-1.transcript.md', () => projectWith('Pass in round 1. Print 1000 MB.')],
  ] as const;
  for (const [source, record, create] of floods) {
    using project = await create();
    const { megabytes } = await runForMemory(project);
    const log = fs.readFileSync(path.join(archiveOf(project), 'round-1', record), 'utf8');
    if (!/\d{9} bytes are left out here/.test(log)) throw new Error(`${record} shows no sign of the output`);
    report(`Peak MB with 1 GB of output from ${source}`, megabytes, { atMost: 200 });
  }
}

/** Each round bumps one package in a hundred, in a 4.6 MB lockfile. */
async function memory(): Promise<void> {
  const packages = range(25_000).map((n) => [
    `node_modules/package-${n}`,
    { version: n % 100 ? '1.0.0' : '2.0.0', integrity: `sha512-${String(n).padEnd(88, 'A')}` },
  ]);
  const peakAfter = async (rounds: number): Promise<number> => {
    using project = await projectWith(`Pass in round ${rounds}. Edit the lockfile.`, {
      'package-lock.json': JSON.stringify({ packages: Object.fromEntries(packages) }, null, 2),
      // The packages are made up, so no registry is to be asked.
      '.npmrc': 'registry=file:///nowhere\n',
    });
    const { megabytes } = await runForMemory(project);
    console.log(`${rounds} rounds: ${megabytes.toFixed(0)} MB`);
    return megabytes;
  };
  const [few, many] = [await peakAfter(5), await peakAfter(30)];
  report('Peak memory after 30 rounds over 5', many / few, { atMost: 1.2 });
}

const chosen = process.argv.slice(2);
for (const bench of [overhead, scale, prompts, output, memory])
  if (chosen.length === 0 || chosen.includes(bench.name)) await bench();
