// The words for what runs and campaigns have in common.
import { oneLine } from '../support/text.ts';
import type { TurnEvent } from './events.ts';

export const ENDINGS = {
  merged: 'Merged',
  pr_open: 'Ready to merge',
  dismissed: 'Dismissed',
  finished: 'Finished',
  needs_human: 'Needs a person',
  aborted: 'Aborted',
  interrupted: 'Interrupted',
  refused: 'Not started',
};

export function narrateTurn(event: TurnEvent): string {
  switch (event.type) {
    case 'turn_started':
      return `Round ${event.round}: ${event.agent} is the ${event.role}`;
    case 'attempt_failed':
      return `Round ${event.spent.round}: ${event.spent.agent} failed: ${oneLine(event.reason, 300)}`;
    case 'waiting':
      return `Waiting for ${oneLine(event.what)}`;
    case 'noted':
      return `Note: ${oneLine(event.text)}`;
  }
}

export function describeEnding({
  outcome,
  note,
  nextStep,
}: {
  outcome: keyof typeof ENDINGS;
  note: string;
  nextStep?: string | undefined;
}): string {
  return `${ENDINGS[outcome]}: ${note}${nextStep ? `\n${nextStep}` : ''}`;
}
