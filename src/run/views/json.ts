// Rounds and events as `logs --json` prints them: as they are, with the fields of format 1 beside the results.
import { sumBy } from 'es-toolkit';
import { gatesIn, type Result, refusalIn } from '../../judge/result.ts';
import type { Recorded } from '../events.ts';
import type { Round } from '../state.ts';

export function roundAsJson({ evidence, firstEvidence, ...round }: Round): object {
  return {
    ...round,
    results: [...(round.screening ?? []), ...(evidence ?? [])],
    screening: undefined,
    checkup: round.screening && asCheckup(round.screening),
    evidence: evidence && asEvidence(evidence),
    firstEvidence: firstEvidence && asEvidence(firstEvidence),
  };
}

export function eventAsJson(event: Recorded): Recorded & { checkup?: object; evidence?: object } {
  if (event.type === 'checked') return { ...event, checkup: asCheckup(event.results) };
  return event.type === 'tested' ? { ...event, evidence: asEvidence(event.results) } : event;
}

function asCheckup(results: Result[]): object {
  const { outcome, reasons = [] } = refusalIn(results) ?? {};
  const violations = outcome === 'guard_failed' ? reasons : [];
  return { unchanged: outcome === 'no_change', violations, gates: gatesIn(results) };
}

function asEvidence(results: Result[]): object {
  return Object.assign({}, ...results.map(({ facts }) => facts), { seconds: sumBy(results, ({ seconds }) => seconds) });
}
