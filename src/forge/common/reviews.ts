import { difference, filterAsync, sortBy, uniq, uniqBy } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import type { Hearing, Pull, Remark } from '../forge.ts';
import { isMarked } from '../markers.ts';
import { type Accounts, isMaintainer, isUntold } from './accounts.ts';
import { commentsOn } from './comments.ts';
import { text, type Writer, writer } from './shapes.ts';

export const reviewShape = z
  .object({
    id: z.number(),
    user: writer,
    body: text,
    state: z.string(),
    commit_id: text,
    submitted_at: text,
    /** Only Gitea has these two. */
    dismissed: z.boolean().nullish(),
    official: z.boolean().nullish(),
  })
  .transform(({ user, ...review }) => ({ ...user, ...review }));
export type Review = z.infer<typeof reviewShape>;

/** A remark from anyone. */
export type Said = Remark & Writer & { createdAt: string };

/** From anyone: the submitted reviews, oldest first, and their comments on lines that nobody has resolved. */
export interface Reviews {
  reviews: Review[];
  inline: Said[];
}

const REQUESTS = ['CHANGES_REQUESTED', 'REQUEST_CHANGES'];
const DECISIONS = [...REQUESTS, 'APPROVED', 'DISMISSED'];

export async function hear(api: Api, accounts: Accounts, pull: Pull, { reviews, inline }: Reviews): Promise<Hearing> {
  // Gitea marks a decision as official if its author may write, even where it will not tell us so directly.
  const isVouchedFor = async (writer: Writer): Promise<boolean> =>
    reviews.some(({ official, author }) => official && author === writer.author) && isUntold(accounts, writer);
  const fromMaintainers = <T extends Writer>(items: T[]): Promise<T[]> =>
    filterAsync(items, async (item) => (await isMaintainer(api, accounts, item)) || isVouchedFor(item), {
      concurrency: 1,
    });

  const decisions = await fromMaintainers(standingDecisions(reviews));
  const requests = decisions.filter(({ state }) => REQUESTS.includes(state));
  const approvals = decisions.filter((review) => review.state === 'APPROVED' && review.commit_id === pull.head);

  const said: Said[] = [
    ...reviews.map((review) => reviewText(review, requests.includes(review) ? 'change_request' : 'review')),
    ...inline,
    ...(await commentsOn(api, pull.number)).map(
      (note): Said => ({ ...note, id: `note-${note.id}`, place: 'conversation' }),
    ),
  ];
  const written = said.filter(({ body }) => body.trim() && !isMarked(body));
  const counted = await fromMaintainers(written);
  const untold = await filterAsync(difference(written, counted), (item) => isUntold(accounts, item));
  const objecting = standingDecisions(reviews).filter(({ isBot, state }) => isBot && REQUESTS.includes(state));
  const isClaim = ({ id, author, place }: Said): boolean =>
    objecting.some((review) => id === `review-${review.id}` || (place === 'inline' && author === review.author));
  return {
    pull,
    claims: written.filter(isClaim).map(toRemark),
    remarks: sortBy(counted, [({ createdAt }) => Date.parse(createdAt) || 0]).map(toRemark),
    changesRequestedBy: requests.map(({ author }) => author),
    approvals: approvals.map(({ id, author, submitted_at }) => ({
      id: `review-${id}`,
      author,
      remarksBefore: counted
        .filter((remark) => remark.author === author && !(Date.parse(remark.createdAt) > Date.parse(submitted_at)))
        .map((remark) => remark.id),
    })),
    unattributed: uniq(untold.map(({ author }) => author)),
  };
}

/** Each reviewer's last decision, unless it was dismissed. A review that only comments decides nothing. */
function standingDecisions(oldestFirst: Review[]): Review[] {
  const decisions = oldestFirst.filter(({ state }) => DECISIONS.includes(state));
  const last = uniqBy(decisions.toReversed(), ({ author }) => author).reverse();
  return last.filter(({ state, dismissed }) => state !== 'DISMISSED' && !dismissed);
}

function reviewText({ id, author, isBot, body, submitted_at }: Review, place: Remark['place']): Said {
  return { id: `review-${id}`, author, isBot, body, place, createdAt: submitted_at };
}

function toRemark({ id, author, body, place, file, line }: Said): Remark {
  return place === 'inline' ? { id, author, body, place, file, line } : { id, author, body, place };
}
