// Reasons not to start.
import path from 'node:path';
import type { Settings } from '../config/schema.ts';
import type { Forge, Issue, Repository } from '../forge/forge.ts';
import { Refusal } from '../support/errors.ts';
import { runBaseline } from '../verify/baseline.ts';
import { preflight } from '../verify/preflight.ts';
import type { RunJournal } from './journal.ts';
import { branchOf, type Run, type RunOptions } from './run.ts';

/** The rules that will stop the run short of a merge. Throws where no merge could ever happen. */
export function mergeObstacles(settings: Settings, forge: Forge, repository: Repository): string[] {
  const { baseBranch, reviewRequired, mergeQueue, mergeMethods } = repository;
  if (forge.kind === 'local' && settings.checks === 'required') {
    throw new Refusal('The setting checks is required, but the local forge runs none.', 'Set checks: auto.');
  }
  if (reviewRequired) return [`${baseBranch} requires a person's review, so a run ends with an open pull request.`];
  if (mergeQueue) return [`${baseBranch} has a merge queue, so a run ends with its pull request in the queue.`];
  return mergeMethods.length === 0
    ? [`The rules of ${baseBranch} leave no merge method, so a run ends with an open pull request.`]
    : [];
}

export async function checkIssue(
  issue: Issue,
  forge: Forge,
  { target, restart }: RunOptions,
  journal: RunJournal,
): Promise<void> {
  const { state } = journal;
  const place = (url: string): string => url.toLowerCase().split('/').slice(-4).join('/');
  if (target.url && place(target.url) !== place(issue.url)) {
    throw new Refusal(
      `${target.url} is not in this project's repository.`,
      'Run in a clone of that repository, or name one with --project DIR.',
    );
  }
  if (!restart && state.spending.length > 0 && state.opened?.forge !== forge.kind) {
    throw new Refusal(
      `The archive of issue ${issue.id} is for ${state.opened?.issue.url}, not ${issue.url}.`,
      'Run with --restart; the old archive is kept.',
    );
  }
  if (issue.open) return;
  // Our own merge closes the issue, and the run may have been cut off just after it.
  const isMerged = state.mergeCommit || (await forge.findPull(branchOf(issue.id)))?.state === 'merged';
  if (isMerged && !restart) return;
  if (state.opened && !isMerged && state.ending?.outcome !== 'dismissed')
    await journal.record({ type: 'ended', outcome: 'dismissed', note: `Issue ${issue.id} was closed.` });
  throw new Refusal(`Issue ${issue.id} is closed.`, 'Reopen it, or choose an open issue.');
}

/** Tries what the run will need later: pushing, signing, and before the first round, the gates. */
export async function checkProject(run: Run, base: string): Promise<void> {
  const { workspace, forge, state, journal } = run;
  if (forge.kind !== 'local') await workspace.origin.provePush(base, run.branch);
  const logDir = path.join(journal.dir, 'baseline');
  for (const text of await preflight(workspace, base, logDir)) await run.note(text);
  if (state.rounds.length > 0) return;
  await run.record({ type: 'waiting', what: 'the gates on the base' });
  const { notes, ...baseline } = await runBaseline(workspace, base, logDir);
  await run.record({ type: 'baselined', ...baseline });
  for (const text of notes) await run.note(text);
}
