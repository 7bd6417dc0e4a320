import * as z from 'zod';
import { clip, oneLine } from '../../support/text.ts';
import type { Pull, PullContent } from '../forge.ts';
import { ownerAndRepo, type Server } from '../server.ts';
import { BODY_LIMIT, labelNames, login, TITLE_LIMIT, text } from './shapes.ts';

const endShape = z.object({
  ref: z.string(),
  label: text,
  sha: text,
  repo: z.object({ full_name: text }).nullish(),
});

export const pullShape = z.object({
  number: z.number(),
  node_id: text,
  html_url: text,
  user: login,
  title: text,
  body: text,
  state: z.string(),
  labels: labelNames,
  draft: z.boolean().nullish(),
  merged: z.boolean().nullish(),
  merged_at: text,
  merge_commit_sha: text,
  /** Null while GitHub works it out. */
  mergeable: z.boolean().nullish(),
  mergeable_state: text,
  head: endShape,
  base: endShape,
});

export function toPull(pull: z.infer<typeof pullShape>, { fork }: Server): Pull {
  const { head, base } = pull;
  const merged = Boolean(pull.merged || pull.merged_at);
  const origin = fork ?? base.repo?.full_name;
  const isForeign = head.repo === null || (head.repo && origin && head.repo.full_name !== origin);
  return {
    number: pull.number,
    url: pull.html_url,
    author: pull.user,
    title: pull.title,
    body: pull.body,
    draft: pull.draft ?? false,
    // Anyone can give a fork's branch the name of ours. No branch has a colon in its name.
    branch: isForeign ? `${head.repo?.full_name ?? 'deleted fork'}:${head.ref}` : head.ref,
    baseBranch: base.ref,
    head: head.sha,
    labels: pull.labels,
    state: merged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    // Before the merge, this field holds a trial commit.
    mergeCommit: (merged && pull.merge_commit_sha) || undefined,
  };
}

/** The fields that opening and editing share, cut to what the server takes. */
export function pullFields({ title, body, baseBranch }: PullContent): { title: string; body: string; base: string } {
  return { title: oneLine(title, TITLE_LIMIT), body: clip(body, BODY_LIMIT), base: baseBranch };
}

/** A branch of origin, as the server wants it named. */
export function headOf({ fork }: Server, branch: string): string {
  return fork ? `${ownerAndRepo(fork).owner}:${branch}` : branch;
}
