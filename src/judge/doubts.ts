// A doubt is something that a verifier found, which vetoes until somebody accepts it.
import * as z from 'zod';
import { prose } from '../journal/events.ts';
import { digest } from '../support/text.ts';

export const doubtSchema = z.object({
  /** Such as `test-2`. The judge numbers them, afresh for each candidate. */
  id: z.string().default(''),
  kind: z.string(),
  /** One sentence, which names the file and, for code, the function. */
  text: prose,
  /** Code or output, to be shown as it is. */
  detail: prose.default(''),
  /** The program that found it, for agents to read. */
  source: prose.optional(),
  /** What its author can do about it. */
  remedy: prose.default(''),
  /** When a reviewer may accept one of its kind. */
  acceptIf: z.string().default(''),
  /** From `covering`. An acceptance lasts for as long as this stays the same. */
  covers: z.string(),
  place: z
    .object({ file: prose, name: prose.optional(), lines: z.tuple([z.number(), z.number()]).optional() })
    .optional(),
  /** A reviewer who accepts it must quote the words that ask for it. */
  needsQuote: z.boolean().optional(),
  /** It shows that behavior changes, so no reviewer who says otherwise can accept it. */
  isBehavior: z.boolean().optional(),
  /** Why only a maintainer can accept it. */
  beyondReviewer: prose.optional(),
  /** Nothing of the change is installed or run until it is accepted. */
  barsRunning: z.boolean().optional(),
  /** Something is broken, and not only unproven. */
  isFault: z.boolean().optional(),
});

export const acceptanceSchema = z.object({
  covers: z.string(),
  by: z.enum(['reviewer', 'maintainer']),
  name: prose,
  round: z.number(),
  reason: prose,
  asked: prose.optional(),
});

export type Acceptance = z.infer<typeof acceptanceSchema>;
export type Raised = Omit<z.input<typeof doubtSchema>, 'id'>;
/** `accepted` is worked out from a dossier's acceptances, and never stored. */
export type Doubt = z.infer<typeof doubtSchema> & { accepted?: Acceptance | undefined };

/** A doubt with more parts is a graver form of one with only its first: it takes its place, and accepting it accepts both. */
export function covering(...parts: unknown[]): string {
  return parts.map((part) => `${digest(JSON.stringify(part ?? null)).slice(0, 16)}.`).join('');
}

export function acceptanceOf(doubt: Doubt, acceptances: Acceptance[], keepsBehavior: boolean): Acceptance | undefined {
  const isReviewers = !doubt.beyondReviewer && !(doubt.isBehavior && keepsBehavior);
  return acceptances.findLast(
    ({ covers, by }) => covers.startsWith(doubt.covers) && (by === 'maintainer' || isReviewers),
  );
}

/** Gives each doubt its id, counting on from those of `earlier`. */
export function numbered<Found extends { doubts: Doubt[] }>(results: Found[], earlier: Found[]): Found[] {
  const all = results.flatMap(({ doubts }) => doubts);
  const given = earlier.flatMap(({ doubts }) => doubts).map(({ kind }) => kind);
  const lighterThan = (doubt: Doubt): Doubt[] =>
    all.filter(({ covers }) => covers !== doubt.covers && doubt.covers.startsWith(covers));
  const replaced = new Set(all.flatMap(lighterThan));
  const number = (doubt: Doubt): Doubt => {
    given.push(doubt.kind);
    const id = `${doubt.kind}-${given.filter((kind) => kind === doubt.kind).length}`;
    return { ...doubt, id, ...(lighterThan(doubt).some(({ isFault }) => isFault) && { isFault: true }) };
  };
  return results.map((result) => ({
    ...result,
    doubts: result.doubts.filter((doubt) => !replaced.has(doubt)).map(number),
  }));
}

/** Its first line stands alone. */
export function describeDoubt({ text, detail, beyondReviewer }: Doubt): string {
  const limit = beyondReviewer && `${beyondReviewer} So only a maintainer can accept this.`;
  return [text, detail, limit].filter(Boolean).join('\n');
}

export function doubtForAuthor(doubt: Doubt): string {
  return [describeDoubt(doubt), doubt.remedy, doubt.source].filter(Boolean).join('\n');
}

export function describeAcceptance({ by, name, reason, asked }: Acceptance): string {
  const who = by === 'reviewer' ? `the reviewer, ${name}` : name;
  return `Accepted by ${who}: ${reason}${asked ? ` Asked for in the words "${asked}".` : ''}`;
}
