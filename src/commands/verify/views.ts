// A judgement in words: for the terminal, for a pull request, and for programs.

import { resultsOf } from '../../judge/dossier.ts';
import { describeFinding, findingsOf, formatScore } from '../../judge/score.ts';
import {
  ROOM_ON_A_FORGE,
  type SummaryGroup,
  summarize,
  summaryAsMarkdown,
  summaryAsText,
} from '../../judge/summary.ts';
import { bullets, paragraphs, quoted } from '../../support/markdown.ts';
import { oneLine, section, short } from '../../support/text.ts';
import type { Outcome } from './judge.ts';
import type { Subject } from './subject.ts';

const HEADLINES: Record<Outcome['result'], string> = {
  passed: 'Passed: nothing was found against it.',
  needs_review: 'Needs review: nothing is broken, but somebody should look at this.',
  refused: 'Refused.',
};

export function judgementAsText(subject: Subject, judgement: Outcome): string {
  const { result, reasons } = judgement;
  const parts = [
    `${short(subject.commit)} on ${short(subject.base)}: ${oneLine(subject.title, 100)}\n`,
    summaryAsText(summaryOf(judgement)),
    section('The review', reviewIn(judgement)),
    section(HEADLINES[result], reasons) || `${HEADLINES[result]}\n`,
  ];
  return parts.filter(Boolean).join('\n');
}

export function judgementAsMarkdown({ commit, base }: Subject, judgement: Outcome): string {
  const { result, reasons, dossier } = judgement;
  return paragraphs(
    `### autoresearch verify`,
    `**${HEADLINES[result]}** This is about ${commit}, compared with ${base}.`,
    summaryAsMarkdown(summaryOf(judgement), ROOM_ON_A_FORGE),
    dossier.verdicts.length > 0 && `**The review**\n\n${bullets(reviewIn(judgement), ROOM_ON_A_FORGE)}`,
    reasons.length > 0 && quoted(reasons.join('\n\n')),
  );
}

export function judgementAsJson(
  { commit, base, title }: Subject,
  { result, reasons, dossier, score }: Outcome,
): object {
  return { result, commit, base, title, reasons, score, verdict: dossier.verdicts.at(-1), results: resultsOf(dossier) };
}

/** Without the doubts, which the reasons give in full. */
function summaryOf({ dossier, reasons }: Outcome): SummaryGroup[] {
  const isNew = (detail: string): boolean => !reasons.some((reason) => reason.startsWith(detail));
  return summarize(dossier).map((group) => ({
    ...group,
    lines: group.lines.map((line) => ({ ...line, details: line.details.filter(isNew) })),
  }));
}

function reviewIn({ dossier, score }: Outcome): string[] {
  const verdict = dossier.verdicts.at(-1);
  return verdict
    ? [`Review: ${formatScore(score)}. ${verdict.summary}`, ...findingsOf(verdict).map(describeFinding)]
    : [];
}
