// The pull request: what it says, and publishing it.
import type { CommitMessage, Pull } from '../forge/forge.ts';
import { describeSpending } from '../journal/spending.ts';
import { bullets, defuse, inline, paragraphs, quoted } from '../support/markdown.ts';
import { clip, count, oneLine } from '../support/text.ts';
import { formatScore } from '../verify/score.ts';
import { withoutInvisibles } from './issue-text.ts';
import type { Run } from './run.ts';
import type { Round } from './state.ts';
import { roundDetails, scoreTable } from './views/log.ts';

const LONGEST_TITLE = 240;

/** With `waitsBecause` it is a draft, for a person to finish. */
export async function savePull(run: Run, round: Round, waitsBecause?: string): Promise<Pull> {
  const { state, forge, branch, repository } = run;
  const body = paragraphs(
    closingLine(run),
    standingOf(run, round),
    run.options.proposal && `**Measurements**\n\n${quoted(run.options.proposal.reply)}`,
    waitsBecause &&
      `**Why it waits for a person**\n\n${quoted([waitsBecause, ...state.feedback.map(({ text }) => text)].join('\n'))}`,
    scoreTable(state.rounds.slice(-50)),
    `### Round ${round.number}`,
    clip(roundDetails(round), 30_000),
    bullets([...state.notes, ...describeSpending(state.spending)]),
  );
  const draft = waitsBecause !== undefined;
  const pull = await forge.savePull({ branch, baseBranch: repository.baseBranch, title: titleOf(run), body, draft });
  await run.record({ type: 'pull_saved', number: pull.number, url: pull.url, draft });
  return pull;
}

export function mergeMessage(run: Run, round: Round, pull: Pull): CommitMessage {
  const title = pull.number > 0 ? `${titleOf(run)} (#${pull.number})` : titleOf(run);
  const measurements = defuse(run.options.proposal?.reply ?? '');
  return { title, body: paragraphs(closingLine(run), standingOf(run, round), measurements).trim() };
}

/** Whether the forge knows the issue by this number. A local number must not close a hosted issue once it is pushed. */
export function isHostedIssue({ forge, issue }: Run): boolean {
  return forge.kind !== 'local' && /^\d+$/.test(issue.id);
}

function titleOf({ settings, issue }: Run): string {
  const title = defuse(oneLine(withoutInvisibles(issue.title), LONGEST_TITLE - settings.pullTitle.length));
  return settings.pullTitle.replace(/\{(title|issue)\}/g, (_, key) => (key === 'title' ? title : issue.id));
}

function closingLine(run: Run): string {
  return isHostedIssue(run) ? `Closes #${run.issue.id}` : `For issue ${inline(run.issue.id)}.`;
}

function standingOf({ state, settings }: Run, { decision }: Round): string {
  const score = decision?.score === undefined ? 'Not scored' : `Score ${formatScore(decision.score)}`;
  return `${score} (threshold ${formatScore(settings.threshold)}) after ${count(state.rounds.length, 'round')} of autoresearch.`;
}
