// results.tsv, which the runs of every issue share.

import fs from 'node:fs';
import path from 'node:path';
import { round as roundTo, sortBy, sumBy } from 'es-toolkit';
import { lockFile } from '../../journal/layout.ts';
import { formatCost, total } from '../../journal/spending.ts';
import { type Cells, type Row, type TableKind, updateTable } from '../../journal/table.ts';
import { gatesIn } from '../../judge/result.ts';
import { formatScore } from '../../judge/score.ts';
import { DIMENSIONS } from '../../judge/verdict.ts';
import { replaceWhole } from '../../support/disk.ts';
import { waitForLock } from '../../support/lock.ts';
import { digest, readTextIfAny } from '../../support/text.ts';
import type { Recorded } from '../events.ts';
import { apply, fold } from '../fold.ts';
import type { Round, RunState } from '../state.ts';

const HEADER = `timestamp issue title round implementer reviewer gates ${DIMENSIONS.join(' ')} score outcome commit seconds tokens cost_usd note`;
const OUR_TIME = /^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/;

const RESULTS: TableKind = {
  columns: HEADER.split(' '),
  keyOf: ({ round }) => String(Number(round ?? 0)),
  matches: [(ours, saved) => ours.timestamp === saved.timestamp && isOfSameIssue(ours, saved), isReformatted],
};

/** `allJournals` is asked only when the file is not as we left it. */
export async function syncResults(logsDir: string, events: Recorded[], allJournals: () => Recorded[][]): Promise<void> {
  const [file, stampFile] = [path.join(logsDir, 'results.tsv'), lockFile(logsDir, 'results.digest')];
  using _ = await waitForLock(lockFile(logsDir, 'results'));
  const stamp = (): string => digest(fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : '');
  const rows = (readTextIfAny(stampFile) === stamp() ? [events] : allJournals()).flatMap(rowsOf);
  if (rows.length === 0) return;
  updateTable(file, RESULTS, sortBy(rows, ['timestamp']));
  replaceWhole(stampFile, stamp());
}

function isOfSameIssue(ours: Cells, saved: Cells): boolean {
  return ours.issue === saved.issue || ours.title === saved.title || Number(ours.issue) === Number(saved.issue);
}

/** A spreadsheet rewrites times, and may round a number or give it a comma. */
function isReformatted(ours: Cells, saved: Cells): boolean {
  const isKept = (column: string): boolean => (saved[column] ?? ours[column]) === ours[column];
  const seconds = Number.parseFloat(
    (saved.seconds ?? ours.seconds ?? '').replace(/[,\s](?=\d{3})/g, '').replace(',', '.'),
  );
  const isSameStep = ours.commit ? isKept('commit') : Math.abs(seconds - Number(ours.seconds)) <= 0.5;
  return !OUR_TIME.test(saved.timestamp ?? '') && isOfSameIssue(ours, saved) && isKept('outcome') && isSameStep;
}

function rowsOf(events: Recorded[]): Row[] {
  const state = fold([]);
  // A round may be decided again, and its second row has only what came after the first.
  let [judging, booked] = [0, 0];
  return events.flatMap((event): Row[] => {
    apply(state, event);
    const common = { timestamp: event.at, issue: state.opened?.issue.id, title: state.opened?.issue.title };
    if (event.type === 'checked' || event.type === 'tested') judging += sumBy(event.results, ({ seconds }) => seconds);
    if (event.type === 'decided') {
      const cells = roundCells(state, judging, booked);
      [judging, booked] = [0, state.spending.length];
      return [{ ...common, ...cells }];
    }
    if (event.type !== 'ended' || event.outcome === 'refused') return [];
    const started = events.findLast((earlier) => earlier.type === 'opened' && earlier.at <= event.at) ?? event;
    const spent = total(state.spending);
    const score = state.approved ? formatScore(state.rounds.at(-1)?.decision?.score) : '';
    const seconds = roundTo((Date.parse(event.at) - Date.parse(started.at)) / 1000, 1);
    const { tokens, usd } = spent;
    const isRough = state.spending.some(({ isEstimate, unpriced }) => isEstimate || unpriced !== undefined);
    const note = isRough ? `${event.note}\nCost: ${formatCost(spent)}` : event.note;
    return [
      { ...common, score, outcome: event.outcome, commit: state.mergeCommit, seconds, tokens, cost_usd: usd, note },
    ];
  });
}

function roundCells(state: RunState, judging: number, booked: number): Row {
  const { number, implementer, reviewer, commit, screening, decision } = state.rounds.at(-1) as Round;
  const { seconds, tokens, usd } = total(state.spending.slice(booked).filter((spent) => spent.round === number));
  const gates = gatesIn(screening);
  return {
    round: number,
    implementer,
    reviewer,
    gates: ['failed', 'flaky', 'passed'].find((status) => gates.some((gate) => gate.status === status)),
    ...Object.fromEntries(DIMENSIONS.map((dimension) => [dimension, formatScore(decision?.scores?.[dimension])])),
    score: formatScore(decision?.score),
    outcome: decision?.outcome,
    commit,
    seconds: roundTo(seconds + judging, 1),
    tokens,
    cost_usd: usd,
    note: decision?.reasons[0]?.split('\n')[0],
  };
}
