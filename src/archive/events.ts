// The journal of a run. Users keep these files, so a field may be added, but only a new format version may change one.
import * as z from 'zod';
import { checkupSchema, decisionSchema, evidenceSchema, gateResultSchema } from '../judge/decision.ts';
import { prose, verdictSchema } from '../judge/verdict.ts';
import { FORMAT_VERSION, type JournalFormat, type Stamped } from './journal.ts';

const commit = z.string();

const roleSchema = z.enum(['implementer', 'reviewer', 'optimizer']);

/** What one attempt at a turn cost. Tokens and dollars are absent where the agent did not report them. */
export const spentSchema = z.object({
  agent: z.string(),
  role: roleSchema,
  round: z.number(),
  seconds: z.number(),
  tokens: z.number().optional(),
  usd: z.number().optional(),
});

const positionSchema = z.object({
  /** What the change is measured against. */
  base: commit,
  /** What the next turn starts from. It may have failed a guard or hold conflicts. */
  work: commit,
  /** The parents of the next round's commit. Only guard-clean commits get here, so only they enter the history. */
  parents: z.array(commit),
});

const feedbackSchema = z.object({
  cause: z.enum(['base', 'check', 'maintainer', 'earlier_run']),
  text: prose,
  commentIds: z.array(z.string()).optional(),
});

const endingSchema = z.object({
  /** `refused` is exit 2, where nothing was started; it has no row in results.tsv. */
  outcome: z.enum(['merged', 'pr_open', 'needs_human', 'aborted', 'interrupted', 'refused']),
  note: prose,
});

export function event<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

/** What a turn records about itself, in a run and in `optimize` alike. */
export const turnEventSchema = z.discriminatedUnion('type', [
  event('turn_started', { round: z.number(), role: roleSchema, agent: z.string() }),
  event('attempt_failed', { reason: prose, spent: spentSchema }),
  event('waiting', { what: prose }),
  event('noted', { text: prose }),
]);

const eventSchema = z.discriminatedUnion('type', [
  ...turnEventSchema.options,
  event('opened', {
    format: z.number(),
    issue: z.object({ id: z.string(), title: prose, url: z.string() }),
    forge: z.string(),
    baseBranch: z.string(),
    branch: z.string(),
    threshold: z.number(),
  }),
  event('based', { position: positionSchema }),
  event('baselined', { gates: z.array(gateResultSchema), cached: z.boolean() }),
  /** Someone else's commits on the branch, or those of a run on another machine, became part of the work. */
  event('adopted', { head: commit, position: positionSchema, feedback: feedbackSchema }),
  /** Heads of the branch that an earlier run left, and that this one may replace. */
  event('inherited', { commits: z.array(commit) }),
  event('implemented', {
    round: z.number(),
    agent: z.string(),
    commit,
    tree: z.string(),
    reply: prose,
    spent: spentSchema.optional(),
  }),
  event('gave_up', { commit, reason: prose, spent: spentSchema }),
  event('checked', { round: z.number(), checkup: checkupSchema }),
  event('reviewed', { round: z.number(), verdict: verdictSchema, spent: spentSchema }),
  event('tested', { round: z.number(), evidence: evidenceSchema }),
  event('decided', { round: z.number(), decision: decisionSchema }),
  event('sent_back', { feedback: feedbackSchema, position: positionSchema.optional() }),
  event('pushed', { commit }),
  event('pull_saved', { number: z.number(), url: z.string(), draft: z.boolean() }),
  event('merged', { commit }),
  event('ended', endingSchema.shape),
]);

export type Position = z.infer<typeof positionSchema>;
export type Feedback = z.infer<typeof feedbackSchema>;
export type Ending = z.infer<typeof endingSchema>;
export type TurnEvent = z.infer<typeof turnEventSchema>;
export type RunEvent = z.infer<typeof eventSchema>;
export type Recorded = Stamped<RunEvent>;

export const RUN_JOURNAL: JournalFormat<RunEvent> = { version: FORMAT_VERSION, schema: eventSchema };
