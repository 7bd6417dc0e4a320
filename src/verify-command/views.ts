// A judgement in words: for the terminal, for a pull request, and for programs.

import { bullets, paragraphs, quoted } from '../support/markdown.ts';
import { oneLine, section, short } from '../support/text.ts';
import { describeResults, headline } from '../verify/result.ts';
import { describeFinding, findingsOf, formatScore } from '../verify/score.ts';
import type { Judgement } from './judge.ts';
import type { Subject } from './subject.ts';

const HEADLINES: Record<Judgement['result'], string> = {
  passed: 'Passed: every verifier that ran is content.',
  needs_review: 'Needs review: nothing is broken, but somebody should look at this.',
  refused: 'Refused.',
};

export function judgementAsText(subject: Subject, judgement: Judgement): string {
  const { result, reasons } = judgement;
  const heading = `${short(subject.commit)} on ${short(subject.base)}: ${oneLine(subject.title, 100)}`;
  return `${section(heading, findingsIn(judgement))}\n${section(HEADLINES[result], reasons) || `${HEADLINES[result]}\n`}`;
}

export function judgementAsMarkdown({ commit, base }: Subject, judgement: Judgement): string {
  return paragraphs(
    `### autoresearch verify`,
    `**${HEADLINES[judgement.result]}** This is about ${commit}, compared with ${base}.`,
    bullets(findingsIn(judgement)),
    judgement.reasons.length > 0 && quoted(judgement.reasons.join('\n\n')),
  );
}

export function judgementAsJson(
  { commit, base, title }: Subject,
  { result, reasons, results, verdict, score }: Judgement,
): object {
  return { result, commit, base, title, reasons, score, verdict, results };
}

function findingsIn({ results, verdict, score }: Judgement): string[] {
  const review = verdict
    ? [`Review: ${formatScore(score)}. ${verdict.summary}`, ...findingsOf(verdict).map(describeFinding)]
    : [];
  return [...results.filter(({ gates }) => gates).map(headline), ...describeResults(results, verdict), ...review];
}
