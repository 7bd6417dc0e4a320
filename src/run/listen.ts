// A maintainer's word outranks ours, so the forge is asked before each round, each push and the merge.
// Whatever cannot be read throws, and so nothing merges.

import { compact, uniq } from 'es-toolkit';
import type { Issue, Pull, Remark } from '../forge/forge.ts';
import type { StepResult } from '../session/ending.ts';
import { GO_ON } from '../session/ending.ts';
import { clip, digest } from '../support/text.ts';
import { watches } from './after-merge/last-merge.ts';
import type { Ending, Feedback, HeardRemark } from './events.ts';
import { visibleText } from './issue/text.ts';
import type { Run } from './run.ts';

const LONGEST_REMARK = 10_000;
const MOST_CLAIMS = 30;
const MOST_REVIEWS_FOR_CLAIMS = 2;

export const IS_DRAFT = 'The pull request is a draft. Mark it ready for review to let it merge.';

export interface Holds {
  /** What keeps the change from merging, each with what to do about it. */
  holds: string[];
  /** The head of the pull request, if a maintainer has approved it. */
  approvedCommit: string | undefined;
  /** The ids of those approvals. */
  approvals: string[];
}

/** With `over`, nothing more may be pushed or opened. */
export async function listen(run: Run): Promise<Holds | { over: StepResult<Ending> }> {
  const { forge, state } = run;
  const found = await forge.findPull(run.branch, run.repository.baseBranch);
  const present = await forge.reread(run.issue);
  const issue = present ?? run.issue;
  if (found && (await noticeMerge(run, found))) return { over: GO_ON };
  if (!issue.open)
    return {
      over: {
        outcome: 'dismissed',
        note: `Issue ${issue.id} was closed.`,
        nextStep: 'To go on after all, reopen it and run again.',
      },
    };
  if (found?.state === 'closed' && found.number !== state.closedPull) return { over: dismissalBy(found) };

  const heard = found?.state === 'open' ? await forge.hearPull(found.number) : undefined;
  const onIssue = issue.comments
    .filter(({ isMaintainer }) => isMaintainer)
    .map((comment): Remark => ({ ...comment, place: 'issue' }));
  await takeIn(run, [...onIssue, ...(heard?.remarks ?? [])], heard?.pull.number);
  await takeInClaims(run, heard?.claims ?? []);
  const approvals = heard?.approvals.map(({ id }) => id) ?? [];
  const holds = [
    ...holdsByLabel(run, issue.labels, `Issue ${issue.id}`),
    ...holdsByLabel(run, heard?.pull.labels ?? [], 'The pull request'),
    ...(heard?.changesRequestedBy ?? []).map(
      (login) => `${login} has requested changes. It waits until they approve it, or the review is dismissed.`,
    ),
    ...(heard && heard.pull.baseBranch !== run.repository.baseBranch
      ? [`The pull request is now headed for ${heard.pull.baseBranch}. Run again to test the change on that branch.`]
      : []),
    ...(heard?.pull.draft ? [IS_DRAFT] : []),
    ...(approvals.length > 0 ? [] : holdsByDoubt(run, issue, heard?.unattributed ?? [])),
    ...(!present
      ? [`${run.issue.url} is gone, so we cannot tell that the change is still wanted. Put it back to let it merge.`]
      : []),
  ];
  return { holds, approvals, approvedCommit: approvals.length > 0 ? heard?.pull.head : undefined };
}

/** Records a merge of our work that the journal lacks: a person's, or our own if we were cut off just after it. */
export async function noticeMerge(run: Run, pull: Pull): Promise<boolean> {
  const { state, options, issue } = run;
  const isOurs =
    state.pull?.number === pull.number || state.position?.work === pull.head || (!issue.open && !options.restart);
  if (pull.state !== 'merged' || !isOurs) return false;
  const wasPassed = state.approved && state.position?.work === pull.head && watches(run);
  if (!state.mergeCommit)
    await run.record({ type: 'merged', commit: pull.mergeCommit ?? pull.head, isOurs: wasPassed });
  return true;
}

