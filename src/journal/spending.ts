import { groupBy, mapValues, round, sum } from 'es-toolkit';
import type * as z from 'zod';
import type { spentSchema } from './events.ts';

export type Spent = z.infer<typeof spentSchema>;
export type Role = Spent['role'];
export type Total = Pick<Spent, 'seconds' | 'tokens' | 'usd'>;

/** What nobody reported stays unknown; it does not become 0. */
export function total(spending: Total[]): Total {
  const known = (key: keyof Total): number | undefined => {
    const values = spending.flatMap((spent) => spent[key] ?? []);
    return values.length > 0 ? round(sum(values), 6) : undefined;
  };
  return { seconds: known('seconds') ?? 0, tokens: known('tokens'), usd: known('usd') };
}

export function totalByAgent(spending: Spent[]): Record<string, Total> {
  const byAgent = groupBy(spending, (spent) => spent.agent);
  return mapValues(byAgent, total);
}

export function formatUsd(usd: number | undefined): string {
  return usd === undefined ? '' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function describeSpending(spending: Spent[]): string[] {
  return Object.entries(totalByAgent(spending)).map(([agent, { seconds, tokens, usd }]) => {
    const parts = [`${Math.round(seconds)} s`, tokens === undefined ? 'no tokens reported' : `${tokens} tokens`];
    return `${agent}: ${[...parts, formatUsd(usd) || 'no cost reported'].join(', ')}`;
  });
}
