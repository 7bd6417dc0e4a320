import path from 'node:path';
import { pick } from 'es-toolkit';
import { describeSpending, totalByAgent } from '../journal/spending.ts';
import { describeEnding } from '../journal/story.ts';
import { type RunResult, runIssue } from '../run/loop.ts';
import type { RunOptions } from '../run/run.ts';
import { parseTarget } from '../run/target.ts';
import { scoreRows } from '../run/views/log.ts';
import { narrate } from '../run/views/story.ts';
import { EXIT_CODES, type Flags, interruption, projectFrom } from './context.ts';
import { Progress } from './progress.ts';
import { table } from './table.ts';
import { print, printJson } from './terminal.ts';

export interface RunFlags extends Flags {
  merge: boolean;
  restart?: boolean;
  say?: string;
  accept?: boolean;
}

export async function run(issue: string, maxRounds: string | undefined, flags: RunFlags): Promise<number> {
  const project = projectFrom(flags, [{ source: 'The argument max-rounds', values: { maxRounds } }]);
  const target = parseTarget(issue, project.root, process.cwd());
  const options = { project, target, signal: interruption(), ...pick(flags, ['merge', 'restart', 'say', 'accept']) };
  return EXIT_CODES[(await watchRun(options, flags)).outcome];
}

/** Runs an issue with progress as it goes and a summary at the end. */
export async function watchRun(options: RunOptions, flags: Flags): Promise<RunResult> {
  const result = await runWithProgress(options, flags);
  if (flags.json) printJson(resultAsJson(result));
  else print(summarize(result));
  return result;
}

export function resultAsJson({ outcome, note, nextStep, state, archiveDir }: RunResult): object {
  return {
    issue: state.opened?.issue,
    outcome,
    note,
    nextStep,
    question: state.question?.text,
    rounds: state.rounds.length,
    score: state.rounds.at(-1)?.decision?.score,
    branch: state.opened?.branch,
    pullRequest: state.pull?.number ? state.pull.url : undefined,
    mergeCommit: state.mergeCommit,
    spending: totalByAgent(state.spending),
    archive: archiveDir,
  };
}

async function runWithProgress(options: RunOptions, flags: Flags): Promise<RunResult> {
  using progress = new Progress(flags);
  return await runIssue({
    ...options,
    onActivity: (title) => progress.toolCall(title),
    onEvent: (event, state) => {
      progress.show(state.waitingFor, state.rounds.length > 0 ? table(scoreRows(state.rounds.slice(-8))) : '');
      if (event.type !== 'ended') progress.line(narrate(event));
      return options.onEvent?.(event, state);
    },
  });
}

function summarize(result: RunResult): string {
  const { state, archiveDir } = result;
  const parts = [
    state.rounds.length > 0 ? table(scoreRows(state.rounds)) : '',
    describeSpending(state.spending).join('\n'),
    `${describeEnding(result)}${state.opened ? `\nLog: ${path.join(archiveDir, 'log.md')}` : ''}`,
  ];
  return `\n${parts.filter(Boolean).join('\n\n')}`;
}
