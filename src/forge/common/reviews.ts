import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { ReviewComment } from '../forge.ts';
import { login, text } from './shapes.ts';

export const reviewShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  state: z.string(),
  dismissed: z.boolean().nullish(),
});

const REQUESTS = ['CHANGES_REQUESTED', 'REQUEST_CHANGES'];
const DECISIONS = [...REQUESTS, 'APPROVED', 'DISMISSED'];

/** The text of each reviewer's last decision, where that was to ask for changes. */
export function changeRequests(oldestFirst: z.infer<typeof reviewShape>[]): ReviewComment[] {
  const decisions = oldestFirst.filter((review) => DECISIONS.includes(review.state));
  return uniqBy(decisions.toReversed(), (review) => review.user)
    .filter((review) => REQUESTS.includes(review.state) && !review.dismissed && review.body.trim())
    .map((review) => ({ id: `review-${review.id}`, author: review.user, body: review.body }));
}
