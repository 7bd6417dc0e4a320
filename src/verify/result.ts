// What a verifier found, in its own words. Journals store it, and every view shows it without knowing the verifier.
import * as z from 'zod';
import { prose } from '../journal/events.ts';
import { type GateResult, gateResultSchema } from '../workspace/gate-result.ts';

const factSchema: z.ZodType = z.lazy(() =>
  z.union([prose, z.number(), z.boolean(), z.array(factSchema), z.record(z.string(), factSchema)]).optional(),
);

export const resultSchema = z.object({
  verifier: z.string(),
  /** Anything but `passed` is the outcome of the round, and no later verifier runs. */
  outcome: z.enum(['passed', 'no_change', 'guard_failed', 'gate_failed', 'vetoed']).default('passed'),
  /** A phrase to follow the verifier's name. Empty where there is nothing to tell. */
  summary: prose.default(''),
  /** What was let through on the reviewer's word, each with the reviewer's reason. */
  exceptions: z.array(prose).default([]),
  /** Why it did not pass, written for the next implementer. The first line of each stands alone. */
  reasons: z.array(prose).default([]),
  /** What the reviewer is to be shown once more, since it may change the verdict. */
  secondLook: prose.optional(),
  gates: z.array(gateResultSchema).optional(),
  /** The same findings for programs to read. `--json` prints them. */
  facts: z.record(z.string(), factSchema).default({}),
  seconds: z.number(),
});

export type Result = z.infer<typeof resultSchema>;

export function refusalIn(results: Result[]): Result | undefined {
  return results.find(({ outcome }) => outcome !== 'passed');
}

export function gatesIn(results: Result[] = []): GateResult[] {
  return results.flatMap(({ gates = [] }) => gates);
}

export function headline({ verifier, summary }: Result): string {
  return `${verifier}: ${summary}.`;
}

export function describeResults(results: Result[]): string[] {
  const told = results.filter(({ summary }) => summary);
  return [...told.map(headline), ...results.flatMap(({ exceptions }) => exceptions)];
}
