import { describeSpending, totalByAgent } from '../../journal/spending.ts';
import { narrateTurn } from '../../journal/story.ts';
import { parseTarget } from '../../run/target.ts';
import { Refusal } from '../../support/errors.ts';
import { paragraphs } from '../../support/markdown.ts';
import { count, section } from '../../support/text.ts';
import { EXIT_CODES, type Flags, interruption, projectFrom } from '../context.ts';
import { Progress } from '../progress.ts';
import { table } from '../table.ts';
import { print, printJson } from '../terminal.ts';
import type { FiledPart } from './file-parts.ts';
import type { Part } from './plan-file.ts';
import { filePlan, makePlan, type PlanOptions, type PlanResult } from './planning.ts';

interface PlanFlags extends Flags {
  create?: boolean;
  restart?: boolean;
  say?: string;
}

export async function plan(issue: string, flags: PlanFlags): Promise<number> {
  const { create, restart, say } = flags;
  if (create && (restart || say)) {
    throw new Refusal(
      `--create files the stored plan and asks no agent, so it takes no ${restart ? '--restart' : '--say'}.`,
      'Make the plan first, read it, and then run with --create alone.',
    );
  }
  const project = projectFrom(flags);
  const target = parseTarget(issue, project.root, process.cwd());
  const signal = interruption();
  const options = { project, target, signal, restart, say };
  const result = await withProgress(options, flags).catch((error) =>
    signal.aborted ? undefined : Promise.reject(error),
  );
  if (!result) return EXIT_CODES.interrupted;

  if (flags.json) printJson(asJson(target.id, result));
  else print(paragraphs(...describe(target.id, result), describeSpending(result.spending).join('\n')).trimEnd());
  return result.outcome === 'needs_human' ? EXIT_CODES.needs_human : 0;
}

async function withProgress(options: Omit<PlanOptions, 'onEvent'>, flags: PlanFlags): Promise<PlanResult> {
  using progress = new Progress(flags);
  progress.show(flags.create ? 'filing the parts' : 'planning', '');
  return await (flags.create ? filePlan : makePlan)({
    ...options,
    onActivity: (title) => progress.toolCall(title),
    onEvent: (event) => progress.line(narrateTurn(event).replace(/^Round 1: /, '')),
  });
}

function asJson(issue: string, result: PlanResult): object {
  const json = { issue, ...result, spending: totalByAgent(result.spending) };
  if (result.outcome !== 'filed') return json;
  return { ...json, parts: result.parts.map(({ issue: { id, url }, ...part }) => ({ ...part, id, url })) };
}

function describe(id: string, result: PlanResult): string[] {
  if (result.outcome === 'needs_human') return [result.note];
  if (result.outcome === 'filed') return describeFiled(id, result.parts);
  const { file, parts } = result;
  const lines = [
    result.outcome === 'stored'
      ? `This is the plan in ${file}. --restart has a new one proposed, and keeps this one.`
      : `The plan is in ${file}.${result.setAside ? ` The one before it is now ${result.setAside}.` : ''}`,
    parts.length > 1
      ? `Edit it as you like. \`autoresearch plan ${id} --create\` then files its parts as issues.`
      : `It has only one part, so \`autoresearch ${id}\` can run the issue as it is.`,
  ];
  return [...parts.map(describePart), lines.join('\n')];
}

function describePart({ number, title, body, after }: Part): string {
  const heading = `Part ${number}${after.length > 0 ? `, after ${after.join(' and ')}` : ''}: ${title}`;
  return section(heading, [body]) || heading;
}

function describeFiled(id: string, parts: FiledPart[]): string[] {
  const idOf = (number: number): string => `#${parts.find((part) => part.number === number)?.issue.id}`;
  const rows = parts.map(({ issue, title, after }) => [`#${issue.id}`, title, after.map(idOf).join(', '), issue.url]);
  const earlier = parts.filter(({ isNew }) => !isNew).map(({ issue }) => `#${issue.id}`);
  return [
    table([['issue', 'title', 'after', 'where'], ...rows]),
    earlier.length > 0 ? `Filed earlier, and left unchanged: ${earlier.join(', ')}.` : '',
    `Issue ${id} is split into ${count(parts.length, 'part')}. \`autoresearch backlog\` runs them, and it is done when they are.`,
  ];
}
