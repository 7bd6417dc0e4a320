// What the job was started for: the inputs of action.yml, and the event that the runner saved.
import * as z from 'zod';
import { flag, text } from '../../config/values.ts';
import { isMarked } from '../../forge/markers.ts';
import { Refusal } from '../../support/errors.ts';
import { readText } from '../../support/text.ts';
import { validate } from '../../support/validate.ts';

/** Only somebody with write access can cause these. */
const EVENTS_OF_WRITERS = ['workflow_dispatch', 'schedule'];
const REMEDY = 'This command is for action.yml to run in a workflow; docs/action.md lists the inputs.';

const environmentSchema = z.object({
  GITHUB_EVENT_NAME: text,
  GITHUB_EVENT_PATH: text,
  GITHUB_SERVER_URL: text,
  GITHUB_REPOSITORY: text,
  GITHUB_RUN_ID: text,
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
  GITHUB_OUTPUT: text,
  GITHUB_STEP_SUMMARY: text,
  INPUT_LABEL: text,
  INPUT_ISSUE: z.string().regex(/^(?:[1-9]\d*)?$/, { error: 'expected the number of an issue' }),
  INPUT_MERGE: flag,
  USES_DEFAULT_TOKEN: flag,
});

const senderSchema = z.object({ login: z.string(), type: z.string().optional() });

const labelledSchema = z.object({
  label: z.object({ name: z.string() }),
  sender: senderSchema,
  issue: z.object({
    number: z.int().positive(),
    title: z.string(),
    body: z.string().nullish(),
    updated_at: z.coerce.date(),
  }),
});

const commentedSchema = z
  .object({
    sender: senderSchema,
    issue: z.object({ number: z.int().positive(), pull_request: z.unknown().optional() }),
    comment: z.object({ id: z.number(), body: z.string() }),
  })
  .transform(({ sender, issue, comment }) => ({
    sender,
    number: issue.number,
    isOnPull: Boolean(issue.pull_request),
    id: `note-${comment.id}`,
    body: comment.body,
    isApproval: false,
  }));

const reviewedSchema = z
  .object({
    sender: senderSchema,
    pull_request: z.object({ number: z.int().positive() }),
    review: z.object({ id: z.number(), body: z.string().nullish(), state: z.string() }),
  })
  .transform(({ sender, pull_request: pull, review }) => ({
    sender,
    number: pull.number,
    isOnPull: true,
    id: `review-${review.id}`,
    body: review.body ?? '',
    isApproval: review.state.toLowerCase() === 'approved',
  }));

/** Who added the label, and to what text. In a rerun somebody pressed "Re-run", which takes write access. */
export type Labelling = z.infer<typeof labelledSchema> & { isRerun: boolean };

/** A comment or a review. Its `id` is the one that the forge gives the remark. */
export type Remarking = z.infer<typeof commentedSchema> & { isRerun: boolean };

export type Trigger =
  | ({ kind: 'label' } & Labelling)
  | ({ kind: 'remark' } & Remarking)
  | { kind: 'input'; issueId: string; isByHand: boolean }
  | { kind: 'ignored'; reason: string };

const jobSchema = environmentSchema.transform((variables) => ({
  trigger: readTrigger(variables),
  url: `${variables.GITHUB_SERVER_URL}/${variables.GITHUB_REPOSITORY}/actions/runs/${variables.GITHUB_RUN_ID}`,
  label: variables.INPUT_LABEL,
  merge: variables.INPUT_MERGE,
  usesDefaultToken: variables.USES_DEFAULT_TOKEN,
  outputFile: variables.GITHUB_OUTPUT,
  summaryFile: variables.GITHUB_STEP_SUMMARY,
}));

export type Job = z.infer<typeof jobSchema>;

export function readJob(env: NodeJS.ProcessEnv): Job {
  return validate(jobSchema, env, "The Action's inputs or variables are invalid", REMEDY);
}

/** Whether a maintainer meant to start a run. A comment or a schedule only goes on with what is left. */
export function grantsBudget({ trigger }: Job): boolean {
  return trigger.kind === 'label' || (trigger.kind === 'input' && trigger.isByHand);
}

/** GitHub's labels ignore case. */
export function isSameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function stateLabels(label: string): { running: string; needsHuman: string } {
  return { running: `${label}:running`, needsHuman: `${label}:needs-human` };
}

function readTrigger(env: z.infer<typeof environmentSchema>): Trigger {
  const eventName = env.GITHUB_EVENT_NAME;
  if (env.INPUT_ISSUE) {
    if (EVENTS_OF_WRITERS.includes(eventName))
      return { kind: 'input', issueId: env.INPUT_ISSUE, isByHand: eventName !== 'schedule' };
    throw new Refusal(
      `The issue input skips the check of who asked, so it is refused on the event ${eventName}.`,
      `Use it on ${EVENTS_OF_WRITERS.join(' or ')}, and leave it out where a label starts the run.`,
    );
  }
  const payload = readPayload(env.GITHUB_EVENT_PATH);
  const read = <Event>(schema: z.ZodType<Event>): Event & { isRerun: boolean } => ({
    ...validate(schema, payload, "The event's fields are invalid", REMEDY),
    isRerun: env.GITHUB_RUN_ATTEMPT > 1,
  });
  switch (`${eventName}.${Object(payload).action}`) {
    case 'issues.labeled':
      return byLabel(read(labelledSchema), env.INPUT_LABEL);
    case 'issue_comment.created':
      return byRemark(read(commentedSchema));
    case 'pull_request_review.submitted':
      return byRemark(read(reviewedSchema));
    default:
      return ignored('The event is not a label being added to an issue, a new comment or a new review.');
  }
}

function byLabel(labelling: Labelling, wanted: string): Trigger {
  if (!isSameLabel(labelling.label.name, wanted)) return ignored(`The label is not ${wanted}.`);
  return isBot(labelling.sender) ? ignored('A bot added the label.') : { kind: 'label', ...labelling };
}

function byRemark(remarking: Remarking): Trigger {
  if (isMarked(remarking.body)) return ignored('autoresearch wrote this itself.');
  return isBot(remarking.sender) ? ignored('A bot wrote this.') : { kind: 'remark', ...remarking };
}

function isBot({ login, type }: z.infer<typeof senderSchema>): boolean {
  return type === 'Bot' || login.endsWith('[bot]');
}

function ignored(reason: string): Trigger {
  return { kind: 'ignored', reason };
}

function readPayload(file: string): unknown {
  try {
    return JSON.parse(readText(file));
  } catch {
    throw new Refusal(`The event in ${file} cannot be read as JSON.`, 'Check that GITHUB_EVENT_PATH names the event.');
  }
}
