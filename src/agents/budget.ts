import prettyMs from 'pretty-ms';
import type { Settings } from '../config/schema.ts';
import { formatCost, formatUsd, type Spent, total, totalByAgent } from '../journal/spending.ts';
import { timeAwake } from '../support/clock.ts';
import type { OkOrReason } from '../support/errors.ts';
import { SpentQuotas } from './stand-in.ts';

const MEASURES = { usd: 'cost', tokens: 'tokens' };

/** Dollars and tokens count over a run's whole life, restarts included. Time counts from this start, while awake. */
export class Budget {
  readonly spending: Spent[] = [];
  readonly spentQuotas: SpentQuotas = new SpentQuotas();
  private readonly started: number = timeAwake();

  constructor(readonly limits: Settings['budget']) {}

  get timeLeft(): number {
    return this.limits.time - (timeAwake() - this.started);
  }

  /** The reason says which limit is reached, and how to go on. */
  allowsMore(): OkOrReason {
    const no = (reason: string): OkOrReason => ({ ok: false, reason });
    const raise = (key: string, limit: string, spent: string): OkOrReason =>
      no(`The budget of ${limit} is spent (${spent}). Raise budget.${key} and run again to go on.`);
    const { usd = Infinity, tokens = Infinity, time } = this.limits;
    const spent = total(this.spending);
    if ((spent.usd ?? 0) >= usd) return raise('usd', formatUsd(usd), formatCost(spent));
    const { agent, unpriced } = this.spending.find((one) => one.unpriced !== undefined) ?? {};
    if (agent && this.limits.usd)
      return no(
        `budget.usd cannot count ${agent}, which reports no cost: ${unpriced ? `its model ${unpriced} has no known price` : 'its model is not known'}. Set budget.tokens in its place, or set agents.${agent}.model to one with a list price and run with --restart.`,
      );
    if ((spent.tokens ?? 0) >= tokens) return raise('tokens', `${tokens} tokens`, String(spent.tokens));
    if (this.timeLeft <= 0) return no(`The time budget of ${prettyMs(time)} is spent. Run again to go on.`);
    return { ok: true };
  }

  /** A warning for each agent that a limit cannot count. */
  blindSpots(): string[] {
    return Object.entries(totalByAgent(this.spending)).flatMap(([agent, spent]) =>
      (['usd', 'tokens'] as const)
        .filter((key) => this.limits[key] && spent[key] === undefined)
        .map((key) => `${agent} has reported no ${MEASURES[key]}, so budget.${key} does not count its turns.`),
    );
  }
}
