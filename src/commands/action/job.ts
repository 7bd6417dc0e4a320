// One job of the Action, from the event to the closing words on the issue.

import fs from 'node:fs';
import { Budget } from '../../agents/budget.ts';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import type { HostedForge } from '../../forge/forge.ts';
import { UserGit } from '../../git/user-git.ts';
import { formatScore } from '../../judge/score.ts';
import type { Ending } from '../../run/events.ts';
import type { RunOptions } from '../../run/run.ts';
import { explain, Refusal } from '../../support/errors.ts';
import { inline } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { type Admitted, admit } from './admission.ts';
import { withQuestions } from './carry-over.ts';
import { IssueStatus } from './status.ts';
import type { Job } from './trigger.ts';

/** A runner kills a cancelled step after ten seconds. */
const TIME_AFTER_CANCEL = 9000;
const TIME_TO_CLOSE = 120_000;

export interface JobOptions {
  job: Job;
  project: Project;
  signal: AbortSignal;
  run(options: RunOptions): Promise<Ending>;
  say(text: string): void;
}

export async function runJob(options: JobOptions): Promise<Ending['outcome'] | 'ignored'> {
  const { job, project, signal, say } = options;
  const { trigger } = job;
  if (trigger.kind === 'ignored') return ignore(options, trigger.reason);

  // This forge outlives a cancel, for the closing words.
  const closing = new AbortController();
  const giveUpIn = (delay: number): unknown => setTimeout(() => closing.abort(), delay).unref();
  signal.addEventListener('abort', () => giveUpIn(TIME_AFTER_CANCEL));
  const user = await UserGit.open(project);
  const forge = await originForge(project, user, closing.signal);

  const admission = await admit(forge, trigger, job);
  if ('ignored' in admission) return ignore(options, admission.ignored);
  const status = new IssueStatus(forge, job, admission.issue.id, (text) => say(`warning: ${text}`));
  await status.load();
  const ending =
    'refused' in admission
      ? refuse(options, admission.refused)
      : await work({ ...options, project: await withTokensIdentity(project, user, forge) }, admission, status);

  const { rounds, pull, mergeCommit } = status.state;
  setOutputs(job, {
    outcome: ending.outcome,
    rounds: String(rounds.length),
    score: formatScore(rounds.at(-1)?.decision?.score),
    'pull-request': pull?.url ?? '',
    'merge-commit': mergeCommit ?? '',
  });
  fs.appendFileSync(job.summaryFile, status.text(ending));
  giveUpIn(TIME_TO_CLOSE);
  await status.end(ending);
  return ending.outcome;
}

/** Deployment checks reject a commit whose author has no account. An identity that the workflow has set stays. */
async function withTokensIdentity(project: Project, user: UserGit, forge: HostedForge): Promise<Project> {
  const identity = user.config.has('user.email') ? undefined : await forge.identity();
  if (!identity) return project;
  const { name, email } = identity;
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email };
  return { ...project, env: { ...author, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email, ...project.env } };
}

async function work(options: JobOptions, { issue, approval }: Admitted, status: IssueStatus): Promise<Ending> {
  const { job, project, signal, run, say } = options;
  // Set now, so that the archive is uploaded even if this step is killed.
  setOutputs(job, { issue: issue.id });
  await status.start(approval);
  const budget = new Budget(project.settings.budget);
  budget.spending.push(...status.used.spending);
  try {
    const { outcome, note } = await run({
      project,
      signal,
      issue: withQuestions(issue, status.carriedOver),
      target: { id: issue.id },
      merge: job.merge,
      pushRounds: true,
      carriedOver: status.carriedOver,
      offer: status.offer,
      budget,
      earlierRounds: status.used.rounds,
      onEvent: (event, state) => status.follow(event, state),
    });
    return { outcome, note: outcome === 'interrupted' ? 'The job was cancelled, or ran out of time.' : note };
  } catch (error) {
    say(`error: ${explain(error)}`);
    return { outcome: error instanceof Refusal ? 'refused' : 'aborted', note: explain(error) };
  }
}

function refuse({ say }: JobOptions, reason: string): Ending {
  say(`Not started: ${reason}`);
  return { outcome: 'refused', note: reason };
}

function ignore({ job, say }: JobOptions, reason: string): 'ignored' {
  say(`Ignored: ${reason}`);
  setOutputs(job, { outcome: 'ignored' });
  fs.appendFileSync(job.summaryFile, `autoresearch ignored this event. ${inline(reason)}\n`);
  return 'ignored';
}

function setOutputs({ outputFile }: Job, outputs: Record<string, string>): void {
  for (const [name, value] of Object.entries(outputs)) fs.appendFileSync(outputFile, `${name}=${oneLine(value)}\n`);
}
