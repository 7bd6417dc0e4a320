import * as z from 'zod';
import type { Settings } from '../config/schema.ts';
import { DIMENSIONS } from './dimensions.ts';
import { describeFinding, findingsOf, formatScore, scoreDimensions, weightedScore } from './score.ts';
import { prose, type Verdict } from './verdict.ts';

export const gateResultSchema = z.object({
  name: z.string(),
  command: prose,
  /** `flaky` failed, then passed on the same tree. */
  status: z.enum(['passed', 'flaky', 'failed']),
  seconds: z.number(),
  /** The failing part of its output. */
  failure: prose.optional(),
});

export const checkupSchema = z.object({
  /** The tree is the base's, or one that an earlier round was already judged on. */
  unchanged: z.boolean(),
  violations: z.array(prose),
  gates: z.array(gateResultSchema),
});

export const evidenceSchema = z.object({
  /** The base's tests on the new code. */
  existingTests: z.enum(['untouched', 'accepted', 'passed', 'failed']),
  accepted: z.array(z.object({ file: prose, reason: prose })),
  restored: z.array(prose),
  deleted: z.array(prose),
  failure: prose.optional(),
  /** The change's tests on the base's code. Absent when an earlier failure made it pointless. */
  proof: z.enum(['not_needed', 'waived', 'unavailable', 'base_red', 'held', 'no_tests', 'failed']).optional(),
  seconds: z.number(),
});

export const decisionSchema = z.object({
  outcome: z.enum(['no_change', 'guard_failed', 'gate_failed', 'vetoed', 'below_threshold', 'passed']),
  scores: z.record(z.enum(DIMENSIONS), z.number()).optional(),
  score: z.number().optional(),
  /** Why the round did not pass, written for the next implementer. Its first line stands alone. */
  reasons: z.array(prose),
});

export type GateResult = z.infer<typeof gateResultSchema>;
export type Checkup = z.infer<typeof checkupSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
export type Decision = z.infer<typeof decisionSchema>;
type Rules = Pick<Settings, 'threshold' | 'weights' | 'tests'>;

export function failedGate(gates: GateResult[]): GateResult | undefined {
  return gates.find((gate) => gate.status === 'failed');
}

export function describeFailure({ name, command, failure }: GateResult): string {
  return `The ${name} command failed: ${command}\n${failure ?? ''}`;
}

/** The decision for a round that has not earned a review, or nothing if it has. */
export function decideBeforeReview({ unchanged, violations, gates }: Checkup): Decision | undefined {
  if (unchanged)
    return {
      outcome: 'no_change',
      reasons: [
        'The round changed nothing. Edit the files in your working directory; those that git ignores do not count.',
      ],
    };
  if (violations.length > 0) return { outcome: 'guard_failed', reasons: violations };
  const failed = failedGate(gates);
  return failed && { outcome: 'gate_failed', reasons: [describeFailure(failed)] };
}

/** Without evidence, `passed` only means that the evidence is worth gathering. */
export function decide(verdict: Verdict, evidence: Evidence | undefined, rules: Rules): Decision {
  const findings = findingsOf(verdict);
  const scores = scoreDimensions(findings);
  const score = weightedScore(scores, rules.weights);
  const serious = findings.filter(({ severity }) => severity === 'major' || severity === 'critical');
  const vetoes = [...serious.map(describeFinding), ...(evidence ? evidenceVetoes(evidence, rules) : [])];
  if (vetoes.length > 0) return { outcome: 'vetoed', scores, score, reasons: vetoes };
  if (score >= rules.threshold) return { outcome: 'passed', scores, score, reasons: [] };
  const reason = `The score ${formatScore(score)} is below the threshold of ${formatScore(rules.threshold)}.`;
  return { outcome: 'below_threshold', scores, score, reasons: [reason] };
}

export function existingTestsProblem({ deleted, restored, failure }: Evidence): string {
  if (deleted.length > 0)
    return `Existing test files were deleted, and the review did not accept that: ${deleted.join(', ')}.`;
  return `The existing tests fail on the new code once these files are as the base has them: ${restored.join(', ')}.\n${failure}`;
}

function evidenceVetoes(evidence: Evidence, { tests }: Rules): string[] {
  if (evidence.existingTests === 'failed') {
    return [
      `${existingTestsProblem(evidence)}\nMake the existing tests pass as they were, or say in your reply why the issue requires changing them.`,
    ];
  }
  if (tests.proof === 'note') return [];
  const remedy = 'Add a test that fails without the change and passes with it.';
  if (evidence.proof === 'no_tests') return [`Behavior changes, but no test does. ${remedy}`];
  if (evidence.proof === 'failed')
    return [`The change's tests also pass on the base's code, so they prove nothing. ${remedy}`];
  return [];
}
