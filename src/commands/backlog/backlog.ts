import path from 'node:path';
import { pick } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import { wholeNumber } from '../../config/values.ts';
import { describeSpending, formatCost, total, totalByAgent } from '../../journal/spending.ts';
import { formatScore } from '../../judge/score.ts';
import { narrate } from '../../run/views/story.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { Refusal } from '../../support/errors.ts';
import { paragraphs } from '../../support/markdown.ts';
import { count, firstLine, oneLine, section } from '../../support/text.ts';
import { EXIT_CODES, interruption, projectFrom } from '../context.ts';
import { Progress } from '../progress.ts';
import { type RunFlags, resultAsJson } from '../run.ts';
import { table } from '../table.ts';
import { print, printJson } from '../terminal.ts';
import { type Backlog, type LeftOut, orderBacklog } from './order.ts';
import { type IssueResult, type ScheduleOptions, workThrough } from './schedule.ts';
import { readSource } from './source.ts';

interface BacklogFlags extends RunFlags {
  label?: string;
  jobs?: string;
  dryRun?: boolean;
}

const LONGEST_TITLE = 50;

const shortened = (title: string): string => oneLine(title, LONGEST_TITLE);

export async function backlog(flags: BacklogFlags): Promise<number> {
  const jobs = wholeNumber(1).safeParse(flags.jobs ?? 1).data;
  if (!jobs) throw new Refusal(`--jobs is "${flags.jobs}".`, 'Give a whole number, 1 or more.');
  const project = projectFrom(flags);
  const signal = interruption();
  if (!flags.dryRun) await openSandbox(project);
  const ordered = await readBacklog(project, signal, flags).catch((error) =>
    signal.aborted ? undefined : Promise.reject(error),
  );
  if (!ordered) return EXIT_CODES.interrupted;

  const heading = `${count(ordered.order.length, 'issue')} to run from the ${ordered.forge} forge.`;
  if (flags.dryRun) {
    const order = ordered.order.map((queued) => pick(queued, ['id', 'title', 'dependsOn']));
    if (flags.json) printJson({ ...ordered, order });
    else print(paragraphs(heading, describeOrder(ordered), describeLeftOut(ordered)).trimEnd());
    return 0;
  }

  print(heading, flags.json ? process.stderr : process.stdout);
  const results = await watchBacklog(ordered, { project, signal, jobs, ...pick(flags, ['merge', 'restart']) }, flags);
  const spending = results.flatMap(({ run }) => run?.state.spending ?? []);
  if (flags.json) {
    const { forge, skipped, stuck } = ordered;
    printJson({ forge, results: results.map(asJson), skipped, stuck, spending: totalByAgent(spending) });
  } else {
    const parts = [describeResults(results), describeLeftOut(ordered), describeSpending(spending).join('\n')];
    print(`\n${paragraphs(...parts, tally(results, ordered, project.logsDir)).trimEnd()}`);
  }
  return signal.aborted ? EXIT_CODES.interrupted : exitCode(results, ordered);
}

async function readBacklog(project: Project, signal: AbortSignal, flags: BacklogFlags): Promise<Backlog> {
  const source = await readSource(project, signal);
  const ordered = await orderBacklog(source, flags.label);
  const closed = flags.dryRun ? [] : await source.closeDoneParents();
  for (const id of closed)
    print(`Closed #${id}: all of its parts are done.`, flags.json ? process.stderr : process.stdout);
  return { ...ordered, skipped: ordered.skipped.filter(({ id }) => !closed.includes(id)) };
}

async function watchBacklog({ order }: Backlog, options: ScheduleOptions, flags: BacklogFlags): Promise<IssueResult[]> {
  using progress = new Progress(flags);
  const underWay = new Map<string, string>();
  let ended = 0;
  const report = (id: string, line: string): void => {
    const steps = [...underWay].map(([issue, step]) => `#${issue} ${step}`);
    progress.show(`${ended} of ${order.length} ended`, steps.join('\n'));
    progress.line(`#${id} ${line}`);
  };
  return await workThrough(order, {
    ...options,
    onEvent: (event, { opened, waitingFor }) => {
      if (!opened || event.type === 'ended') return;
      underWay.set(opened.issue.id, waitingFor ? `waits for ${waitingFor}` : 'is working');
      report(opened.issue.id, narrate(event));
    },
    onResult: ({ id, outcome, note }) => {
      underWay.delete(id);
      ended += 1;
      report(id, `${outcome}: ${note}`);
    },
  });
}

/** Skipped issues were never asked for, so they do not count against "all merged". */
function exitCode(results: IssueResult[], { stuck }: Backlog): number {
  const codes = results.map(({ outcome }) => EXIT_CODES[outcome === 'not_started' ? 'needs_human' : outcome]);
  if (codes.length > 0 && codes.every((code) => code === EXIT_CODES.refused)) return EXIT_CODES.refused;
  if (codes.includes(EXIT_CODES.interrupted)) return EXIT_CODES.interrupted;
  if (codes.includes(EXIT_CODES.aborted)) return EXIT_CODES.aborted;
  return stuck.length > 0 || codes.some((code) => code !== 0) ? EXIT_CODES.needs_human : 0;
}

function asJson({ id, title, outcome, note, run }: IssueResult): object {
  return { ...(run && resultAsJson(run)), issue: { id, title, ...run?.state.opened?.issue }, outcome, note };
}

function describeOrder({ order }: Backlog): string {
  const after = (ids: string[]): string => ids.map((id) => `#${id}`).join(', ');
  const rows = order.map(({ id, title, dependsOn }) => [`#${id}`, shortened(title), after(dependsOn)]);
  return rows.length > 0 ? table([['issue', 'title', 'after'], ...rows]) : '';
}

function describeResults(results: IssueResult[]): string {
  const rows = results.map(({ id, title, outcome, note, run }) => {
    const { rounds, spending = [] } = run?.state ?? {};
    const [score, cost] = [formatScore(rounds?.at(-1)?.decision?.score), formatCost(total(spending))];
    return [`#${id}`, shortened(title), outcome, String(rounds?.length ?? ''), score, cost, firstLine(note, 80)];
  });
  return rows.length > 0 ? table([['issue', 'title', 'outcome', 'rounds', 'score', 'cost', 'note'], ...rows]) : '';
}

function describeLeftOut({ skipped, stuck }: Backlog): string {
  const describe = ({ id, title, reason }: LeftOut): string => `#${id} ${shortened(title)}: ${oneLine(reason)}`;
  return [section('Skipped', skipped.map(describe)), section('Stuck', stuck.map(describe))].join('\n').trim();
}

function tally(results: IssueResult[], { stuck }: Backlog, logsDir: string): string {
  const merged = results.filter(({ outcome }) => outcome === 'merged').length;
  const where = results.some(({ run }) => run) ? ` Results: ${path.join(logsDir, 'results.tsv')}` : '';
  return `Merged ${merged} of ${results.length + stuck.length}.${where}`;
}
