import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { changeRequests, reviewShape } from '../common/reviews.ts';
import { listOf, login, text } from '../common/shapes.ts';
import type { Pull, ReviewComment } from '../forge.ts';

const commentShape = z.object({
  id: z.number(),
  user: login,
  resolver: login,
  body: text,
  path: text,
  position: z.number().default(0),
  original_position: z.number().default(0),
});
type LineComment = z.infer<typeof commentShape>;

/** From anyone. */
export async function openRequests(api: Api, { number: pull_number }: Pull): Promise<ReviewComment[]> {
  const { listReviews, listCommentsForReview } = api.rest.pulls;
  const all = await api.list(listReviews, { pull_number }, reviewShape);
  const reviews = all.filter(({ state }) => state !== 'PENDING');
  const comments: LineComment[] = [];
  for (const { id } of reviews) {
    comments.push(...(await api.call(listCommentsForReview, { pull_number, review_id: id }, listOf(commentShape))));
  }

  // A thread is the comments on one line, and only its first is marked when it is resolved.
  const thread = (comment: LineComment): string => `${comment.position} ${comment.original_position} ${comment.path}`;
  const resolved = new Set(comments.filter((comment) => comment.resolver).map(thread));
  const open = comments.filter((comment) => !resolved.has(thread(comment)));
  return [...changeRequests(reviews), ...open.map(toRemark)];
}

function toRemark({ id, user, body, path, position }: LineComment): ReviewComment {
  return { id: `comment-${id}`, author: user, body, file: path, line: position || undefined };
}
