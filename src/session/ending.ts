// However work ends, its journal says so.
import type { Stop } from '../journal/events.ts';
import type { AnyEvent } from '../journal/journal.ts';
import { explain, Refusal } from '../support/errors.ts';

/** What a step gives when it has not ended the work. */
export const GO_ON = 'go_on';

export type StepResult<Ending> = typeof GO_ON | Ending;

interface EndingJournal<Ending> {
  recent: AnyEvent[];
  record(event: { type: 'ended' } & (Ending | Stop)): Promise<void>;
}

/** Throws only what came before this start's first event, since there is nothing to end then. */
export async function runToEnding<Ending extends object>(
  journal: EndingJournal<NoInfer<Ending>>,
  signal: AbortSignal,
  work: () => Promise<Ending>,
): Promise<Ending | Stop> {
  const ending = await work().catch((error) => stopFor(error, signal, journal.recent));
  if (journal.recent.length > 0) await journal.record({ type: 'ended', ...ending });
  return ending;
}

function stopFor(error: unknown, signal: AbortSignal, recent: AnyEvent[]): Stop {
  if (signal.aborted) return { outcome: 'interrupted', note: 'Run the same command again to carry on.' };
  if (recent.every(({ type }) => type === 'ended')) throw error;
  const hasSpent = recent.some(({ type }) => type === 'turn_started');
  return { outcome: error instanceof Refusal && !hasSpent ? 'refused' : 'aborted', note: explain(error) };
}
