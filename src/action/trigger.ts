// What the job was started for: the inputs of action.yml, and the event that the runner saved.
import * as z from 'zod';
import { flag, text } from '../config/values.ts';
import { Refusal } from '../support/errors.ts';
import { readText } from '../support/text.ts';
import { validate } from '../support/validate.ts';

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

const labelledSchema = z.object({
  label: z.object({ name: z.string() }),
  sender: z.object({ login: z.string(), type: z.string().optional() }),
  issue: z.object({
    number: z.int().positive(),
    title: z.string(),
    body: z.string().nullish(),
    updated_at: z.coerce.date(),
  }),
});

/** Who added the label, and to what text. In a rerun somebody pressed "Re-run", which takes write access. */
export type Labelling = z.infer<typeof labelledSchema> & { isRerun: boolean };

/** Without `labelling`, the workflow named the issue itself. */
export type Trigger = { issueId: string; labelling?: Labelling } | { ignored: string };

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

/** GitHub's labels ignore case. */
export function isSameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

function readTrigger(env: z.infer<typeof environmentSchema>): Trigger {
  const eventName = env.GITHUB_EVENT_NAME;
  if (env.INPUT_ISSUE) {
    if (EVENTS_OF_WRITERS.includes(eventName)) return { issueId: env.INPUT_ISSUE };
    throw new Refusal(
      `The issue input skips the check of who asked, so it is refused on the event ${eventName}.`,
      `Use it on ${EVENTS_OF_WRITERS.join(' or ')}, and leave it out where a label starts the run.`,
    );
  }
  const payload = readPayload(env.GITHUB_EVENT_PATH);
  if (eventName !== 'issues' || Object(payload).action !== 'labeled')
    return { ignored: 'The event is not a label being added to an issue.' };
  const labelled = validate(labelledSchema, payload, "The event's fields are invalid", REMEDY);
  const { label, sender, issue } = labelled;
  if (!isSameLabel(label.name, env.INPUT_LABEL)) return { ignored: `The label is not ${env.INPUT_LABEL}.` };
  if (sender.type === 'Bot' || sender.login.endsWith('[bot]')) return { ignored: 'A bot added the label.' };
  return { issueId: String(issue.number), labelling: { ...labelled, isRerun: env.GITHUB_RUN_ATTEMPT > 1 } };
}

function readPayload(file: string): unknown {
  try {
    return JSON.parse(readText(file));
  } catch {
    throw new Refusal(`The event in ${file} cannot be read as JSON.`, 'Check that GITHUB_EVENT_PATH names the event.');
  }
}
