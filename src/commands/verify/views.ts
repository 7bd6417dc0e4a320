// A judgement in words: for the terminal, for a pull request, and for programs.

import { bullets, paragraphs, quoted } from '../../support/markdown.ts';
import { oneLine, section, short } from '../../support/text.ts';
import { describeFinding, findingsOf, formatScore } from '../../judge/score.ts';
import { summarize, summaryAsMarkdown, summaryAsText } from '../../judge/summary.ts';
import type { Judgement } from './judge.ts';
import type { Subject } from './subject.ts';

const HEADLINES: Record<Judgement['result'], string> = {
  passed: 'Passed: nothing was found against it.',
  needs_review: 'Needs review: nothing is broken, but somebody should look at this.',
  refused: 'Refused.',
};

export function judgementAsText(subject: Subject, judgement: Judgement): string {
  const { result, reasons, results, verdict } = judgement;
  const parts = [
    `${short(subject.commit)} on ${short(subject.base)}: ${oneLine(subject.title, 100)}\n`,
    summaryAsText(summarize(results, verdict)),
    section('The review', reviewIn(judgement)),
    section(HEADLINES[result], reasons) || `${HEADLINES[result]}\n`,
  ];
  return parts.filter(Boolean).join('\n');
}

export function judgementAsMarkdown({ commit, base }: Subject, judgement: Judgement): string {
  const { result, reasons, results, verdict } = judgement;
  return paragraphs(
    `### autoresearch verify`,
    `**${HEADLINES[result]}** This is about ${commit}, compared with ${base}.`,
    summaryAsMarkdown(summarize(results, verdict)),
    verdict && `**The review**\n\n${bullets(reviewIn(judgement))}`,
    reasons.length > 0 && quoted(reasons.join('\n\n')),
  );
}

export function judgementAsJson(
  { commit, base, title }: Subject,
  { result, reasons, results, verdict, score }: Judgement,
): object {
  return { result, commit, base, title, reasons, score, verdict, results };
}

function reviewIn({ verdict, score }: Judgement): string[] {
  return verdict
    ? [`Review: ${formatScore(score)}. ${verdict.summary}`, ...findingsOf(verdict).map(describeFinding)]
    : [];
}
