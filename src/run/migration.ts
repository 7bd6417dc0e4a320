import * as z from 'zod';
import { count } from '../support/text.ts';
import { NOTHING_NEW } from '../judge/verifiers/novelty.ts';
import { describeFailure, describeGates, failedGate, gateResultSchema } from '../workspace/gate-result.ts';

const EXISTING_TESTS = {
  untouched: 'untouched',
  accepted: 'changed, and the reviewer accepted every change',
  passed: "the base's versions pass on the new code",
  failed: 'deleted, or failing on the new code',
};

const PROOFS = {
  not_needed: 'not needed, as behavior does not change',
  waived: 'waived by the reviewer',
  unavailable: 'unavailable, as the tests live inside source files',
  base_red: 'the gates fail on the base and pass on the new code',
  held: "the change's tests fail on the base's code and pass on the new code",
  no_tests: 'none, as no test changes',
  failed: "none, as the change's tests also pass on the base's code",
};

const keysOf = <Key extends string>(words: Record<Key, string>): Key[] => Object.keys(words) as Key[];

const checkupSchema = z.object({
  unchanged: z.boolean(),
  violations: z.array(z.string()),
  gates: z.array(gateResultSchema),
});

const evidenceSchema = z.object({
  existingTests: z.enum(keysOf(EXISTING_TESTS)),
  accepted: z.array(z.object({ file: z.string(), reason: z.string() })),
  restored: z.array(z.string()),
  deleted: z.array(z.string()),
  failure: z.string().optional(),
  proof: z.enum(keysOf(PROOFS)).optional(),
  seconds: z.number(),
});

export function upgradeEvent(event: unknown): unknown {
  const { checkup, evidence, ...rest } = Object(event);
  if (checkup) return { ...rest, results: [fromCheckup(checkupSchema.parse(checkup))] };
  return evidence ? { ...rest, results: fromEvidence(evidenceSchema.parse(evidence)) } : event;
}

function fromCheckup({ unchanged, violations, gates }: z.infer<typeof checkupSchema>): object {
  if (unchanged) return { verifier: 'Novelty', ...NOTHING_NEW, seconds: 0 };
  if (violations.length > 0) {
    const summary = count(violations.length, 'guard violation');
    return { verifier: 'Guards', outcome: 'guard_failed', summary, reasons: violations, seconds: 0 };
  }
  const failed = failedGate(gates);
  const refusal = failed && { outcome: 'gate_failed', reasons: [describeFailure(failed)] };
  return { verifier: 'Gates', summary: describeGates(gates), gates, ...refusal, seconds: 0 };
}

function fromEvidence({ proof, seconds, ...facts }: z.infer<typeof evidenceSchema>): object[] {
  const { existingTests, accepted, restored, deleted, failure = '' } = facts;
  const problem = `Existing tests were deleted, or fail as the base has them: ${(deleted.length > 0 ? deleted : restored).join(', ')}.\n${failure}`;
  const existing = {
    verifier: 'Existing tests',
    summary: EXISTING_TESTS[existingTests],
    exceptions: accepted.map(({ file, reason }) => `Accepted test change, ${file}: ${reason}`),
    ...(existingTests === 'failed' && { outcome: 'vetoed', reasons: [problem], secondLook: problem }),
    facts,
    seconds,
  };
  return proof ? [existing, { verifier: 'Proof', summary: PROOFS[proof], facts: { proof }, seconds: 0 }] : [existing];
}
