// Limits on secondary metrics: `memory <= 1.2x` is relative to the baseline, `accuracy >= 0.9` is absolute.
import { Refusal } from '../../support/errors.ts';
import type { Measured } from '../events.ts';
import { formatMetric } from '../views/figures.ts';
import { parseQuantity } from './quantity.ts';

const HOLDS: Record<string, (value: number, limit: number) => boolean> = {
  '<=': (value, limit) => value <= limit,
  '>=': (value, limit) => value >= limit,
  '<': (value, limit) => value < limit,
  '>': (value, limit) => value > limit,
};

interface Constraint {
  name: string;
  holds(value: number, baseline: number): boolean;
}

export function parseConstraint(text: string): Constraint {
  const [, name, operator = '', rest = ''] = /^([^<>=]+?)\s*([<>]=?)(.*)$/.exec(text) ?? [];
  const [limit, holds] = [parseQuantity(rest), HOLDS[operator]];
  if (!name || !holds || !limit || !['', 'x'].includes(limit.unit)) {
    throw new Refusal(
      `The constraint "${text}" cannot be read.`,
      'Write it in quotes, as "memory <= 1.2x" (times the baseline) or "accuracy >= 0.9" (with no unit).',
    );
  }
  // Rounded, since 1.15 times 100 falls just short of 115.
  const scaled = (baseline: number): number => Number((limit.value * baseline).toPrecision(15));
  return { name, holds: (value, baseline) => holds(value, limit.unit ? scaled(baseline) : limit.value) };
}

/** A metric that went missing breaks its constraint. */
export function brokenConstraints(constraints: string[], measured: Measured, baseline: Measured): string[] {
  return constraints.flatMap((text) => {
    const { name, holds } = parseConstraint(text);
    const [value, before] = [measured.secondary[name], baseline.secondary[name] as number];
    if (value === undefined) return `"${text}" cannot be checked: the harness did not print ${name} on every run`;
    if (holds(value, before)) return [];
    return `"${text}" is broken: ${name} is ${formatMetric(value)}, and was ${formatMetric(before)} at the baseline`;
  });
}
