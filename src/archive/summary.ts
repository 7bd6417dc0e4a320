// A run in Markdown: log.md, and the parts that pull requests and comments share with it.
import { markdownTable } from 'markdown-table';
import { DIMENSIONS } from '../judge/dimensions.ts';
import { describeFinding, findingsOf, formatScore } from '../judge/score.ts';
import { defuse, fenced, inline } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import type { Recorded } from './events.ts';
import { evidenceOf } from './round-story.ts';
import { describeSpending } from './spending.ts';
import type { Round, RunState } from './state.ts';
import { describeEnding, describeGates, narrate } from './story.ts';

export function renderLog(state: RunState, events: Recorded[]): string {
  const trend = state.rounds
    .filter((round) => round.decision)
    .map((round) => formatScore(round.decision?.score) || '–');
  return paragraphs(
    `# Issue ${state.opened?.issue.id}: ${inline(state.opened?.issue.title ?? '')}`,
    state.ending ? quoted(describeEnding(state.ending)) : 'Under way, or cut off.',
    trend.length > 0 && `Score trend: ${trend.join(' → ')} (threshold ${formatScore(state.opened?.threshold)})`,
    scoreTable(state.rounds),
    bullets([...describeSpending(state.spending), ...state.notes]),
    ...state.rounds.map((round) => `## Round ${round.number}\n\n${roundDetails(round)}`),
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

export function scoreTable(rounds: Round[]): string {
  return rounds.length > 0 ? markdownTable(scoreRows(rounds)) : '';
}

/** The round's gates, review, evidence and open findings. */
export function roundDetails(round: Round): string {
  const { checkup, verdicts, decision } = round;
  const verdict = verdicts.at(-1);
  const findings = verdict ? findingsOf(verdict).map(describeFinding) : [];
  const otherReasons = decision?.reasons.filter((reason) => !findings.includes(reason)) ?? [];
  return paragraphs(
    verdict && `**Review.** ${inline(verdict.summary, 3000)}`,
    bullets([...(checkup?.gates.length ? [`Gates: ${describeGates(checkup.gates)}.`] : []), ...evidenceOf(round)]),
    findings.length > 0 && `**Open findings**\n\n${bullets(findings)}`,
    otherReasons.length > 0 && `**Why it did not pass**\n\n${quoted(otherReasons.join('\n'))}`,
  );
}

export function quoted(text: string): string {
  return fenced(clip(defuse(text), 8000));
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${inline(line)}`).join('\n');
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return `${parts.flatMap((part) => (part ? part.trimEnd() : [])).join('\n\n')}\n`;
}
