// results.tsv, which the runs of every issue share.

import path from 'node:path';
import { round as roundTo, sumBy } from 'es-toolkit';
import { lockFile } from '../../journal/layout.ts';
import { formatCost, total } from '../../journal/spending.ts';
import { gatesIn } from '../../judge/result.ts';
import { formatScore } from '../../judge/score.ts';
import { DIMENSIONS } from '../../judge/verdict.ts';
import { appendWhole, replaceWhole } from '../../support/disk.ts';
import { waitForLock } from '../../support/lock.ts';
import { readTextIfAny } from '../../support/text.ts';
import { type Row, tsv } from '../../support/tsv.ts';
import type { Recorded } from '../events.ts';
import { apply, fold } from '../fold.ts';
import type { Round, RunState } from '../state.ts';

const HEADER = `timestamp issue title round implementer reviewer gates ${DIMENSIONS.join(' ')} score outcome commit seconds tokens cost_usd note`;
const COLUMNS: string[] = HEADER.split(' ');

/** Appends those of the run's rows that the file lacks, so a crash can neither lose a row nor double one. */
export async function syncResults(logsDir: string, events: Recorded[]): Promise<void> {
  const file = path.join(logsDir, 'results.tsv');
  using _ = await waitForLock(lockFile(logsDir, 'results'));
  const text = readTextIfAny(file) ?? '';
  const header = tsv(COLUMNS, [], { header: true });
  const ours = rowsOf(events).map((row) => tsv(COLUMNS, [row], { header: false }));
  const lines = text.split(/(?<=\n)/).filter(Boolean);
  const whole = lines.filter((line) => !isTorn(line, [header, ...ours]));
  const present = new Set(whole.map(keyOf));
  const missing = ours.filter((line) => !present.has(keyOf(line)));
  if (missing.length === 0 && whole.length === lines.length) return;
  const kept = whole.join('');
  const added = (kept === '' ? header : kept.endsWith('\n') ? '' : '\n') + missing.join('');
  if (whole.length === lines.length) appendWhole(file, added);
  else replaceWhole(file, kept + added);
}

/** A write that was cut short leaves the start of a row. If it is another run's, that run's next start adds it again. */
function isTorn(line: string, known: string[]): boolean {
  // The cut may have come inside a character.
  const start = line.replace(/\ufffd*\n?$/, '');
  if (start === '' || known.includes(`${start}\n`)) return false;
  const isShortAtTheEnd = !line.endsWith('\n') && /^\d{4}-/.test(line) && line.split('\t').length < COLUMNS.length - 1;
  return isShortAtTheEnd || known.some((row) => row.startsWith(start));
}

function keyOf(line: string): string {
  const [timestamp, issue, , round] = line.replaceAll('"', '').split('\t');
  return [timestamp, issue, round].join('\t');
}

function rowsOf(events: Recorded[]): Row[] {
  const state = fold([]);
  const judging: Record<number, number> = {};
  return events.flatMap((event): Row[] => {
    apply(state, event);
    const common = { timestamp: event.at, issue: state.opened?.issue.id, title: state.opened?.issue.title };
    if (event.type === 'checked' || event.type === 'tested')
      judging[event.round] = (judging[event.round] ?? 0) + sumBy(event.results, ({ seconds }) => seconds);
    if (event.type === 'decided') return [{ ...common, ...roundCells(state, judging[event.round] ?? 0) }];
    if (event.type !== 'ended' || event.outcome === 'refused') return [];
    const started = events.findLast((earlier) => earlier.type === 'opened' && earlier.at <= event.at) ?? event;
    const spent = total(state.spending);
    const score = state.approved ? formatScore(state.rounds.at(-1)?.decision?.score) : '';
    const seconds = roundTo((Date.parse(event.at) - Date.parse(started.at)) / 1000, 1);
    const { tokens, usd } = spent;
    const isRough = spent.isEstimate || spent.isPartial;
    const note = isRough ? `${event.note}\nCost: ${formatCost(spent)}` : event.note;
    return [
      { ...common, score, outcome: event.outcome, commit: state.mergeCommit, seconds, tokens, cost_usd: usd, note },
    ];
  });
}

function roundCells(state: RunState, judging: number): Row {
  const { number, implementer, reviewer, commit, screening, decision } = state.rounds.at(-1) as Round;
  const { seconds, tokens, usd } = total(state.spending.filter((spent) => spent.round === number));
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
