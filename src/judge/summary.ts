// Why a change can be trusted, and how far. The pull request, the logs, `verify` and the report all show this one summary.

import { compact, partition, uniq } from 'es-toolkit';
import { bullets, fenced, inline, paragraphs, readable } from '../support/markdown.ts';
import { clip, count, section } from '../support/text.ts';
import { type Dossier, resultsOf } from './dossier.ts';
import { type Acceptance, type Doubt, describeAcceptance } from './doubts.ts';
import { doubtsIn, headline, openDoubts, type Result, type Table, tableAsText } from './result.ts';
import { findingsOf } from './score.ts';
import type { Verdict } from './verdict.ts';

const LONGEST_CODE = 1500;
const HEADINGS = {
  against: 'Found against it',
  behavior: 'What behaves differently',
  measured: 'Checked by running it',
  word: "Rests on the reviewer's word",
  maintainer: 'Accepted by a maintainer',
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
  /** To be shown as it is. */
  code?: string | undefined;
  table?: Table | undefined;
}

/** Groups with nothing in them are left out. */
export function summarize(dossier: Dossier): SummaryGroup[] {
  const [results, verdict] = [resultsOf(dossier), dossier.verdicts.at(-1)];
  const kindOf = (result: Result): SummaryGroup['kind'] => {
    if (result.basis === 'comparison') return 'behavior';
    if (result.outcome !== 'passed' || openDoubts([result]).length > 0) return 'against';
    if (result.basis === 'nothing') return 'gaps';
    return result.basis === 'reviewer' ? 'word' : 'measured';
  };
  const plain = (text: string): SummaryLine => ({ text, details: [] });
  const [compared, others] = partition(results, ({ basis }) => basis === 'comparison');
  const inFull = ({ text, detail, accepted }: Doubt): SummaryLine => ({
    text,
    details: [accepted ? describeAcceptance(accepted) : 'Nobody has accepted this.'],
    code: detail || undefined,
  });
  const acceptedBy = (wanted: Acceptance['by']): SummaryLine[] =>
    doubtsIn(others)
      .filter(({ accepted }) => accepted?.by === wanted)
      .map(inFull);
  const isUnknown = verdict && !compared.some(({ summary }) => summary);
  const more = {
    against: [],
    behavior: isUnknown ? [plain('Unknown: nothing was compared with the old code.')] : doubtsIn(compared).map(inFull),
    measured: [],
    word: [...(verdict ? [plain(describeReview(verdict))] : []), ...acceptedBy('reviewer')],
    maintainer: acceptedBy('maintainer'),
    gaps: uniq(results.flatMap(({ gaps, summary, details }) => [...gaps, ...(summary ? [] : details)])).map(plain),
  };
  const lineOf = (result: Result): SummaryLine => ({
    text: headline(result),
    details: [...openDoubts(compared.includes(result) ? [] : [result]).map(({ text }) => text), ...result.details],
    table: result.table,
  });
  return (Object.keys(HEADINGS) as SummaryGroup['kind'][]).flatMap((kind) => {
    const told = results.filter((result) => result.summary && kindOf(result) === kind);
    const lines = [...told.map(lineOf), ...more[kind]];
    return lines.length > 0 ? { kind, heading: HEADINGS[kind], lines } : [];
  });
}

export function summaryAsText(groups: SummaryGroup[]): string {
  const indented = ({ text, details, code, table }: SummaryLine): string[] => [
    text,
    ...compact([...details, code, table && tableAsText(table)]).map((detail) => detail.replace(/^/gm, '  ')),
  ];
  return groups.map(({ heading, lines }) => section(heading, lines.flatMap(indented))).join('\n');
}

export function summaryAsMarkdown(groups: SummaryGroup[]): string {
  const nested = ({ text, details, code, table }: SummaryLine): string[] => [
    bullets([text]),
    ...details.map((detail) => `  ${bullets([detail])}`),
    ...(code ? [`\n${fenced(clip(readable(code), LONGEST_CODE), 'diff').replace(/^/gm, '  ')}\n`] : []),
    ...(table ? [`\n${tableAsText(table, inline).replace(/^/gm, '  ')}\n`] : []),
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
