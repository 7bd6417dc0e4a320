// Opens run journals of formats 1 and 2. Their lines stay as they are on disk.

import { attempt, sumBy } from 'es-toolkit';
import * as z from 'zod';
import type { Stored } from '../journal/lines.ts';
import { covering } from '../judge/doubts.ts';
import { NOTHING_NEW } from '../judge/verifiers/novelty.ts';
import { describeFailure, describeGates, failedGate, gateResultSchema } from '../project/gate-result.ts';
import { matcher } from '../support/globs.ts';
import { count } from '../support/text.ts';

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

const namedSchema = z.array(z.object({ file: z.string(), reason: z.string() })).default([]);
const verdictSchema = z.object({
  acceptedTestChanges: namedSchema,
  acceptedUntested: namedSchema,
  withdrawnProbes: namedSchema,
  proofWaived: z.string().optional(),
  probes: z.array(z.object({ file: z.string(), content: z.string() })).default([]),
});
const doubtSchema = z.object({
  text: z.string(),
  /** The key of the verdict that could accept it, by a glob for one of `names`. */
  key: z.enum(['acceptedTestChanges', 'acceptedUntested', 'withdrawnProbes']),
  names: z.array(z.string()),
});
const resultsSchema = z.array(
  z.looseObject({
    doubts: z.array(doubtSchema).default([]),
    details: z.array(z.string()).default([]),
    exceptions: z.array(z.string()).default([]),
  }),
);
const KINDS = { acceptedTestChanges: 'test', acceptedUntested: 'line', withdrawnProbes: 'probe' };

/** What earlier lines said, which later ones took for granted. */
interface Memory {
  doubts: z.infer<typeof doubtSchema>[];
  /** The latest content of each probe. */
  probes: Map<string, string>;
  waiver?: string | undefined;
}

export function migrate(lines: Stored[]): (Stored | null)[] {
  const memory: Memory = { doubts: [], probes: new Map() };
  let opened: Stored = {};
  return lines.map((line) => {
    if (line.type === 'opened') opened = line;
    if (Number(opened.format) >= 3) return line;
    if (line.type === 'noted' && String(line.text).startsWith('No sandbox (')) {
      opened.withoutSandbox = true;
      return null;
    }
    // A line that cannot be migrated is left for the schema to find damaged.
    return attempt(() => fromFormat2(fromFormat1(line, memory), memory))[1] ?? { ...line, type: undefined };
  });
}

function fromFormat2(line: Stored, memory: Memory): Stored {
  const coverOfDoubt = ({ key, text, names: [file = ''] }: Memory['doubts'][number]): string =>
    key === 'withdrawnProbes'
      ? covering('probe', [file, memory.probes.get(file)])
      : covering('format 2', [line.round, text]);
  if (line.type === 'reviewed') {
    const verdict = verdictSchema.parse(line.verdict);
    memory.waiver = verdict.proofWaived;
    for (const { file, content } of verdict.probes) memory.probes.set(file, content);
    const probes = [...memory.probes.keys()].map((file) => ({
      key: 'withdrawnProbes' as const,
      text: '',
      names: [file],
    }));
    const acceptances = [...memory.doubts, ...probes].flatMap((doubt) => {
      const entry = verdict[doubt.key].find(({ file }) =>
        doubt.names.some((name) => name === file || matcher([file])(name)),
      );
      const giver = { by: 'reviewer', name: Object(line.spent).agent, round: line.round };
      return entry ? { ...giver, covers: coverOfDoubt(doubt), reason: entry.reason } : [];
    });
    return { ...line, acceptances, rejections: [] };
  }
  if (line.type !== 'checked' && line.type !== 'tested') return line;
  const stored = resultsSchema.parse(line.results);
  if (line.type === 'checked') memory.doubts = stored.flatMap(({ doubts }) => doubts);
  const results = stored.map(({ doubts, details, exceptions, ...result }) => ({
    ...result,
    ...(exceptions.length > 0 && { basis: 'reviewer' }),
    details: [...details, ...exceptions],
    doubts: doubts.map((doubt) => {
      const [text, ...detail] = doubt.text.split('\n');
      return { kind: KINDS[doubt.key], text, detail: detail.join('\n'), covers: coverOfDoubt(doubt) };
    }),
  }));
  return { ...line, results };
}

/** Format 1 had fixed fields in place of a list of results. */
function fromFormat1({ checkup, evidence, ...line }: Stored, { waiver }: Memory): Stored {
  if (checkup) return { ...line, results: [fromCheckup(checkupSchema.parse(checkup))] };
  return evidence ? { ...line, results: fromEvidence(evidenceSchema.parse(evidence), waiver) } : line;
}

function fromCheckup({ unchanged, violations, gates }: z.infer<typeof checkupSchema>): object {
  if (unchanged) return { verifier: 'Novelty', ...NOTHING_NEW, seconds: 0 };
  if (violations.length > 0) {
    const summary = count(violations.length, 'guard violation');
    return { verifier: 'Guards', outcome: 'guard_failed', summary, reasons: violations, seconds: 0 };
  }
  const failed = failedGate(gates);
  const refusal = failed && { outcome: 'gate_failed', reasons: [describeFailure(failed)] };
  return {
    verifier: 'Gates',
    summary: describeGates(gates),
    gates,
    ...refusal,
    seconds: sumBy(gates, ({ seconds }) => seconds),
  };
}

function fromEvidence(
  { proof, seconds, ...facts }: z.infer<typeof evidenceSchema>,
  waiver: string | undefined,
): object[] {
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
  const exceptions = proof === 'waived' ? [`Reason for the waiver: ${waiver}`] : [];
  return proof
    ? [existing, { verifier: 'Proof', summary: PROOFS[proof], exceptions, facts: { proof }, seconds: 0 }]
    : [existing];
}
