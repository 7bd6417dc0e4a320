// Why a change can be trusted, and how far. The pull request, the logs, `verify` and the report all show this one summary.

import { compact, partition, sumBy, uniq } from 'es-toolkit';
import { bullets, cell, fenced, folded, listWithin, paragraphs, readable } from '../support/markdown.ts';
import { clip, count, listSome, section } from '../support/text.ts';
import { type Dossier, resultsOf } from './dossier.ts';
import { type Acceptance, type Doubt, describeAcceptance } from './doubts.ts';
import { doubtsIn, headline, type LineState, openDoubts, type Result, type Table, tableAsText } from './result.ts';
import { findingsOf } from './score.ts';
import type { Verdict } from './verdict.ts';

/** So that all the groups fit into one pull request or comment. */
export const ROOM_ON_A_FORGE: number = 4000;
const LONGEST_CODE = 1500;
const MOST_PLACES = 10;
const UNHELD: [LineState, (lines: string) => string][] = [
  ['not_run', (lines) => `No test runs ${lines}`],
  ['run', (lines) => `No test noticed a fault put into ${lines}`],
  ['not_examined', (lines) => `It is not known whether a test holds ${lines}`],
];
const HEADINGS = {
  against: 'Found against it',
  brings: 'What it brings in',
  behavior: 'What behaves differently',
  word: "Rests on the reviewer's word",
  maintainer: 'Accepted by a maintainer',
  gaps: 'Not checked',
  measured: 'Checked by running it',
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
    if (result.table) return 'brings';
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
    against: openDoubts(others).map(({ text, detail }) => ({ text, details: [], code: detail || undefined })),
    brings: [],
    behavior: isUnknown ? [plain('Unknown: nothing was compared with the old code.')] : doubtsIn(compared).map(inFull),
    measured: [],
    word: [...(verdict ? [plain(describeReview(verdict))] : []), ...acceptedBy('reviewer')],
    maintainer: acceptedBy('maintainer'),
    gaps: uniq([
      ...unheldLinesIn(results),
      ...results.flatMap(({ gaps, summary, details }) => [...gaps, ...(summary ? [] : details)]),
    ]).map(plain),
  };
  const lineOf = (result: Result): SummaryLine => ({
    text: headline(result),
    details: result.details,
    table: result.table,
  });
  return (Object.keys(HEADINGS) as SummaryGroup['kind'][]).flatMap((kind) => {
    const told = results.filter((result) => result.summary && kindOf(result) === kind);
    const lines = [...told.map(lineOf), ...more[kind]];
    return lines.length > 0 ? { kind, heading: HEADINGS[kind], lines } : [];
  });
}

/** One sentence for each state, the worst first. */
function unheldLinesIn(results: Result[]): string[] {
  return UNHELD.flatMap(([wanted, describe]) => {
    const runs = results.flatMap(({ lines }) => lines).filter(({ state }) => state === wanted);
    const places = runs.map(({ file, from, to }) => `${file}:${from}${to > from ? `-${to}` : ''}`);
    const amount = sumBy(runs, ({ from, to }) => to - from + 1);
    return amount > 0 ? `${describe(count(amount, 'changed line'))}: ${listSome(places, MOST_PLACES)}.` : [];
  });
}

/** Without the code of open doubts, which follows among the reasons. */
export function summaryAsText(groups: SummaryGroup[]): string {
  const indented = ({ text, details, code, table }: SummaryLine): string[] => [
    text,
    ...compact([...details, code, table && tableAsText(table)]).map((detail) => detail.replace(/^/gm, '  ')),
  ];
  return groups
    .map(({ kind, heading, lines }) =>
      section(
        heading,
        lines.flatMap((line) => indented(kind === 'against' ? { ...line, code: undefined } : line)),
      ),
    )
    .join('\n');
}

/** With `room`, in characters for each group, what a reader need not decide on is folded. */
export function summaryAsMarkdown(groups: SummaryGroup[], room: number = Infinity): string {
  const indented = (block: string): string => block.replace(/^/gm, '  ');
  const nested = ({ text, details, code, table }: SummaryLine): string =>
    compact([
      bullets([text]),
      details.length > 0 && indented(bullets(details, room / 2)),
      code && `\n${indented(fenced(clip(readable(code), LONGEST_CODE), 'diff'))}\n`,
      table && `\n${indented(tableAsText(table, cell))}\n`,
    ]).join('\n');
  const parts = groups.map(({ kind, heading, lines }) => {
    const list = listWithin(lines.map(nested), room);
    const isFolded = room < Infinity && (kind === 'gaps' || kind === 'measured');
    return isFolded ? folded(`${heading} (${lines.length})`, list) : paragraphs(`**${heading}**`, list);
  });
  return paragraphs(...parts).trimEnd();
}

function describeReview(verdict: Verdict): string {
  const { requirements } = verdict;
  const met = requirements.filter((requirement) => requirement.met).length;
  const findings = findingsOf({ ...verdict, requirements: [] });
  return `Review: ${met} of ${count(requirements.length, 'requirement')} met, ${count(findings.length, 'finding')}.`;
}
