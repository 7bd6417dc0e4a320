// A journal from which a line was removed. Most lines can be spared, but without some, work would merge unjudged.
import { awaitsEvidence, resultsOf } from '../judge/dossier.ts';
import { refusalIn } from '../judge/result.ts';
import type { Recorded } from './events.ts';
import type { RunState } from './state.ts';

/** Whether a run in this state could have recorded this event. */
export function follows({ opened, position, rounds, approved, mergeCommit }: RunState, event: Recorded): boolean {
  if (!opened) return event.type === 'opened';
  const round = rounds.at(-1);
  const isOpen = round !== undefined && !round.decision && 'round' in event && event.round === round.number;
  switch (event.type) {
    case 'implemented':
      return position !== undefined && !approved && event.round === rounds.length + 1 && !(round && !round.decision);
    case 'accepted':
      return !approved && event.round === rounds.filter(({ decision }) => decision).length + 1;
    case 'gave_up':
      return position !== undefined && !approved;
    case 'checked':
      return isOpen;
    case 'reviewed':
      return isOpen && round.screening !== undefined;
    case 'tested':
      return isOpen && round.verdicts.length > 0;
    case 'decided': {
      if (!isOpen || !round.screening) return false;
      const isJudged = round.verdicts.length > 0 && !awaitsEvidence(round) && !refusalIn(resultsOf(round));
      return event.decision.outcome !== 'passed' || isJudged;
    }
    case 'ended':
      return event.outcome !== 'merged' || mergeCommit !== undefined;
    default:
      return true;
  }
}
