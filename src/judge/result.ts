// What a verifier found, in its own words. Journals store it, and every view shows it without knowing the verifier.
import * as z from 'zod';
import { prose } from '../journal/events.ts';
import { matcher } from '../support/globs.ts';
import { firstLine } from '../support/text.ts';
import type { GateResult } from '../workspace/gate-result.ts';
import { gateResultSchema } from '../workspace/gate-result.ts';
import type { Verdict } from './verdict.ts';

const factSchema: z.ZodType = z.lazy(() =>
  z.union([prose, z.number(), z.boolean(), z.array(factSchema), z.record(z.string(), factSchema)]).optional(),
);

const doubtSchema = z.object({
  /** For both agents. Its first line stands alone. */
  text: prose,
  /** The key of the verdict that may accept it, and the names by which it may. With no key, only a person can. */
  key: z.enum(['acceptedTestChanges', 'acceptedUntested', 'withdrawnProbes']).optional(),
  names: z.array(prose),
});

export const resultSchema = z.object({
  verifier: z.string(),
  /** Anything but `passed` is the outcome of the round, and no later verifier runs. */
  outcome: z.enum(['passed', 'no_change', 'guard_failed', 'gate_failed', 'vetoed']).default('passed'),
  /** A phrase to follow the verifier's name. Empty where there is nothing to tell. */
  summary: prose.default(''),
  /** What the summary rests on, where that is not something that we ran. */
  basis: z.enum(['reviewer', 'nothing']).optional(),
  /** More lines for the reader. */
  details: z.array(prose).default([]),
  /** What it could not find out, or found and did not hold against the change. */
  gaps: z.array(prose).default([]),
  /** What to show beside a line of the diff. */
  marks: z.array(z.object({ file: prose, line: z.number(), label: z.string(), text: prose })).default([]),
  /** What blocks the merge unless the reviewer accepts it. The later verifiers still run. */
  doubts: z.array(doubtSchema).default([]),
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

export type Doubt = z.infer<typeof doubtSchema>;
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

/** The reviewer's reason for accepting a doubt, if it did. */
export function acceptanceOf(
  { key, names }: Omit<Doubt, 'text'>,
  verdict: Verdict | undefined,
): { reason: string } | undefined {
  return key && verdict?.[key]?.find(({ file }) => names.some((name) => name === file || matcher([file])(name)));
}

export function openDoubts(results: Result[], verdict: Verdict | undefined): Doubt[] {
  return results.flatMap(({ doubts }) => doubts).filter((doubt) => !acceptanceOf(doubt, verdict));
}

/** All that rests on the reviewer's word. */
export function exceptionsIn(results: Result[], verdict: Verdict | undefined): string[] {
  return results.flatMap(({ exceptions, doubts }) => [
    ...exceptions,
    ...doubts.flatMap((doubt) => {
      const acceptance = acceptanceOf(doubt, verdict);
      return acceptance ? `${firstLine(doubt.text)} Accepted by the reviewer: ${acceptance.reason}` : [];
    }),
  ]);
}

/** For the reviewer, whose prompt has the gates apart. */
export function describeResults(results: Result[]): string[] {
  return results.flatMap((result) => [
    ...(result.summary && !result.gates ? [headline(result)] : []),
    ...result.details,
    ...result.gaps,
    ...result.exceptions,
  ]);
}
