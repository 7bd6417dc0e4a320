// What the comment on the issue says. The job's summary is the same text.
import { describeSpending } from '../journal/spending.ts';
import { describeEnding } from '../journal/story.ts';
import type { Ending, Feedback } from '../pipeline/events.ts';
import type { RunState } from '../pipeline/state.ts';
import { scoreTable } from '../pipeline/views/log.ts';
import { bullets, inline, paragraphs, quoted } from '../support/markdown.ts';
import { mask } from '../support/mask.ts';
import { clip } from '../support/text.ts';
import { writeCarryOver } from './carry-over.ts';
import type { Job } from './trigger.ts';

const DEFAULT_TOKEN =
  "This job has the workflow's own `GITHUB_TOKEN`. GitHub holds the CI of pull requests made with that token until " +
  'someone with write access approves it, and does so again for each new commit. If that is what the merge waits for, ' +
  'approve the workflows on the pull request and merge it yourself. To merge unattended, give the Action a `token`, ' +
  'or an `app-id` and `app-private-key`.';

export function needsPerson({ outcome }: Ending): boolean {
  return outcome !== 'merged' && outcome !== 'pr_open';
}

/** Without an `ending`, the run is under way. */
export function renderComment(job: Job, state: RunState, carryOver: Feedback, ending?: Ending): string {
  const waitsToMerge = ending?.outcome === 'needs_human' && state.approved && state.pull !== undefined;
  const relabel = `add the label **${inline(job.label)}**`;
  const nextStep = waitsToMerge
    ? `The change has passed its review. Merge it yourself once nothing holds it, or ${relabel} for another round.`
    : `To carry on, ${relabel}.`;
  const links = [`[Job and archive](${job.url})`, ...(state.pull ? [`[Pull request](${state.pull.url})`] : [])];
  return paragraphs(
    '### autoresearch',
    headline(state, ending),
    waitsToMerge && job.usesDefaultToken && DEFAULT_TOKEN,
    ending && needsPerson(ending) && nextStep,
    scoreTable(state.rounds.slice(-50)),
    bullets([...state.notes.slice(-5), ...describeSpending(state.spending)]),
    links.join(' · '),
    ending?.outcome !== 'merged' && writeCarryOver(carryOver),
  );
}

function headline({ waitingFor, mergeCommit }: RunState, ending: Ending | undefined): string {
  if (ending?.outcome === 'merged') return `Merged as ${mergeCommit}.`;
  if (ending?.outcome === 'pr_open') return 'The pull request is ready to merge.';
  // Masked before it is cut, because half a secret is no longer recognized.
  if (ending) return quoted(clip(mask(describeEnding(ending)), 4000));
  return waitingFor ? `Running: waiting for ${inline(waitingFor)}.` : 'Running.';
}
