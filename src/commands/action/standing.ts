// What our comment tells the next job, so that it can decide whether a remark resumes the run.

import { deflateSync, inflateSync } from 'node:zlib';
import MarkdownIt from 'markdown-it';
import * as z from 'zod';
import type { IssueSummary } from '../../forge/forge.ts';
import { type Offer, offerSchema } from '../../run/events.ts';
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
const standingSchema = z.object({
  approval: approvalSchema.optional(),
  outcome: z.string().optional(),
  offer: packedOffer.optional(),
});

export type Approval = z.infer<typeof approvalSchema>;
export type Standing = z.infer<typeof standingSchema>;

export function digestOf({ title, body }: IssueSummary): string {
  return digest(JSON.stringify([title, body]));
}

export function writeStanding({ offer, ...standing }: Standing): string {
  return `<!-- standing: ${JSON.stringify({ ...standing, offer: offer && pack(offer) })} -->`;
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
