// What a verifier found, in its own words. Journals store it, and every view shows it without knowing the verifier.

import { markdownTable } from 'markdown-table';
import * as z from 'zod';
import { prose } from '../journal/events.ts';
import type { GateResult } from '../project/gate-result.ts';
import { gateResultSchema } from '../project/gate-result.ts';
import { oneLine } from '../support/text.ts';
import { type Doubt, doubtSchema } from './doubts.ts';

const factSchema: z.ZodType = z.lazy(() =>
  z.union([prose, z.number(), z.boolean(), z.array(factSchema), z.record(z.string(), factSchema)]).optional(),
);

/** From best to worst. A line is `held` if a test fails when its branch is made wrong. */
export const LINE_STATES = ['no_code', 'held', 'run', 'not_examined', 'not_run'] as const;

export type LineState = (typeof LINE_STATES)[number];

const tableSchema = z.object({ columns: z.array(z.string()), rows: z.array(z.array(prose)), more: z.number() });

export type Table = z.infer<typeof tableSchema>;

export const resultSchema = z.object({
  verifier: z.string(),
  /** Anything but `passed` is the outcome of the round, and no later verifier runs. */
  outcome: z.enum(['passed', 'no_change', 'guard_failed', 'gate_failed', 'vetoed']).default('passed'),
  /** A phrase to follow the verifier's name. Empty where there is nothing to tell. */
  summary: prose.default(''),
  /** What the summary rests on, where that is not the project's own tests. */
  basis: z.enum(['comparison', 'reviewer', 'nothing']).optional(),
  /** More lines for the reader. */
  details: z.array(prose).default([]),
  /** `more` rows are left out. */
  table: tableSchema.optional(),
  /** What it could not find out, or found and did not hold against the change. */
  gaps: z.array(prose).default([]),
  /** What to show beside a line of the diff. */
  marks: z.array(z.object({ file: prose, line: z.number(), label: z.string(), text: prose })).default([]),
  /** The state of each line that the change adds or edits. */
  lines: z.array(z.object({ file: prose, state: z.enum(LINE_STATES), from: z.number(), to: z.number() })).default([]),
  /** Something as the base and the change show it. The files are named from the candidate's folder in the archive. */
  pictures: z
    .array(z.object({ title: prose, before: z.string().optional(), after: z.string().optional() }))
    .default([]),
  /** Each blocks the merge until it is accepted. The later verifiers still run. */
  doubts: z.array(doubtSchema).default([]),
  /** Its doubts fall away if the reviewer says that behavior does not change. */
  onlyIfBehaviorChanges: z.boolean().optional(),
  /** Why it did not pass, written for the next implementer. The first line of each stands alone. */
  reasons: z.array(prose).default([]),
  /** What the reviewer is to be shown once more, since it may change the verdict. */
  secondLook: prose.optional(),
  /** It has doubts that the reviewer could not have known of, which are worth a look even after a second. */
  hasUnseenDoubts: z.boolean().optional(),
  gates: z.array(gateResultSchema).optional(),
  /** The same findings for programs to read. `--json` prints them. */
  facts: z.record(z.string(), factSchema).default({}),
  seconds: z.number(),
});

export type Result = Omit<z.infer<typeof resultSchema>, 'doubts'> & { doubts: Doubt[] };

export function refusalIn(results: Result[]): Result | undefined {
  return results.find(({ outcome }) => outcome !== 'passed');
}

/** Whether it was stopped before anything of it ran, by doubts alone. */
export function isBarred(results: Result[]): boolean {
  return refusalIn(results)?.doubts.some(({ barsRunning }) => barsRunning) ?? false;
}

export function gatesIn(results: Result[] = []): GateResult[] {
  return results.flatMap(({ gates = [] }) => gates);
}

export function headline({ verifier, summary }: Result): string {
  return `${verifier}: ${summary}.`;
}

export function doubtsIn(results: Result[]): Doubt[] {
  return results.flatMap(({ doubts }) => doubts);
}

export function openDoubts(results: Result[]): Doubt[] {
  return doubtsIn(results).filter(({ accepted }) => !accepted);
}

/** For the reviewer, whose prompt has the gates apart. */
export function describeResults(results: Result[]): string[] {
  return results.flatMap((result) => [
    ...(result.summary && !result.gates ? [headline(result)] : []),
    ...(result.table ? [tableAsText(result.table)] : []),
    ...result.details,
    ...result.gaps,
  ]);
}

/** As Markdown, which reads well as plain text too. */
export function tableAsText({ columns, rows, more }: Table, cell: (text: string) => string = oneLine): string {
  const table = markdownTable([columns, ...rows.map((row) => row.map((text) => cell(text)))]);
  return more > 0 ? `${table}\n\nAnd ${more} more.` : table;
}
