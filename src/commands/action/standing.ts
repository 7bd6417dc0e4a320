// What our comment tells the next job, so that it can decide whether a remark resumes the run.

import { deflateSync, inflateSync } from 'node:zlib';
import { groupBy, omit, uniq } from 'es-toolkit';
import MarkdownIt from 'markdown-it';
import * as z from 'zod';
import type { IssueSummary } from '../../forge/forge.ts';
import { spentSchema } from '../../journal/events.ts';
import { type Spent, total } from '../../journal/spending.ts';
import { type Offer, offerSchema } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import { digest } from '../../support/text.ts';

const LONGEST_OFFER = 12_000;
const STANDING = /^<!-- standing: (\{.*\}) -->/;

/** Which text of the issue a writer vouched for, and when. */
const approvalSchema = z.object({ digest: z.string(), at: z.coerce.date() });
/** Packed, since it holds an agent's words, which could end the HTML comment. The pull request shows all of it. */
const packedOffer = z
  .string()
  .transform((packed): unknown => JSON.parse(inflateSync(Buffer.from(packed, 'base64')).toString()))
  .pipe(offerSchema);
/** What the jobs have used since a maintainer last granted the whole budget. One entry sums up each agent. */
const usedSchema = z.object({ rounds: z.number(), spending: z.array(spentSchema) });
const standingSchema = z.object({
  used: usedSchema.optional(),
  approval: approvalSchema.optional(),
  outcome: z.string().optional(),
  offer: packedOffer.optional(),
});

export type Approval = z.infer<typeof approvalSchema>;
export type Used = z.infer<typeof usedSchema>;
export type Standing = z.infer<typeof standingSchema>;

export function digestOf({ title, body }: IssueSummary): string {
  return digest(JSON.stringify([title, body]));
}

export function withThisJob({ rounds, spending }: Used, state: RunState): Used {
  const played = uniq(state.spending.flatMap(({ role, round }) => (role === 'implementer' ? round : [])));
  const alike = groupBy([...spending, ...state.spending], ({ agent, usd, unpriced }) =>
    JSON.stringify([agent, usd === undefined, unpriced]),
  );
  return {
    rounds: rounds + played.filter((round) => round <= state.rounds.length).length,
    spending: Object.values(alike).map((all) => ({ ...(all[0] as Spent), ...omit(total(all), ['isPartial']) })),
  };
}

export function writeStanding({ offer, ...standing }: Standing): string {
  // An agent names its own model.
  const json = JSON.stringify({ ...standing, offer: offer && pack(offer) }).replaceAll('>', '\\u003e');
  return `<!-- standing: ${json} -->`;
}

/** Probes and comparisons do not bind across machines. An offer that is too long even so needs its review again, or else is not kept. */
function pack(offer: Offer): string | undefined {
  const verdicts = offer.verdicts
    .slice(-1)
    .map((verdict) => ({ ...verdict, probes: undefined, comparisons: undefined }));
  return [verdicts, []]
    .map((kept) => deflateSync(JSON.stringify({ ...offer, verdicts: kept, reply: '' })).toString('base64'))
    .find((packed) => packed.length <= LONGEST_OFFER);
}

/** Empty for a comment that an edit has broken. */
export function readStanding(comment: string): Standing {
  const found = ownBlocks(comment).flatMap(
    ({ type, content }) => (type === 'html_block' && STANDING.exec(content)?.[1]) || [],
  );
  try {
    return standingSchema.parse(JSON.parse(found.at(-1) ?? '{}'));
  } catch {
    return {};
  }
}

/** Parsed as Markdown, so that a look-alike inside text that the comment quotes is only text. */
export function ownBlocks(comment: string): { type: string; info: string; content: string }[] {
  return new MarkdownIt({ html: true }).parse(comment, {}).filter(({ level }) => level === 0);
}
