// Reasons not to start on an issue.

import type { Forge, Issue } from '../../forge/forge.ts';
import { Refusal } from '../../support/errors.ts';
import type { RunJournal } from '../journal.ts';
import type { RunOptions } from '../run.ts';
import { isSameIssue, requireSameIssue } from '../target.ts';
import { isResumed } from './route.ts';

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
