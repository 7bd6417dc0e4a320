// Octokit's throttling plugin is no substitute: it misses a bare 429 and an Enterprise Server's GraphQL limit,
// trusts our clock, and cannot be interrupted.
import type { HttpReply } from './connection.ts';

export function isRateLimited({ status, headers, data }: HttpReply): boolean {
  if (status === 429) return true;
  if (status === 403 && (headers['x-ratelimit-remaining'] === '0' || 'retry-after' in headers)) return true;
  // GraphQL reports its limit inside a 200.
  return /rate.limit/i.test(JSON.stringify(status === 403 ? data : data?.errors) ?? '');
}

/** How many milliseconds the server wants us to wait. */
export function rateLimitDelay({ headers }: HttpReply, earlierWaits: number): number {
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']) * 1000;
  // The reset is a time on the server's clock, which may differ from ours.
  const now = Date.parse(String(headers.date)) || Date.now();
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(reset - now, 1000);
  return 60_000 * 2 ** earlierWaits;
}
