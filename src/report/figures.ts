// What the archives add up to.
import { meanBy } from 'es-toolkit';
import { type Role, total } from '../journal/spending.ts';
import type { Round } from '../pipeline/state.ts';
import { findingsOf } from '../verify/score.ts';
import type { Archive } from './overview.ts';

type Run = NonNullable<Archive['run']>;

/** So many out of so many. */
export interface Share {
  part: number;
  whole: number;
}

/** How one agent did in one role. What it spent includes its failed attempts. */
export interface AgentRecord {
  agent: string;
  /** Rounds that were decided. */
  rounds: number;
  /** Those that got past the guards and gates. */
  reviewed: Share;
  passed: Share;
  meanScore: number | undefined;
  findingsPerReview: number | undefined;
  /** Of the changes that a review let through, those that the evidence then vetoed. */
  overruled: Share;
  failedAttempts: number;
  secondsPerRound: number | undefined;
  usdPerRound: number | undefined;
}

/** A run that is under way or never started says nothing yet about merging. */
export function mergeFigures(archives: Archive[]): { merged: Share; roundsPerMerge: number | undefined } {
  const ended = archives.filter(({ run, overview }) => run && !['running', 'refused'].includes(overview.state));
  const merged = ended.filter(({ overview }) => overview.state === 'merged');
  return {
    merged: { part: merged.length, whole: ended.length },
    roundsPerMerge: mean(merged, ({ run }) => run?.state.rounds.length ?? 0),
  };
}

export function agentRecords(runs: Run[], role: Extract<Role, 'implementer' | 'reviewer'>): AgentRecord[] {
  const decided = runs.flatMap(({ state }) => state.rounds).filter((round) => round.decision);
  const spending = runs.flatMap(({ state }) => state.spending).filter((spent) => spent.role === role);
  const failures = runs.flatMap(({ events }) =>
    events.flatMap((event) => (event.type === 'attempt_failed' ? event.spent : [])),
  );
  return [...new Set(spending.map(({ agent }) => agent))].sort().map((agent) => {
    const rounds = decided.filter((round) => round[role] === agent);
    const reviewed = rounds.filter((round) => round.decision?.score !== undefined);
    const letThrough = rounds.filter((round) => round.evidence?.some(({ facts }) => facts.existingTests));
    const { seconds, usd } = total(spending.filter((spent) => spent.agent === agent));
    const perRound = (amount: number | undefined): number | undefined =>
      amount === undefined || rounds.length === 0 ? undefined : amount / rounds.length;
    return {
      agent,
      rounds: rounds.length,
      reviewed: { part: reviewed.length, whole: rounds.length },
      passed: shareOf(rounds, hasPassed),
      meanScore: mean(reviewed, (round) => round.decision?.score ?? 0),
      findingsPerReview: mean(reviewed, (round) => round.verdicts.slice(-1).flatMap(findingsOf).length),
      overruled: shareOf(letThrough, (round) => !hasPassed(round)),
      failedAttempts: failures.filter((spent) => spent.agent === agent && spent.role === role).length,
      secondsPerRound: perRound(seconds),
      usdPerRound: perRound(usd),
    };
  });
}

export function formatShare({ part, whole }: Share): string {
  return whole === 0 ? '' : `${Math.round((100 * part) / whole)}%`;
}

function hasPassed(round: Round): boolean {
  return round.decision?.outcome === 'passed';
}

function shareOf(rounds: Round[], counts: (round: Round) => boolean): Share {
  return { part: rounds.filter(counts).length, whole: rounds.length };
}

function mean<Item>(items: Item[], valueIn: (item: Item) => number): number | undefined {
  return items.length > 0 ? meanBy(items, valueIn) : undefined;
}