export function dismissalBy({ url }: Pull): Ending {
  const nextStep = 'To go on after all, reopen it and run again, or run with --restart for a new pull request.';
  return { outcome: 'dismissed', note: `${url} was closed.`, nextStep };
}

/** `Do not merge`, `status: blocked` and `do-not-merge/hold` all count. */
export function holdsByLabel({ settings }: Run, labels: string[], what: string): string[] {
  const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const holding = settings.holdLabels.map(plain);
  return labels
    .filter((label) => [label, ...label.split(/[:/]/)].some((part) => holding.includes(plain(part))))
    .map((label) => `${what} is labelled ${label}. Take the label off to let it merge.`);
}

/** Agents have read what the issue's author wrote before the run started, whoever that is. */
function holdsByDoubt(run: Run, { unattributed = [] }: Issue, onPull: string[]): string[] {
  const unread = unattributed.filter(({ id }) => !run.issue.comments.some((comment) => comment.id === id));
  return uniq([...unread.map(({ author }) => author), ...onPull]).map(
    (login) =>
      `The forge does not tell this token whether ${login} is a maintainer, so their comment went unread. Approve the pull request, or use an admin's token.`,
  );
}

function asHeard(remark: Omit<HeardRemark, 'digest'>): HeardRemark {
  return {
    ...remark,
    body: clip(visibleText(remark.body).trim(), LONGEST_REMARK),
    digest: digest(remark.body).slice(0, 16),
  };
}

/** A bot's word is only something for the reviewer to check, and one that never tires is not asked about for ever. */
async function takeInClaims(run: Run, present: Remark[]): Promise<void> {
  const { state } = run;
  const claims = present.slice(-MOST_CLAIMS).map(asHeard);
  const isNew = claims.some(({ digest }) => !state.claims.some((known) => known.digest === digest));
  if (!isNew && claims.length === state.claims.length) return;
  const asksAgain = isNew && state.approved && state.reviewsForClaims < MOST_REVIEWS_FOR_CLAIMS;
  if (isNew && state.approved && !asksAgain)
    await run.note(
      `A review bot has asked for changes once more. After ${MOST_REVIEWS_FOR_CLAIMS} such reviews, that went unread.`,
    );
  await run.record({ type: 'claimed', claims, asksAgain });
}

async function takeIn(run: Run, present: Remark[], pull: number | undefined): Promise<void> {
  const { state } = run;
  const remarks = compact([...present, sayAsRemark(run)])
    .map(asHeard)
    .filter(
      ({ id, body, digest }) => body && !state.remarks.some((known) => known.id === id && known.digest === digest),
    );
  const gone = state.remarks
    .filter(({ id, place }) => place !== 'say' && !present.some((remark) => remark.id === id))
    .map(({ id }) => id);
  if (remarks.length + gone.length === 0) return;

  // Before any work, a remark is simply part of the task.
  const isUnderWay = state.rounds.length > 0 || state.position?.work !== state.position?.base;
  const isEdited = (id: string): boolean => state.remarks.some((known) => known.id === id);
  const news = remarks.filter(({ id }) => isUnderWay && (isEdited(id) || !state.answeredComments.includes(id)));
  // These plainly ask for work. Of the others the reviewer is asked first, so that thanks cost no implementer's turn.
  const orders = news.filter(({ place }) => place === 'change_request' || place === 'say');
  const text = 'A maintainer has written. Their words are under "What the maintainers say". Do what they ask.';
  const feedback: Feedback | undefined =
    orders.length > 0 ? { cause: 'maintainer', text, commentIds: orders.map(({ id }) => id) } : undefined;
  await run.record({ type: 'heard', remarks, news: news.map(({ id }) => id), gone, feedback, pull });
}

/** The same command may be run again after a fault, but the same words may also answer a later question. */
export function sayAsRemark({ state, journal, options }: Run): Omit<HeardRemark, 'digest'> | undefined {
  const { say: body } = options;
  if (!body?.trim()) return undefined;
  const askedBefore = state.questions.length - journal.recent.filter(({ type }) => type === 'gave_up').length;
  return { id: `say-${askedBefore}-${digest(body).slice(0, 8)}`, author: 'The maintainer', place: 'say', body };
}
