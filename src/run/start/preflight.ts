// Reasons not to start.

import path from 'node:path';
import { compact } from 'es-toolkit';
import type { Settings } from '../../config/schema.ts';
import type { Forge, Issue, Repository } from '../../forge/forge.ts';
import { tryFilters } from '../../git/try-filters.ts';
import { Refusal } from '../../support/errors.ts';
import { runBaseline } from '../../project/baseline.ts';
import { preflight } from '../../project/read.ts';
import { expectedWorkflow } from '../ci/expected.ts';
import type { RunJournal } from '../journal.ts';
import { whySignOff } from '../pull/sign-off.ts';
import { isResumed } from './route.ts';
import type { Run, RunOptions } from '../run.ts';
import { isSameIssue, requireSameIssue } from '../target.ts';

/** The rules that will stop the run short of a merge. Throws where no merge could ever happen. */
export function mergeObstacles(settings: Settings, forge: Forge, repository: Repository): string[] {
  const { baseBranch, reviewRequired, mergeQueue, mergeMethods, fork } = repository;
  if (forge.kind === 'local' && settings.checks === 'required') {
    throw new Refusal('The setting checks is required, but the local forge runs none.', 'Set checks: auto.');
  }
  if (fork && !fork.mayMerge)
    return [`The token may not write to ${fork.upstream}, so a run ends with an open pull request from ${fork.name}.`];
  if (reviewRequired) return [`${baseBranch} requires a person's review, so a run ends with an open pull request.`];
  if (mergeQueue) return [`${baseBranch} has a merge queue, so a run ends with its pull request in the queue.`];
  return mergeMethods.length === 0
    ? [`The rules of ${baseBranch} leave no merge method, so a run ends with an open pull request.`]
    : [];
}

export async function checkIssue(
  issue: Issue,
  { forge, branch, baseBranch }: { forge: Forge; branch: string; baseBranch: string },
  options: RunOptions,
  journal: RunJournal,
): Promise<void> {
  const { state } = journal;
  const { target, restart } = options;
  requireSameIssue(target, issue);
  // A fork and the repository upstream of it may each have an issue with this number.
  const isAnother =
    state.opened?.forge !== forge.kind || (target.url && !isSameIssue(target.url, state.opened.issue.url));
  if (isAnother && isResumed(options, journal)) {
    throw new Refusal(
      `The archive of issue ${issue.id} is for ${state.opened?.issue.url}, not ${issue.url}.`,
      'Run with --restart; the old archive is kept.',
    );
  }
  if (issue.open) return;
  // Our own merge closes the issue, and the run may have been cut off just after it.
  const isMerged = state.mergeCommit || (await forge.findPull(branch, baseBranch))?.state === 'merged';
  if (isMerged && !restart) return;
  if (state.opened && !isMerged && state.ending?.outcome !== 'dismissed')
    await journal.record({ type: 'ended', outcome: 'dismissed', note: `Issue ${issue.id} was closed.` });
  throw new Refusal(`Issue ${issue.id} is closed.`, 'Reopen it, or choose an open issue.');
}

/** Tries what the run will need later: pushing, filters, checks, signing, and before the first round, the gates. */
export async function checkProject(run: Run, base: string): Promise<void> {
  const { workspace, forge, state, journal } = run;
  if (forge.kind !== 'local') await workspace.origin.provePush(base, run.branch);
  for (const text of await tryFilters(workspace.store, base, await workspace.origin.git())) await run.note(text);
  await signOffIfAsked(run, base);
  const { cannotCome, doubt } = run.options.merge ? await expectedWorkflow(run, base) : {};
  for (const text of compact([cannotCome, doubt])) await run.note(text);
  const logDir = path.join(journal.dir, 'baseline');
  const onWait = (what: string): unknown => run.record({ type: 'waiting', what });
  for (const text of await preflight(workspace, base, logDir, { onWait })) await run.note(text);
  if (state.rounds.length > 0) return;
  await run.record({ type: 'waiting', what: 'the gates on the base' });
  const { notes, ...baseline } = await runBaseline(workspace, base, logDir);
  await run.record({ type: 'baselined', ...baseline });
  for (const text of notes) await run.note(text);
}

async function signOffIfAsked({ workspace: { store }, settings, repository, note }: Run, base: string): Promise<void> {
  const reason = settings.signOff === 'auto' && !store.signsOff && (await whySignOff(store, base, repository));
  if (!reason) return;
  store.signsOff = true;
  await note(`Commits get a Signed-off-by line, because ${reason}. The setting signOff: false turns that off.`);
}
