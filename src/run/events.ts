// The journal of a run. Users keep these files, so a field may be added, but only a new format version may change one.

import * as z from 'zod';
import { event, prose, STOPS, spentSchema, turnEventSchema } from '../journal/events.ts';
import type { Stamped } from '../journal/lines.ts';
import { decisionSchema } from '../judge/decision.ts';
import { acceptanceSchema } from '../judge/doubts.ts';
import { resultSchema } from '../judge/result.ts';
import { DIMENSIONS, verdictSchema } from '../judge/verdict.ts';
import { gateResultSchema } from '../project/gate-result.ts';

const commit = z.string();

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

/** Something that a maintainer wrote. `say` is from the command line. */
const remarkSchema = z.object({
  id: z.string(),
  author: prose,
  place: z.enum(['issue', 'conversation', 'review', 'change_request', 'inline', 'say']),
  file: prose.optional(),
  line: z.number().optional(),
  body: prose,
  /** Of the text as it was written, to notice an edit. */
  digest: z.string(),
});

/** A round that was handed off, as far as a maintainer's acceptance needs it. It may come from another machine. */
export const offerSchema = z.object({
  base: commit,
  commit,
  /** What the branch is at, if that is another commit, which holds this one. */
  head: commit.optional(),
  implementer: z.string(),
  reviewer: z.string().optional(),
  reply: prose,
  title: prose.optional(),
  /** None, if a maintainer has said something since. */
  verdicts: z.array(verdictSchema),
  acceptances: z.array(acceptanceSchema),
  /** The open ones. */
  doubts: z.array(z.object({ text: prose, covers: z.string() })),
  /** Why accepting them would not be enough. */
  obstacle: prose.optional(),
  /** Its doubts kept it from being run, so accepting them is not the last word on it. */
  isUntried: z.boolean().optional(),
  /** The approving reviews that were there before it was handed off, and so say nothing of these doubts. */
  earlierApprovals: z.array(z.string()),
});

/** What the base's checks made of a merge. `text` says so, and `failure` is what the red ones printed. */
const watchSchema = z.object({ state: z.enum(['green', 'unknown', 'red']), text: prose, failure: prose.optional() });

const endingSchema = z.object({
  outcome: z.enum(['merged', 'pr_open', 'dismissed', ...STOPS]),
  note: prose,
  /** What a person can type to go on. */
  nextStep: prose.optional(),
});

export const runEventSchema = z.discriminatedUnion('type', [
  ...turnEventSchema.options,
  event('opened', {
    format: z.number(),
    issue: z.object({ id: z.string(), title: prose, url: z.string() }),
    forge: z.string(),
    baseBranch: z.string(),
    branch: z.string(),
    threshold: z.number(),
    weights: z.record(z.enum(DIMENSIONS), z.number()).optional(),
    /** Changes when the issue is edited, or its author comments. */
    issueDigest: z.string().optional(),
    /** From here to the next start, agents and gates run with the user's rights. */
    withoutSandbox: z.boolean().optional(),
    /** Those that runs on other machines have played, and that count against the limit. */
    earlierRounds: z.number().optional(),
  }),
  event('based', { position: positionSchema }),
  event('baselined', { gates: z.array(gateResultSchema), cached: z.boolean() }),
  /** Someone else's commits on the branch, or those of a run on another machine, became part of the work. */
  event('adopted', {
    head: commit,
    position: positionSchema,
    feedback: feedbackSchema,
    acceptances: z.array(acceptanceSchema).optional(),
  }),
  /** Heads of the branch that an earlier run left, and that this one may replace. */
  event('inherited', { commits: z.array(commit), closedPull: z.number().optional() }),
  /** The issue is open again after this was merged for it. */
  event('reopened', { title: prose, url: z.string(), commit }),
  /** That merge broke the base. If it was reverted, the work starts as `tree`, which has it again. */
  event('relapsed', { feedback: feedbackSchema, position: positionSchema, tree: z.string().optional() }),
  /** `news` are the remarks that have yet to be dealt with. `gone` were deleted or resolved. */
  event('heard', {
    remarks: z.array(remarkSchema),
    news: z.array(z.string()),
    gone: z.array(z.string()),
    feedback: feedbackSchema.optional(),
    pull: z.number().optional(),
  }),
  /** What review bots hold against the change now. With `asksAgain`, the last verdict no longer counts. */
  event('claimed', { claims: z.array(remarkSchema), asksAgain: z.boolean() }),
  event('answered', { ids: z.array(z.string()) }),
  event('implemented', {
    round: z.number(),
    agent: z.string(),
    commit,
    tree: z.string(),
    /** What it wrote, and the commit lacks because git ignores it. */
    leftOut: z.array(prose).optional(),
    reply: prose,
    /** What the implementer calls the change. */
    title: prose.optional(),
    spent: spentSchema.optional(),
  }),
  /** An implementer's turn did not finish. `commit` holds the work so far, with its edits. */
  event('cut_off', { agent: z.string(), commit }),
  /** An agent has a question for a person. `commit` holds the work so far. */
  event('gave_up', { commit, reason: prose, spent: spentSchema }),
  /** The screening: what is verified before a review. */
  event('checked', { round: z.number(), results: z.array(resultSchema) }),
  event('reviewed', {
    round: z.number(),
    verdict: verdictSchema,
    acceptances: z.array(acceptanceSchema),
    rejections: z.array(prose),
    spent: spentSchema,
  }),
  /** The evidence: what is verified after one. */
  event('tested', { round: z.number(), results: z.array(resultSchema) }),
  event('decided', { round: z.number(), decision: decisionSchema }),
  event('offered', { offer: offerSchema }),
  /** A maintainer accepted the offer's doubts. Its commit is judged again as a new round. `settled` remarks need no answer. */
  event('accepted', {
    round: z.number(),
    offer: offerSchema,
    tree: z.string(),
    name: prose,
    reason: prose,
    settled: z.array(z.string()),
  }),
  event('sent_back', { feedback: feedbackSchema, position: positionSchema.optional() }),
  /** The guards have nothing against this commit, which is no round's. */
  event('cleared', { commit }),
  /** `head` is what the branch got in its stead. */
  event('pushed', { commit, head: commit.optional() }),
  /** A workflow's failed jobs were started again, unless the forge gave a `refusal`. */
  event('reran', { commit, runId: z.number(), attempt: z.number(), checks: prose, refusal: prose.optional() }),
  event('pull_saved', { number: z.number(), url: z.string(), draft: z.boolean() }),
  /** `isOurs` if we had passed it, and are to watch the base's checks. */
  event('merged', { commit, isOurs: z.boolean().optional() }),
  event('watched', watchSchema.shape),
  event('revert_saved', { number: z.number(), url: z.string(), commit }),
  event('reverted', { commit }),
  event('ended', endingSchema.shape),
]);

export type Position = z.infer<typeof positionSchema>;
export type Offer = z.infer<typeof offerSchema>;
export type Feedback = z.infer<typeof feedbackSchema>;
export type HeardRemark = z.infer<typeof remarkSchema>;
export type Watch = z.infer<typeof watchSchema>;
export type Ending = z.infer<typeof endingSchema>;
export type RunEvent = z.infer<typeof runEventSchema>;
export type Recorded = Stamped<RunEvent>;
