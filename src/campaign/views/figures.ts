// Metrics and their confidence, in words.
import { oneLine } from '../../support/text.ts';
import type { Confidence, Measured } from '../events.ts';

/** Six significant digits, but every digit of a whole part. */
export function formatMetric(value: number): string {
  return String(Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));
}

/** Such as `100 → 70 (-30.0%)`. */
export function describeChange(from: number, to: number): string {
  const percent = (100 * (to - from)) / Math.abs(from);
  const relative = Number.isFinite(percent) ? ` (${percent > 0 ? '+' : ''}${percent.toFixed(1)}%)` : '';
  return `${formatMetric(from)} → ${formatMetric(to)}${relative}`;
}

export function describeConfidence({ basis, pairs, z, short }: Confidence): string {
  if (basis !== 'pairs') return basis === 'exact' ? 'exact' : 'single reading, unconfirmed';
  return z === undefined ? 'noisy' : `z=${z.toFixed(2)} over ${pairs} pairs${short ? ', short preset' : ''}`;
}

/** How the secondary metrics moved, in a sentence if there are any. */
export function describeOthers(before: Measured | undefined, after: Measured | undefined): string[] {
  const moves = Object.entries(before?.secondary ?? {}).flatMap(([name, from]) => {
    const to = after?.secondary[name];
    return to === undefined ? [] : `${name} ${to === from ? `stays at ${formatMetric(to)}` : describeChange(from, to)}`;
  });
  return moves.length > 0 ? [`Other metrics: ${oneLine(moves.join(', '), 600)}.`] : [];
}

export function describeSecondary(measured: Measured | undefined): string {
  const pairs = Object.entries(measured?.secondary ?? {});
  return pairs.map(([name, value]) => `${name}=${formatMetric(value)}`).join(' ');
}
