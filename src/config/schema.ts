import { sum } from 'es-toolkit';
import * as z from 'zod';
import { optimizeSchema } from './optimize-schema.ts';
import { command, deadline, duration, flag, folder, hosts, list, number, text, wholeNumber } from './values.ts';

const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/;

const weight = number(z.number().min(0).multipleOf(0.01), 'a percentage');

const agentSchema = z.strictObject({
  model: text.optional().describe('The model to ask for.'),
  command: text.optional().describe('The command line that starts this ACP agent.'),
  env: list.optional().describe('More environment variables for this agent alone.'),
  state: list.optional().describe('Folders that this agent alone may read and write in the sandbox.'),
});

const gatesSchema = z.strictObject({ build: command.optional(), lint: command.optional(), test: command.optional() });

const suiteSchema = z.strictObject({
  dir: folder.default('.').describe('The folder in which its commands run.'),
  kind: text.optional().describe('Which kind to detect, such as Python, where the folder holds several.'),
  setup: command.optional().describe('Installs its dependencies. Detected when absent.'),
  gates: gatesSchema.optional().describe('Its commands that must exit 0. Each is detected when absent.'),
  paths: list.optional().describe("Globs for other suites' files that can affect it, where that cannot be seen."),
});

const previewSchema = z
  .strictObject({
    start: command.optional().describe("The command that serves the project's pages, such as npm run dev."),
    url: text
      .refine((url) => LOOPBACK.test(url) && URL.canParse(url), {
        error: 'expected an address on this machine, such as http://localhost:5173',
      })
      .optional()
      .describe('Where it serves them.'),
    pages: list
      .refine((pages) => pages.length > 0 && pages.every((page) => /^\/(?![/\\])/.test(page)), {
        error: 'expected paths such as [/, /settings]',
      })
      .describe('The pages to compare with the base.'),
  })
  .refine(({ start, url }) => start === '' || !start === !url, { error: 'expected both start and url' });

export const settingsSchema = z.strictObject({
  rotation: list
    .refine((names) => names.length > 0, { error: 'expected at least one agent' })
    .describe('In round n, entry n implements and entry n+1 reviews, wrapping around.'),
  roles: z
    .strictObject({ implementer: text.optional(), reviewer: text.optional() })
    .describe('Gives a role to one agent for every round.'),
  agents: z.record(z.string(), agentSchema).describe('Settings for each agent, by name.'),
  threshold: number(z.number().min(0).max(10), 'a score from 0 to 10').describe('The score that a round must reach.'),
  weights: z
    .strictObject({ correctness: weight, tests: weight, style: weight, security: weight, performance: weight })
    .refine((weights) => Math.round(sum(Object.values(weights)) * 100) === 10_000, {
      error: 'expected five weights that add up to 100',
    })
    .describe('The share of each dimension in the score, in percent.'),
  maxRounds: wholeNumber(1).describe('Rounds before the work is handed to a person.'),
  stallRounds: wholeNumber(1).describe('Rounds without progress before the work is handed to a person.'),
  setup: command.optional().describe('Installs the dependencies. Detected when absent.'),
  gates: gatesSchema.describe('Commands that must exit 0. Each is detected when absent; false turns one off.'),
  suites: z
    .array(suiteSchema, { error: 'expected a list, such as [{ dir: web }, { dir: api }]' })
    .min(1, { error: 'expected at least one suite' })
    .optional()
    .describe('The projects in this repository, each with its own setup and gates. Detected when absent.'),
  allowRedBase: flag.describe('Start although the gates already fail on the base.'),
  copy: list.describe('Ignored files that tests need, such as .env. They are never committed.'),
  tests: z.strictObject({
    files: list.optional().describe('Globs for tests, snapshots and test data, in place of the built-in ones.'),
    settings: list.optional().describe("Globs for the test runner's settings, in place of the built-in ones."),
    report: list.optional().describe('Globs for the JUnit XML that the test command writes, if its runner is unknown.'),
    baseFailures: z.enum(['stop', 'tolerate']).describe('What happens when some tests already fail on the base.'),
    mutants: z
      .enum(['veto', 'note', 'off'])
      .describe('What happens when no test notices that a changed branch is made wrong.'),
    proof: z.enum(['veto', 'note']).describe('What happens when the tests pass without the change.'),
    acceptedChanges: z.enum(['merge', 'person']).describe('Who merges once the reviewer accepts a test change.'),
  }),
  preview: previewSchema,
  holdLabels: list.describe('Labels on the issue or the pull request that stop a merge.'),
  needsPerson: z.strictObject({
    paths: list.describe('Globs for files whose change a person must merge or approve.'),
    exceptions: flag.describe('A person must merge or approve whenever the reviewer accepted or waived anything.'),
  }),
  protect: list.describe('More globs that agents may not change.'),
  unprotect: list.describe('Globs that agents may change although they are protected.'),
  maxAddedBytes: wholeNumber(1).describe('The most that one change may add, lockfiles aside.'),
  retry: z.strictObject({
    retries: wholeNumber(0).describe('Retries of one turn after API errors.'),
    minDelay: duration,
    maxDelay: duration,
    waitForQuota: duration.describe('How long to wait for a spent quota to return.'),
    takeOver: flag.describe('Another agent of the rotation takes the turns of one whose quota is spent.'),
  }),
  timeouts: z.strictObject({
    agent: deadline.describe('For one attempt at a turn.'),
    gate: deadline.describe('For setup, and for each gate.'),
    mutants: deadline.describe('For all the mutants of one change.'),
    checks: deadline.describe("For the forge's checks."),
    settle: duration.describe('How long the checks must stay green, in case more appear.'),
  }),
  budget: z.strictObject({
    usd: number(z.number().positive(), 'an amount above 0, without a currency sign').optional(),
    tokens: wholeNumber(1).optional(),
    time: deadline,
  }),
  forge: z.enum(['auto', 'github', 'gitea']).describe('What kind of server origin is.'),
  base: text.optional().describe('The branch that changes start from and merge into.'),
  signOff: z
    .union([z.literal('auto'), flag], { error: 'expected auto, true or false' })
    .describe('Whether commits get a Signed-off-by line.'),
  checks: z.enum(['auto', 'required', 'none']).describe("Whether a merge waits for the forge's checks."),
  afterMerge: z.enum(['propose', 'revert', 'off']).describe("What happens when a merge turns the base's checks red."),
  ignoreChecks: list.describe('Names of checks that do not count; * matches any text.'),
  pullTitle: text.describe('The title of the pull request; {title} and {issue} are filled in.'),
  sandbox: z.enum(['auto', 'required', 'off']).describe('With off, agents, setup and gates have all of your rights.'),
  sandboxReadable: list.describe('More paths that the sandbox may read.'),
  sandboxWritable: list.describe('More paths that the sandbox may write.'),
  network: z.strictObject({
    allow: hosts.describe('More hosts that the sandbox may reach, such as localhost:5432; "*" opens the network.'),
  }),
  env: z.strictObject({ pass: list.describe('More environment variables for agents, setup and gates.') }),
  optimize: optimizeSchema,
  logsDir: text.describe('Where runs are archived, relative to the repository.'),
});

export type Settings = z.infer<typeof settingsSchema>;
