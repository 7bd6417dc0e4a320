// The pure decision on a candidate, from its results and its verdict.

import * as z from 'zod';
import type { Settings } from '../config/schema.ts';
import { prose } from '../journal/events.ts';
import { type Dossier, resultsOf } from './dossier.ts';
import { doubtForAuthor } from './doubts.ts';
import type { Policy } from './policy.ts';
import { openDoubts, refusalIn } from './result.ts';
import type { Findings } from './score.ts';
import { describeFinding, findingsOf, formatScore, scoreDimensions, weightedScore } from './score.ts';
import type { Finding } from './verdict.ts';
import { DIMENSIONS } from './verdict.ts';

export const decisionSchema = z.object({
  outcome: z.enum(['no_change', 'guard_failed', 'gate_failed', 'vetoed', 'below_threshold', 'passed']),
  scores: z.record(z.enum(DIMENSIONS), z.number()).optional(),
  score: z.number().optional(),
  /** Why the round did not pass, written for the next implementer. Its first line stands alone. */
  reasons: z.array(prose),
});

export type Decision = z.infer<typeof decisionSchema>;

export function decide(dossier: Dossier, policy: Policy, settings: Settings): Decision {
  const [results, verdict] = [resultsOf(dossier), dossier.verdicts.at(-1)];
  const refusal = refusalIn(results);
  const doubts = openDoubts(results).map(doubtForAuthor);
  if (!verdict) {
    const reasons = refusal?.reasons ?? (policy.review ? ['It has no review.'] : doubts);
    return { outcome: refusal?.outcome ?? (reasons.length > 0 ? 'vetoed' : 'passed'), reasons };
  }

  const scores = scoreDimensions(findingsOf(verdict));
  const score = weightedScore(scores, settings.weights);
  const vetoes = [...vetoesIn(verdict), ...doubts, ...(refusal?.reasons ?? [])];
  if (vetoes.length > 0 || refusal) return { outcome: 'vetoed', scores, score, reasons: vetoes };
  const reasons = objectionsIn(verdict, settings);
  return { outcome: reasons.length > 0 ? 'below_threshold' : 'passed', scores, score, reasons };
}

/** What the verdict by itself has against the change. */
export function objectionsIn(
  verdict: Findings,
  { threshold, weights }: Pick<Settings, 'threshold' | 'weights'>,
): string[] {
  const score = weightedScore(scoreDimensions(findingsOf(verdict)), weights);
  if (vetoesIn(verdict).length > 0 || score >= threshold) return vetoesIn(verdict);
  return [`The score ${formatScore(score)} is below the threshold of ${formatScore(threshold)}.`];
}

export function approves(verdict: Findings | undefined, settings: Pick<Settings, 'threshold' | 'weights'>): boolean {
  return verdict !== undefined && objectionsIn(verdict, settings).length === 0;
}

export function vetoesIn(verdict: Findings): string[] {
  return findingsOf(verdict).filter(isVeto).map(describeFinding);
}

function isVeto({ dimension, severity }: Finding): boolean {
  return severity === 'major' || severity === 'critical' || (severity === 'minor' && dimension === 'security');
}
