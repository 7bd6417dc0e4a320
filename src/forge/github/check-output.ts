import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { clip } from '../../support/text.ts';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { text } from '../common/shapes.ts';

const REPORT_LIMIT = 10_000;
const LOG_LIMIT = 20_000;
/** Enough to reach back past the clean-up steps to the one that failed. */
const LOG_WINDOW = 500_000;

const annotationShape = z
  .object({ path: text, start_line: z.number().nullish(), message: text })
  .transform(({ path, start_line: line, message }) => `${path}${line ? `:${line}` : ''}: ${message}`);

/** `summary` is what the check run says of itself. Only a workflow's job has a log. */
export async function checkOutput(api: Api, id: number, summary: string[], isJob: boolean): Promise<string> {
  const notes = await optional(api.list(api.rest.checks.listAnnotations, { check_run_id: id }, annotationShape));
  const report = [...summary, ...(notes ?? [])].filter(Boolean).join('\n');
  return `${clip(report, REPORT_LIMIT)}\n\n${isJob ? await failingEnd(api, id) : ''}`.trim();
}

/** A job has the id of its check run. Its log may have expired, or be closed to this token. */
async function failingEnd(api: Api, jobId: number): Promise<string> {
  const job = {
    job_id: jobId,
    request: { fetch: (url: string, options: RequestInit) => api.fetch(url, options).then(tailOf) },
  };
  const raw = (await optional(api.call(api.rest.actions.downloadJobLogsForWorkflowRun, job, text), 403, 410)) ?? '';
  const lines = stripVTControlCharacters(raw)
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '')
    .split(/\r?\n/);
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  const log = (lastError < 0 ? lines : lines.slice(0, lastError + 1)).join('\n');
  return log.length > LOG_LIMIT ? `[… the start of the log is cut …]\n${log.slice(-LOG_LIMIT)}` : log;
}

/** Keeps only the end of a text, where Octokit would hold a log of any size in memory. */
async function tailOf(response: Response): Promise<Response> {
  if (!response.ok || !response.body) return response;
  let tail = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    tail = (tail + chunk).slice(-LOG_WINDOW);
  }
  return new Response(tail);
}
