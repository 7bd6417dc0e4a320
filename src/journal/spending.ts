import { groupBy, mapValues, round, sum } from 'es-toolkit';
import type * as z from 'zod';
import type { spentSchema } from './events.ts';

export type Spent = z.infer<typeof spentSchema>;
export type Role = Spent['role'];
export interface Total extends Pick<Spent, 'seconds' | 'tokens' | 'usd' | 'isEstimate'> {
  /** Some of what was spent has no cost in dollars. */
  isPartial?: boolean | undefined;
}

/** What nobody reported stays unknown; it does not become 0. */
export function total(spending: Spent[]): Total {
  const known = (key: 'seconds' | 'tokens' | 'usd'): number | undefined => {
    const values = spending.flatMap((spent) => spent[key] ?? []);
    return values.length > 0 ? round(sum(values), 6) : undefined;
  };
  const unknown = spending.filter(({ usd }) => usd === undefined).length;
  return {
    ...{ seconds: known('seconds') ?? 0, tokens: known('tokens'), usd: known('usd') },
    ...(spending.some(({ isEstimate }) => isEstimate) && { isEstimate: true }),
    ...(unknown > 0 && unknown < spending.length && { isPartial: true }),
  };
}

export function totalByAgent(spending: Spent[]): Record<string, Total> {
  const byAgent = groupBy(spending, (spent) => spent.agent);
  return mapValues(byAgent, total);
}

export function formatUsd(usd: number | undefined): string {
  return usd === undefined ? '' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

/** Empty where nothing is known. */
export function formatCost({ usd, isEstimate, isPartial }: Pick<Total, 'usd' | 'isEstimate' | 'isPartial'>): string {
  return usd === undefined ? '' : `${isPartial ? 'at least ' : ''}${formatUsd(usd)}${isEstimate ? ' (est.)' : ''}`;
}

export function describeSpending(spending: Spent[]): string[] {
  return Object.entries(totalByAgent(spending)).map(([agent, spent]) => {
    const tokens = spent.tokens === undefined ? 'no tokens reported' : `${spent.tokens} tokens`;
    return `${agent}: ${Math.round(spent.seconds)} s, ${tokens}, ${formatCost(spent) || 'no cost reported'}`;
  });
}
