// A run in a line or two, for the first page.
import { compact, sumBy } from 'es-toolkit';
import { resultsOf } from '../judge/dossier.ts';
import { doubtsIn, type LineState } from '../judge/result.ts';
import type { Round } from '../run/state.ts';
import { openPointsIn, roundOnOffer } from '../run/views/rounds.ts';
import { count, firstLine } from '../support/text.ts';
import { type Archive, describeNote, describeResult, needsPerson } from './overview.ts';

export interface Gist {
  text: string;
  isWarning?: boolean;
}

export function gistOf({ overview, run }: Archive): Gist[] {
  if (overview.question) return [{ text: `Asks: ${firstLine(overview.question)}` }];
  const merged = run && overview.state === 'merged' && roundOnOffer(run.state, run.events);
  if (merged) return [describeTrust(merged)];
  const note = { text: firstLine(describeNote(overview)) };
  if (overview.metric) return [{ text: `${overview.metric.name}: ${describeResult(overview)}` }, note];
  const [point] = run && needsPerson(overview) ? openPointsIn(run.state, run.events).points : [];
  return point ? [{ text: point, isWarning: true }, note] : [note];
}

/** What a merge rests on, the weakest first. */
function describeTrust(round: Round): Gist {
  const results = resultsOf(round);
  const linesIn = (...states: LineState[]): number =>
    sumBy(
      results.flatMap(({ lines }) => lines),
      ({ state, from, to }) => (states.includes(state) ? to - from + 1 : 0),
    );
  const [unrun, unheld, held] = [linesIn('not_run'), linesIn('run', 'not_examined'), linesIn('held')];
  const accepted = doubtsIn(results).filter((doubt) => doubt.accepted).length;
  const gaps = results.flatMap((result) => result.gaps).length;
  const warnings = compact([
    round.decision?.outcome !== 'passed' && 'A person merged it, though it had not passed.',
    unrun && `No test runs ${count(unrun, 'changed line')}.`,
    unheld && `No test is known to hold ${count(unheld, 'changed line')}.`,
    accepted && `${count(accepted, 'doubt')} accepted.`,
    gaps && `${count(gaps, 'thing')} not checked.`,
  ]);
  if (warnings.length > 0) return { text: warnings.join(' '), isWarning: true };
  return { text: held > 0 ? `Tests hold its ${count(held, 'changed line')} of code.` : 'No doubt was raised.' };
}
