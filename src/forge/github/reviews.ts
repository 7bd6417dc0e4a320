import { partition } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { type Reviews, reviewShape, type Said } from '../common/reviews.ts';
import { listOf, text, writer } from '../common/shapes.ts';
import type { Pull } from '../forge.ts';

const threadShape = z.object({
  isResolved: z.boolean(),
  comments: z.object({ nodes: listOf(z.object({ id: z.string() })) }),
});
const threadsShape = z.object({ reviewThreads: z.object({ nodes: listOf(threadShape) }) });
const commentShape = z.object({
  id: z.number(),
  node_id: text,
  in_reply_to_id: z.number().nullish(),
  pull_request_review_id: z.number().nullish(),
  user: writer,
  created_at: text,
  body: text,
  path: z.string().optional(),
  line: z.number().nullish(),
});

const THREADS = `reviewThreads(first: 100, after: $cursor) {
  pageInfo { hasNextPage endCursor }
  nodes { isResolved comments(first: 1) { nodes { id } } }
}`;

/** Only GraphQL knows which threads are resolved: without it, all count as open. */
export async function readReviews(api: Api, pull: Pull): Promise<Reviews> {
  const { listReviews, listReviewComments } = api.rest.pulls;
  const all = await api.list(listReviews, { pull_number: pull.number }, reviewShape);
  // A personal token sees the review that its owner is still writing.
  const [pending, reviews] = partition(all, ({ state }) => state === 'PENDING');
  const comments = await api.list(listReviewComments, { pull_number: pull.number }, commentShape);
  const resolved = comments.length > 0 ? await resolvedThreads(api, pull) : [];
  const settled = new Set(comments.filter((comment) => resolved.includes(comment.node_id)).map(({ id }) => id));
  const open = comments
    .filter((comment) => !settled.has(comment.in_reply_to_id ?? comment.id))
    .filter((comment) => !pending.some(({ id }) => id === comment.pull_request_review_id));
  return { reviews, inline: open.map(toSaid) };
}

function toSaid({ id, user, body, created_at: createdAt, path, line }: z.infer<typeof commentShape>): Said {
  return { id: `comment-${id}`, ...user, body, createdAt, place: 'inline', file: path, line: line ?? undefined };
}

/** Whether the pull request lacks an approval that a rule asks for. */
export async function awaitsApproval(api: Api, pull: Pull): Promise<boolean> {
  const answer = await askAbout(api, pull, 'reviewDecision', z.object({ reviewDecision: text }));
  return answer?.reviewDecision === 'REVIEW_REQUIRED' || answer?.reviewDecision === 'CHANGES_REQUESTED';
}

/** Each by the node id of its first comment. */
async function resolvedThreads(api: Api, pull: Pull): Promise<string[]> {
  const threads = (await askAbout(api, pull, THREADS, threadsShape))?.reviewThreads.nodes ?? [];
  return threads.filter((thread) => thread.isResolved).flatMap(({ comments }) => comments.nodes.map(({ id }) => id));
}

export async function askAbout<T>(api: Api, pull: Pull, fields: string, shape: z.ZodType<T>): Promise<T | undefined> {
  // GraphQL refuses a variable that is declared and not used.
  const cursor = fields.includes('$cursor') ? ', $cursor: String' : '';
  const query = `query ($owner: String!, $name: String!, $number: Int!${cursor}) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { ${fields} } }
  }`;
  const variables = { owner: api.server.owner, name: api.server.name, number: pull.number };
  const answer = await api.graphql(query, variables, z.object({ repository: z.object({ pullRequest: shape }) }));
  return answer?.repository.pullRequest;
}
