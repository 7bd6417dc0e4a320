import prettyMs from 'pretty-ms';
import type { Settings } from '../config/schema.ts';
import { formatUsd, type Spent, total, totalByAgent } from '../journal/spending.ts';
import type { OkOrReason } from '../support/errors.ts';

/** Dollars and tokens count over a run's whole life, restarts included. Time counts from this start. */
export class Budget {
  readonly spending: Spent[] = [];
  private readonly started: number = Date.now();

  constructor(readonly limits: Settings['budget']) {}

  get timeLeft(): number {
    return this.limits.time - (Date.now() - this.started);
  }

  /** The reason says which limit is reached, and how to go on. */
  allowsMore(): OkOrReason {
    const no = (reason: string): OkOrReason => ({ ok: false, reason });
    const { usd = 0, tokens = 0 } = total(this.spending);
    if (usd >= (this.limits.usd ?? Infinity)) {
      return no(
        `The budget of ${formatUsd(this.limits.usd)} is spent (${formatUsd(usd)}). Raise budget.usd and run again to go on.`,
      );
    }
    if (tokens >= (this.limits.tokens ?? Infinity)) {
      return no(
        `The budget of ${this.limits.tokens} tokens is spent (${tokens}). Raise budget.tokens and run again to go on.`,
      );
    }
    if (this.timeLeft <= 0) return no(`The time budget of ${prettyMs(this.limits.time)} is spent. Run again to go on.`);
    return { ok: true };
  }

  /** A warning for each agent that a limit cannot count. */
  blindSpots(): string[] {
    return Object.entries(totalByAgent(this.spending)).flatMap(([agent, { usd, tokens }]) => [
      ...(this.limits.usd && usd === undefined
        ? [`${agent} has reported no cost, so budget.usd does not count its turns.`]
        : []),
      ...(this.limits.tokens && tokens === undefined
        ? [`${agent} has reported no tokens, so budget.tokens does not count its turns.`]
        : []),
    ]);
  }
}
