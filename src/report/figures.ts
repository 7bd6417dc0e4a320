// What the archives add up to.

import { groupBy, meanBy, uniq } from 'es-toolkit';
import { type Role, type Spent, type Total, total } from '../journal/spending.ts';
import { type Decision, vetoesIn } from '../judge/decision.ts';
import { findingsOf } from '../judge/score.ts';
import type { Verdict } from '../judge/verdict.ts';
import type { Round } from '../run/state.ts';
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
  /** Rounds that were decided, or in which it gave up. */
  rounds: number;
  /** Turns that it ended with a question for a person. */
  gaveUp: number;
  /** Those that got past the guards and gates. */
  reviewed: Share;
  passed: Share;
  meanScore: number | undefined;
  findingsPerReview: number | undefined;
  /** Of its reviews, those that were against the change. */
  refused: Share;
  /** Of the changes that a review let through, those that the evidence then vetoed. */
  overruled: Share;
  failedAttempts: number;
  secondsPerRound: number | undefined;
  costPerRound: Total;
}

/** A run that is under way or never started says nothing yet about merging. */
export function mergeFigures(archives: Archive[]): { merged: Share; roundsPerMerge: number | undefined } {
  const ended = archives.filter(({ run, overview }) => run && !['running', 'refused'].includes(overview.state));
  const merged = ended.filter(({ overview }) => overview.state === 'merged');
  return {
    merged: { part: merged.length, whole: ended.length },
    roundsPerMerge: mean(merged, ({ overview }) => overview.round ?? 0),
  };
}

/** What was spent from this time on, in milliseconds since 1970. */
export function spendingSince(archives: Archive[], start: number): Spent[] {
  return archives.flatMap(({ run, campaign }) =>
    [...(run?.events ?? []), ...(campaign?.events ?? [])].flatMap((event) =>
      'spent' in event && event.spent && Date.parse(event.at) >= start ? event.spent : [],
    ),
  );
}

function isAgainst(verdict: Verdict | undefined, { outcome }: Decision): boolean {
  return !verdict || outcome === 'below_threshold' || vetoesIn(verdict).length > 0;
}

export function agentRecords(runs: Run[], role: Extract<Role, 'implementer' | 'reviewer'>): AgentRecord[] {
  const decided = runs.flatMap(({ state }) => state.rounds).filter((round) => round.decision && !round.isFinal);
  const agents = runs
    .flatMap(({ state }) => state.spending)
    .flatMap((spent) => (spent.role === role ? spent.agent : []));
  return uniq(agents)
    .sort()
    .map((agent) => {
      const isOwn = (spent: Spent): boolean => spent.agent === agent && spent.role === role;
      const timesOf = (type: 'gave_up' | 'attempt_failed'): number =>
        runs.flatMap(({ events }) => events).filter((event) => event.type === type && isOwn(event.spent)).length;
      const rounds = decided.filter((round) => round[role] === agent);
      const reviewed = rounds.filter((round) => round.decision?.score !== undefined);
      const letThrough = rounds.filter(({ verdicts, decision }) => decision && !isAgainst(verdicts.at(-1), decision));
      const whole = rounds.length + timesOf('gave_up');
      const byRound = runs
        .flatMap(({ state }) => Object.values(groupBy(state.spending.filter(isOwn), ({ round }) => round)))
        .map(total);
      const spent = total(runs.flatMap(({ state }) => state.spending.filter(isOwn)));
      return {
        agent,
        rounds: whole,
        gaveUp: timesOf('gave_up'),
        reviewed: { part: reviewed.length, whole },
        passed: { part: rounds.filter(hasPassed).length, whole },
        meanScore: mean(reviewed, (round) => round.decision?.score ?? 0),
        findingsPerReview: mean(reviewed, (round) => round.verdicts.slice(-1).flatMap(findingsOf).length),
        refused: { part: rounds.length - letThrough.length, whole: rounds.length },
        overruled: { part: letThrough.filter((round) => !hasPassed(round)).length, whole: letThrough.length },
        failedAttempts: timesOf('attempt_failed'),
        secondsPerRound: mean(byRound, ({ seconds }) => seconds),
        costPerRound: { ...spent, usd: spent.usd && spent.usd / byRound.length },
      };
    });
}

export function formatShare({ part, whole }: Share): string {
  return whole === 0 ? '' : `${Math.round((100 * part) / whole)}%`;
}

function hasPassed(round: Round): boolean {
  return round.decision?.outcome === 'passed';
}

function mean<Item>(items: Item[], valueIn: (item: Item) => number): number | undefined {
  return items.length > 0 ? meanBy(items, valueIn) : undefined;
}
