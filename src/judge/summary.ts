// Why a change can be trusted, and how far. The pull request, the logs, `verify` and the report all show this one summary.
import { uniq } from 'es-toolkit';
import { bullets, paragraphs } from '../support/markdown.ts';
import { count, firstLine, section } from '../support/text.ts';
import { exceptionsIn, headline, openDoubts, type Result } from './result.ts';
import { findingsOf } from './score.ts';
import type { Verdict } from './verdict.ts';

const HEADINGS = {
  against: 'Found against it',
  measured: 'Checked by running it',
  word: "Rests on the reviewer's word",
  gaps: 'Not checked',
};

export interface SummaryGroup {
  kind: keyof typeof HEADINGS;
  heading: string;
  lines: SummaryLine[];
}

export interface SummaryLine {
  text: string;
  details: string[];
}

/** Groups with nothing in them are left out. */
export function summarize(results: Result[], verdict: Verdict | undefined): SummaryGroup[] {
  const kindOf = (result: Result): SummaryGroup['kind'] => {
    if (result.outcome !== 'passed' || openDoubts([result], verdict).length > 0) return 'against';
    if (result.basis === 'nothing') return 'gaps';
    return result.basis === 'reviewer' || result.exceptions.length > 0 ? 'word' : 'measured';
  };
  const more = {
    against: [],
    measured: [],
    word: [...(verdict ? [describeReview(verdict)] : []), ...exceptionsIn(results, verdict)],
    gaps: results.flatMap(({ gaps, summary, details }) => [...gaps, ...(summary ? [] : details)]),
  };
  const lineOf = (result: Result): SummaryLine => ({
    text: headline(result),
    details: [...openDoubts([result], verdict).map(({ text }) => firstLine(text)), ...result.details],
  });
  return (Object.keys(HEADINGS) as SummaryGroup['kind'][]).flatMap((kind) => {
    const told = results.filter((result) => result.summary && kindOf(result) === kind);
    const lines = [...told.map(lineOf), ...uniq(more[kind]).map((text) => ({ text, details: [] }))];
    return lines.length > 0 ? { kind, heading: HEADINGS[kind], lines } : [];
  });
}

export function summaryAsText(groups: SummaryGroup[]): string {
  const indented = ({ text, details }: SummaryLine): string[] => [
    text,
    ...details.map((detail) => detail.replace(/^/gm, '  ')),
  ];
  return groups.map(({ heading, lines }) => section(heading, lines.flatMap(indented))).join('\n');
}

export function summaryAsMarkdown(groups: SummaryGroup[]): string {
  const nested = ({ text, details }: SummaryLine): string[] => [
    bullets([text]),
    ...details.map((detail) => `  ${bullets([detail])}`),
  ];
  return paragraphs(
    ...groups.flatMap(({ heading, lines }) => [`**${heading}**`, lines.flatMap(nested).join('\n')]),
  ).trimEnd();
}

function describeReview(verdict: Verdict): string {
  const { requirements } = verdict;
  const met = requirements.filter((requirement) => requirement.met).length;
  const findings = findingsOf({ ...verdict, requirements: [] });
  return `Review: ${met} of ${count(requirements.length, 'requirement')} met, ${count(findings.length, 'finding')}.`;
}
