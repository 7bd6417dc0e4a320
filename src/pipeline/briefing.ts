// What both prompts say: the task, and where the work stands. Never a transcript, so prompts do not grow with the rounds.
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { openDoubts } from '../verify/result.ts';
import { describeFinding, findingsOf } from '../verify/score.ts';
import type { Run } from './run.ts';
import { lastReviewed, type Round, type RunState, resultsOf } from './state.ts';

const LONGEST_POINTS = 60_000;

export function contextFor({ brief, rules }: Pick<Run, 'brief' | 'rules'>, agent: string, round: number): object {
  const { text, caveats } = brief;
  const instructions = rules.instructions.get(agent) ?? '';
  return { round, program: rules.program, instructions, issue: fenced(text), caveats };
}

/** What sent the work back, why `previous` did not pass, and the last review's findings. Empty if there is none. */
export function openPoints(state: RunState, previous: Round | undefined): string {
  const points = listOpenPoints(state, previous);
  return points && fenced(points);
}

export function listOpenPoints(state: RunState, previous: Round | undefined): string {
  const reviewed = lastReviewed(state);
  const verdict = reviewed?.decision?.outcome === 'passed' ? undefined : reviewed?.verdicts.at(-1);
  // A round that changed nothing leaves the reasons before it standing.
  const lastChanged = state.rounds.findLast(({ decision }) => decision && decision.outcome !== 'no_change');
  const points = new Set([
    ...state.feedback.map(({ text }) => text),
    ...[previous, previous && lastChanged].flatMap((round) => round?.decision?.reasons ?? []),
    ...(verdict && reviewed ? openDoubts(resultsOf(reviewed), verdict).map(({ text }) => text) : []),
    ...(verdict ? findingsOf(verdict).map(describeFinding) : []),
  ]);
  return clip([...points].map((point) => `- ${point}`).join('\n'), LONGEST_POINTS);
}
