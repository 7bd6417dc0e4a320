// What the comment on the issue says. The job's summary is the same text.

import { compact } from 'es-toolkit';
import { describeSpending, formatCost, total } from '../../journal/spending.ts';
import { describeEnding } from '../../journal/story.ts';
import { ROOM_ON_A_FORGE } from '../../judge/summary.ts';
import type { Ending } from '../../run/events.ts';
import { isAcceptable } from '../../run/offer.ts';
import type { RunState } from '../../run/state.ts';
import { MOST_ROUNDS, scoreTable } from '../../run/views/log.ts';
import { bullets, inline, paragraphs, quoted } from '../../support/markdown.ts';
import { mask } from '../../support/mask.ts';
import { clip, count } from '../../support/text.ts';
import { type CarryOver, writeCarryOver } from './carry-over.ts';
import { type Standing, type Used, writeStanding } from './standing.ts';
import type { Job } from './trigger.ts';

const DEFAULT_TOKEN =
  "This job has the workflow's own `GITHUB_TOKEN`. GitHub holds the CI of pull requests made with that token until " +
  'someone with write access approves it, and does so again for each new commit. If that is what the merge waits for, ' +
  'approve the workflows on the pull request and merge it yourself. To merge unattended, give the Action a `token`, ' +
  'or an `app-id` and `app-private-key`.';

/** Where the job runs. */
export type Setting = Pick<Job, 'url' | 'label' | 'usesDefaultToken'>;

export function stoppedShort({ outcome }: Ending): boolean {
  return outcome !== 'merged' && outcome !== 'pr_open' && outcome !== 'dismissed';
}

/** Without an `ending`, the run is under way. */
export function renderComment(
  job: Setting,
  state: RunState,
  carryOver: CarryOver,
  ending?: Ending,
  standing: Omit<Standing, 'outcome'> = {},
): string {
  const links = [`[Job and archive](${job.url})`, ...(state.pull ? [`[Pull request](${state.pull.url})`] : [])];
  return paragraphs(
    '### autoresearch',
    headline(state, ending),
    ending && waitsToMerge(state, ending) && job.usesDefaultToken && DEFAULT_TOKEN,
    ending && nextStep(job, state, ending),
    ending && ending.outcome !== 'merged' && standing.used && describeUsed(job, standing.used),
    scoreTable(state.rounds, MOST_ROUNDS),
    bullets([...describeSpending(state.spending), ...state.notes.toReversed()], ROOM_ON_A_FORGE),
    links.join(' · '),
    ending?.outcome !== 'merged' && writeCarryOver(carryOver),
    writeStanding({ ...standing, outcome: ending?.outcome }),
  );
}

function describeUsed({ label }: Setting, { rounds, spending }: Used): string {
  if (spending.length === 0) return '';
  const spent = total(spending);
  const used = compact([count(rounds, 'round'), spent.tokens && `${spent.tokens} tokens`, formatCost(spent)]).join(
    ', ',
  );
  return `Used so far: ${inline(used)}. A comment or a review goes on within what is left of \`maxRounds\` and \`budget\`. Only adding the label **${inline(label)}**, or starting the workflow by hand, grants them anew.`;
}

function headline({ waitingFor, mergeCommit, watch }: RunState, ending: Ending | undefined): string {
  if (ending?.outcome === 'merged') return `Merged as ${mergeCommit}. ${inline(watch?.text ?? '')}`.trim();
  if (ending?.outcome === 'pr_open') return 'The pull request is ready to merge.';
  if (ending?.outcome === 'dismissed') return `Stopped. ${inline(ending.note)}`;
  // Masked before it is cut, because half a secret is no longer recognized.
  if (ending) return quoted(clip(mask(describeEnding(ending)), 4000));
  return waitingFor ? `Running: waiting for ${inline(waitingFor)}.` : 'Running.';
}

function waitsToMerge({ approved, pull, mergeCommit }: RunState, { outcome }: Ending): boolean {
  return outcome === 'needs_human' && approved && !mergeCommit && pull !== undefined;
}

function nextStep({ label }: Setting, state: RunState, ending: Ending): string {
  const relabel = `add the label **${inline(label)}**`;
  switch (ending.outcome) {
    case 'merged':
      return '';
    case 'pr_open':
      return 'Merge it yourself, or review it to ask for changes.';
    case 'dismissed':
      return `Nothing is left to do. To go on after all, reopen it and ${relabel}.`;
    case 'refused':
      return `Once that is dealt with, ${relabel}.`;
    case 'aborted':
    case 'interrupted':
      return `To carry on, ${relabel} or comment here.`;
  }
  if (state.watch?.state === 'red') return `To have the failure mended, ${relabel} or comment here.`;
  if (state.question)
    return `Answer in a comment here, and the run goes on. After an answer from somebody without write access, ${relabel}.`;
  if (waitsToMerge(state, ending))
    return 'The change has passed its review. Merge it yourself, or deal with the above and approve the pull request or comment on it to have it merged.';
  const accept = isAcceptable(state.offer) ? 'To merge it with these doubts, approve the pull request. ' : '';
  return `${accept}To steer, comment here or review the pull request. To take over, push to the branch and then comment here. To stop, close the issue.`;
}
