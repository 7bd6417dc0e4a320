import * as z from 'zod';
import { deadline, flag, list, text, wholeNumber } from './values.ts';

export const optimizeSchema = z.strictObject({
  harness: text.optional().describe('The command that prints the metric. score.sh or autoresearch.sh when absent.'),
  metric: text.optional().describe("Which of the harness's metrics to improve."),
  direction: z.enum(['lower', 'higher']).optional().describe('Which way is better.'),
  scope: list.describe('Globs for the files that experiments may change.'),
  offLimits: list.describe('Globs for files inside the scope that they may not.'),
  constraints: list.describe('Limits on other metrics, such as "memory <= 1.2x".'),
  evidence: z.enum(['long', 'default', 'short', 'single']).describe('How much is measured before a keep.'),
  iterations: wholeNumber(0).optional().describe('Experiments in one segment, restarts included.'),
  time: deadline.optional().describe('How long one start goes on; budget.time when absent.'),
  harnessTimeout: deadline.describe('For one run of the harness.'),
  plateau: wholeNumber(1).describe('Experiments without a keep before agents are asked for a structural change.'),
  allowZero: flag.describe('Believe a metric that suddenly reads 0.'),
});
