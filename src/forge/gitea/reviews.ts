import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { type Reviews, reviewShape, type Said } from '../common/reviews.ts';
import { listOf, login, text, writer } from '../common/shapes.ts';

const commentShape = z.object({
  id: z.number(),
  user: writer,
  resolver: login,
  body: text,
  created_at: text,
  path: text,
  position: z.number().default(0),
  original_position: z.number().default(0),
});
type LineComment = z.infer<typeof commentShape>;

export async function readReviews(api: Api, pull_number: number): Promise<Reviews> {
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
  return { reviews, inline: open.map(toSaid) };
}

function toSaid({ id, user, body, created_at: createdAt, path, position }: LineComment): Said {
  return { id: `comment-${id}`, ...user, body, createdAt, place: 'inline', file: path, line: position || undefined };
}
