// The pure decision on a candidate, from its results and its verdict.
import * as z from 'zod';
import type { Settings } from '../config/schema.ts';
import { prose } from '../journal/events.ts';
import type { Result } from './result.ts';
import { openDoubts, refusalIn } from './result.ts';
import type { Findings } from './score.ts';
import { describeFinding, findingsOf, formatScore, scoreDimensions, weightedScore } from './score.ts';
import type { Finding, Verdict } from './verdict.ts';
import { DIMENSIONS } from './verdict.ts';

export const decisionSchema = z.object({
  outcome: z.enum(['no_change', 'guard_failed', 'gate_failed', 'vetoed', 'below_threshold', 'passed']),
  scores: z.record(z.enum(DIMENSIONS), z.number()).optional(),
  score: z.number().optional(),
  /** Why the round did not pass, written for the next implementer. Its first line stands alone. */
  reasons: z.array(prose),
});

export type Decision = z.infer<typeof decisionSchema>;

/** Only a verdict can pass a candidate. */
export function decide(results: Result[], verdict: Verdict | undefined, { threshold, weights }: Settings): Decision {
  const refusal = refusalIn(results);
  if (!verdict) return { outcome: refusal?.outcome ?? 'vetoed', reasons: refusal?.reasons ?? ['It has no review.'] };
  const findings = findingsOf(verdict);
  const scores = scoreDimensions(findings);
  const score = weightedScore(scores, weights);
  const serious = findings.filter(isVeto);
  const doubts = openDoubts(results, verdict).map(({ text }) => text);
  const vetoes = [...serious.map(describeFinding), ...doubts, ...(refusal?.reasons ?? [])];
  if (vetoes.length > 0 || refusal) return { outcome: 'vetoed', scores, score, reasons: vetoes };
  if (score >= threshold) return { outcome: 'passed', scores, score, reasons: [] };
  const reason = `The score ${formatScore(score)} is below the threshold of ${formatScore(threshold)}.`;
  return { outcome: 'below_threshold', scores, score, reasons: [reason] };
}

function isVeto({ dimension, severity }: Finding): boolean {
  return severity === 'major' || severity === 'critical' || (severity === 'minor' && dimension === 'security');
}

/** Whether the verdict by itself lets the change through. */
export function approves(
  verdict: Findings | undefined,
  { threshold, weights }: Pick<Settings, 'threshold' | 'weights'>,
): boolean {
  const findings = verdict ? findingsOf(verdict) : [];
  return (
    verdict !== undefined && !findings.some(isVeto) && weightedScore(scoreDimensions(findings), weights) >= threshold
  );
}
