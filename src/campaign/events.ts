// The journal of `optimize`. Users keep these files, so a field may be added, but only a new format version may change one.
import * as z from 'zod';
import { event, prose, STOPS, spentSchema, turnEventSchema } from '../journal/events.ts';

export const objectiveSchema = z.object({
  goal: prose,
  harness: z.string(),
  holdout: z.string().optional(),
  compare: z.string().optional(),
  /** Absent where the harness prints only one. */
  metric: z.string().optional(),
  direction: z.enum(['lower', 'higher']),
  scope: z.array(z.string()),
  offLimits: z.array(z.string()),
  hide: z.array(z.string()).optional(),
  constraints: z.array(z.string()),
  evidence: z.enum(['long', 'default', 'short', 'single']),
  jobs: z.number().optional(),
  iterations: z.number().optional(),
  /** In milliseconds, from this start. */
  time: z.number().optional(),
});

/** What a keep or a discard rests on: a metric that repeats exactly, interleaved pairs of runs, or one reading. */
const confidenceSchema = z.object({
  basis: z.enum(['exact', 'pairs', 'single']),
  pairs: z.number().optional(),
  /** The rank statistic of the pairs; above 0 favors the experiment. */
  z: z.number().optional(),
  /** The pairs were held to the short preset's lower bar. */
  short: z.boolean().optional(),
});

/** Medians of the harness's runs on one commit, and the hints of its last run. */
const measuredSchema = z.object({
  metric: z.number(),
  secondary: z.record(z.string(), z.number()),
  hints: z.array(prose),
});

/** What the baseline showed of a harness. Later runs must print their metrics in the same form and units. */
const calibrationSchema = z.object({
  metricName: z.string(),
  form: z.enum(['metric_line', 'json', 'summary', 'last_line', 'lone_number']).optional(),
  units: z.record(z.string(), z.string()).optional(),
  /** The harness's files as the user's checkout had them, committed or not. */
  harnessFiles: z.array(z.object({ path: z.string(), mode: z.string(), blob: z.string() })).optional(),
  measured: measuredSchema,
  confidence: confidenceSchema,
});

const assignmentSchema = z.object({
  iteration: z.number(),
  agent: z.string(),
  /** The kind of idea that it is asked for. */
  kind: z.string().optional(),
});

const proposalSchema = z.object({
  ...assignmentSchema.shape,
  commit: z.string(),
  /** The best commit when the turn began. */
  base: z.string(),
  description: prose,
});

const outcomeSchema = z.object({
  status: z.enum(['keep', 'discard', 'crash', 'checks_failed', 'out_of_scope', 'no_change']),
  /** Why, written for the next agent. Its first line stands alone. */
  reason: prose,
  measured: measuredSchema.optional(),
  /** The best commit's metric in the same comparison. */
  against: z.number().optional(),
  confidence: confidenceSchema.optional(),
  /** The holdout's side of a gain. Agents are never shown it. */
  holdout: z.object({ metric: z.number(), against: z.number(), confidence: confidenceSchema }).optional(),
  /** It was dropped without being shown to be bad. */
  isThin: z.boolean().optional(),
  /** Runs of the harness and the holdout. */
  runs: z.number(),
});

const endingSchema = z.object({
  outcome: z.enum(['finished', ...STOPS]),
  note: prose,
  /** The agents stopped changing files. What was kept is ready to submit. */
  isIdle: z.boolean().optional(),
});

export const campaignEventSchema = z.discriminatedUnion('type', [
  ...turnEventSchema.options,
  event('opened', {
    format: z.number(),
    name: z.string(),
    branch: z.string(),
    plan: objectiveSchema,
    /** The part of the objective that came from flags, which later starts need not repeat. */
    given: objectiveSchema.partial().optional(),
    /** The files that the plan's `compare` runs. */
    comparingFiles: calibrationSchema.shape.harnessFiles,
    /** The experiments that were under way went with their workspace. */
    lostPending: z.boolean().optional(),
  }),
  /** Starts a segment. Metrics compare only within one. */
  event('baselined', {
    commit: z.string(),
    /** Changes with the harness, the holdout, the metric or the direction. */
    fingerprint: z.string(),
    direction: objectiveSchema.shape.direction,
    ...calibrationSchema.shape,
    holdout: calibrationSchema.optional(),
    runs: z.number(),
  }),
  event('assigned', assignmentSchema.shape),
  event('proposed', { ...proposalSchema.shape, spent: spentSchema.optional() }),
  /** It passed the guards and the gates, and awaits its measurement. */
  event('screened', { iteration: z.number() }),
  /** In OpenCode, the agent sees the outcome before it is judged. `rebased` is the change on a later best than its own. */
  event('assessed', { iteration: z.number(), outcome: outcomeSchema, rebased: z.string().optional() }),
  /** `commit` is the one on the branch, for a keep. */
  event('judged', {
    iteration: z.number(),
    ...outcomeSchema.shape,
    commit: z.string().optional(),
    description: prose.optional(),
  }),
  event('notes_saved', { text: prose }),
  event('ended', endingSchema.shape),
]);

export type Objective = z.infer<typeof objectiveSchema>;
export type SavedFlags = NonNullable<Extract<CampaignEvent, { type: 'opened' }>['given']>;
export type Baseline = Extract<CampaignEvent, { type: 'baselined' }>;
export type Calibration = z.infer<typeof calibrationSchema>;
export type Assignment = z.infer<typeof assignmentSchema>;
export type Confidence = z.infer<typeof confidenceSchema>;
export type Measured = z.infer<typeof measuredSchema>;
export type Proposal = z.infer<typeof proposalSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
export type CampaignEnding = z.infer<typeof endingSchema>;
export type CampaignEvent = z.infer<typeof campaignEventSchema>;
