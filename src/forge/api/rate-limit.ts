import type { Answer } from './connection.ts';

const MINUTE = 60_000;

/** How many milliseconds the server wants us to wait, or nothing if this answer is not a rate limit. */
export function rateLimitDelay({ status, headers, data }: Answer, earlierWaits: number): number | undefined {
  const spent = headers['x-ratelimit-remaining'] === '0';
  // GraphQL reports its limit inside a 200.
  const errors = (data as { errors?: unknown } | null)?.errors;
  const complaint = JSON.stringify(status === 403 ? data : errors) ?? '';
  const limited = status === 429 || (status === 403 && (spent || 'retry-after' in headers));
  if (!limited && !/rate.limit/i.test(complaint)) return undefined;

  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  // The reset is a time on the server's clock, which may differ from ours.
  const now = Date.parse(String(headers.date)) || Date.now();
  if (spent && reset > 0) return Math.max(reset - now, 1000);
  return MINUTE * 2 ** earlierWaits;
}
