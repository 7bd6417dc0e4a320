import * as z from 'zod';
import { deadline, flag, list, text, wholeNumber } from './values.ts';

const KINDS = ['algorithm', 'data layout', 'caching', 'parameters', 'removing work', 'a bold rewrite'];

export const optimizeSchema = z.strictObject({
  harness: text
    .optional()
    .describe('The command that prints the metric. By default score.sh, autoresearch.sh or .auto/measure.sh.'),
  holdout: text.optional().describe('A second harness for the same metric, whose numbers agents never learn.'),
  compare: text.optional().describe("A command that prints results, which a gain must leave as the baseline's are."),
  metric: text.optional().describe("Which of the harness's metrics to improve."),
  direction: z.enum(['lower', 'higher']).optional().describe('Which way is better.'),
  scope: list.describe('Globs for the files that experiments may change.'),
  offLimits: list.describe('Globs for files inside the scope that they may not.'),
  hide: list.default([]).describe('Globs for files that are kept from agents.'),
  constraints: list.describe('Limits on other metrics, such as "memory <= 1.2x".'),
  evidence: z.enum(['long', 'default', 'short', 'single']).describe('How much is measured before a keep.'),
  jobs: wholeNumber(1).default(1).describe('Agents that work at once.'),
  kinds: list.default(KINDS).describe('The kinds of idea that agents are asked for.'),
  iterations: wholeNumber(0).optional().describe('Experiments in one segment, restarts included.'),
  time: deadline.optional().describe('How long one start goes on; budget.time when absent.'),
  harnessTimeout: deadline.describe('For one run of the harness.'),
  plateau: wholeNumber(1).describe('Experiments without a keep before agents are asked for a structural change.'),
  maxIdle: wholeNumber(1).default(5).describe('Turns in a row that change no file before the campaign stops.'),
  allowZero: flag.describe('Believe a metric that suddenly reads 0.'),
});
