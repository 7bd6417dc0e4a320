import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { clip } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { text } from '../common/shapes.ts';
import { statusOutput } from '../common/statuses.ts';
import type { Check } from '../forge.ts';
import { readCheckRuns, readStatuses } from './checks.ts';

const REPORT_LIMIT = 10_000;
const LOG_LIMIT = 20_000;
/** Enough to reach back past the clean-up steps to the one that failed. */
const LOG_WINDOW = 500_000;

const annotationShape = z
  .object({ path: text, start_line: z.number().nullish(), message: text })
  .transform(({ path, start_line: line, message }) => `${path}${line ? `:${line}` : ''}: ${message}`);

export async function checkOutput(api: Api, check: Check): Promise<string> {
  const [kind, commit = '', id] = check.id.split('/');
  if (kind === 'status') return statusOutput(check, await readStatuses(api, commit));
  if (kind !== 'run') return '';

  const output = (await readCheckRuns(api, commit)).find((run) => String(run.id) === id)?.output;
  const annotations = (await optional(api.list(`check-runs/${id}/annotations`, annotationShape))) ?? [];
  const report = [output?.title, output?.summary, output?.text, ...annotations].filter(Boolean).join('\n');
  return `${clip(report, REPORT_LIMIT)}\n\n${check.fromWorkflow ? await failingEnd(api, id) : ''}`.trim();
}

/** A job has the id of its check run. Its log may have expired, or be closed to this token. */
async function failingEnd(api: Api, jobId: string | undefined): Promise<string> {
  const raw = (await optional(api.tail(`actions/jobs/${jobId}/logs`, LOG_WINDOW), 403, 410)) ?? '';
  const lines = stripVTControlCharacters(raw)
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '')
    .split(/\r?\n/);
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  const log = (lastError < 0 ? lines : lines.slice(0, lastError + 1)).join('\n');
  return log.length > LOG_LIMIT ? `[… the start of the log is cut …]\n${log.slice(-LOG_LIMIT)}` : log;
}
