// How quickly `--help` and `status` answer: npx tsx bench/startup.ts. Exits 1 if a target is missed.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { median } from 'es-toolkit';
import { table } from '../src/commands/table.ts';
import { journalFile, lockFile, runDir } from '../src/journal/layout.ts';
import { lock } from '../src/support/lock.ts';
import { bundled } from '../src/support/package.ts';

const REPEATS = 31;
const MOST_TIMES_NODE: Record<string, number> = { '--help': 3, status: 7 };
const MOST_MILLISECONDS = 2000;

interface Case {
  name: string;
  command: string[];
  /** In milliseconds, given the time of `node -e 0`. */
  limit?: (floor: number) => number;
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-bench-'));
// A variable such as NODE_EXTRA_CA_CERTS slows `node -e 0` too, and would flatter every ratio.
const env = { PATH: `${path.dirname(process.execPath)}${path.delimiter}${process.env.PATH}`, HOME: scratch };
const [runSh, main] = [bundled('run.sh'), bundled('dist/main.js')];

function execute([program, ...args]: string[]): string {
  return execFileSync(program as string, args, { cwd: scratch, env, encoding: 'utf8', stdio: 'pipe' });
}

/** A project whose archived runs are copies of one journal. */
function projectWith(runs: number, journal: string): { root: string; logsDir: string } {
  const root = fs.mkdtempSync(path.join(scratch, 'project-'));
  const logsDir = path.join(root, '.autoresearch/logs');
  fs.mkdirSync(path.join(root, '.git'));
  for (let id = 1; id <= runs; id += 1) {
    fs.mkdirSync(runDir(logsDir, String(id)), { recursive: true });
    fs.writeFileSync(journalFile(runDir(logsDir, String(id))), journal);
  }
  fs.writeFileSync(path.join(root, '.autoresearch/config.yaml'), 'threshold: 9.0\n');
  const listed = JSON.parse(execute([runSh, 'status', '--json', '-p', root]));
  if (listed.filter(({ score }: { score?: number }) => score).length !== runs) throw new Error('status lost a run');
  return { root, logsDir };
}

/** Medians. The cases take turns, so that a change in load reaches them all. */
function measure(cases: Case[]): number[] {
  const times = cases.map((): number[] => []);
  for (let repeat = 0; repeat < REPEATS; repeat += 1) {
    for (const [index, { command }] of cases.entries()) {
      const started = performance.now();
      execute(command);
      times[index]?.push(performance.now() - started);
    }
  }
  return times.map(median);
}

try {
  const journal = fs.readFileSync(journalFile(JSON.parse(execute([runSh, 'demo', '--json'])).archive), 'utf8');
  const [few, busy, many] = [projectWith(10, journal), projectWith(10, journal), projectWith(1000, journal)];
  fs.writeFileSync(journalFile(runDir(busy.logsDir, '1')), journal.replace(/.*\n$/, ''));
  using _ = lock(lockFile(busy.logsDir, 'issue-1'));

  const starts = (name: string, ...args: string[]): Case[] => {
    const limit = (floor: number): number => (MOST_TIMES_NODE[args[0] as string] as number) * floor;
    return [
      { name, command: ['node', main, ...args], limit },
      { name: `${name}, through run.sh`, command: [runSh, ...args], limit },
    ];
  };
  const cases: Case[] = [
    { name: 'node -e 0', command: ['node', '-e', '0'] },
    ...starts('--help', '--help'),
    ...starts('status of 10 runs', 'status', '-p', few.root),
    ...starts('status of 10 runs, one running', 'status', '-p', busy.root),
    {
      name: 'status of 1,000 runs, through run.sh',
      command: [runSh, 'status', '-p', many.root],
      limit: () => MOST_MILLISECONDS,
    },
  ];
  const times = measure(cases);
  const floor = times[0] as number;
  const rows = cases.map((own, index) => {
    const [time, most] = [times[index] as number, own.limit?.(floor)];
    if (most && time > most) process.exitCode = 1;
    const verdict = most ? `${time > most ? 'MISSED' : 'within'} ${most.toFixed(0)} ms` : '';
    return [own.name, time.toFixed(0), (time / floor).toFixed(2), verdict];
  });
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, medians of ${REPEATS}`);
  console.log(table([['command', 'ms', 'times node', 'target'], ...rows]));
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
