// A run in Markdown: log.md, and the parts that pull requests and comments share with it.

import { compact } from 'es-toolkit';
import { markdownTable } from 'markdown-table';
import { describeSpending } from '../../journal/spending.ts';
import { describeEnding } from '../../journal/story.ts';
import { describeFinding, findingsOf, formatScore } from '../../judge/score.ts';
import { summaryAsMarkdown } from '../../judge/summary.ts';
import { DIMENSIONS } from '../../judge/verdict.ts';
import { bullets, inline, paragraphs, quoted } from '../../support/markdown.ts';
import type { Recorded } from '../events.ts';
import type { Round, RunState } from '../state.ts';
import { notesOf } from '../state.ts';
import { summaryOf } from './round-story.ts';
import { narrate } from './story.ts';

/** In a table on a forge. */
export const MOST_ROUNDS: number = 50;

export function renderLog(state: RunState, events: Recorded[]): string {
  const trend = state.rounds
    .filter((round) => round.decision)
    .map((round) => formatScore(round.decision?.score) || '–');
  return paragraphs(
    `# Issue ${state.opened?.issue.id}: ${inline(state.opened?.issue.title ?? '')}`,
    state.ending ? quoted(describeEnding(state.ending)) : 'Under way, or cut off.',
    trend.length > 0 && `Score trend: ${trend.join(' → ')} (threshold ${formatScore(state.opened?.threshold)})`,
    scoreTable(state.rounds),
    bullets([...describeSpending(state.spending), ...notesOf(state)]),
    ...state.rounds.flatMap((round) => [
      `## Round ${round.number}`,
      summaryAsMarkdown(summaryOf(round)),
      ...describeReview(round),
    ]),
    '## Timeline',
    bullets(events.map((event) => `${event.at.slice(0, 19).replace('T', ' ')} ${narrate(event)}`)),
  );
}

export function scoreRows(rounds: Round[]): string[][] {
  const rows = rounds.map(({ number, implementer, reviewer, decision }) => [
    ...[String(number), implementer, reviewer ?? ''],
    ...DIMENSIONS.map((dimension) => formatScore(decision?.scores?.[dimension])),
    ...[formatScore(decision?.score), decision?.outcome ?? ''],
  ]);
  return [['round', 'implementer', 'reviewer', ...DIMENSIONS, 'score', 'outcome'], ...rows];
}

export function scoreTable(rounds: Round[], most: number = Infinity): string {
  const cut = rounds.length > most && `The last ${most} of ${rounds.length} rounds:`;
  return rounds.length > 0 ? paragraphs(cut, markdownTable(scoreRows(rounds.slice(-most)))) : '';
}

/** What the reviewer said, and what else stood against the round. `room` is in characters. */
export function describeReview({ verdicts, decision }: Round, room?: number): string[] {
  const verdict = verdicts.at(-1);
  const findings = verdict ? findingsOf(verdict).map(describeFinding) : [];
  const otherReasons = decision?.reasons.filter((reason) => !findings.includes(reason)) ?? [];
  return compact([
    verdict && `**Review.** ${inline(verdict.summary, 3000)}`,
    findings.length > 0 && `**Open findings**\n\n${bullets(findings, room)}`,
    otherReasons.length > 0 && `**Why it did not pass**\n\n${quoted(otherReasons.join('\n'))}`,
  ]);
}
