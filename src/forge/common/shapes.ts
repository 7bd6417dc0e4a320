import * as z from 'zod';

// Servers differ in what they leave out, so a shape requires only the fields that we cannot do without.

/** Text that may be absent. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** An account as its login: empty for one that was deleted. */
export const login = z
  .object({ login: text })
  .nullish()
  .transform((account) => account?.login ?? '');

/** A list that may be absent. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

export const labelNames = listOf(z.union([z.string(), z.object({ name: text }).transform((label) => label.name)]));

export interface Writer {
  author: string;
  isBot: boolean;
}

/** An account as the writer of a comment or a review. */
export const writer: z.ZodType<Writer> = z
  .object({ login: text, type: text })
  .nullish()
  .transform((account) => {
    const author = account?.login ?? '';
    return { author, isBot: account?.type === 'Bot' || author.endsWith('[bot]') || author === 'gitea-actions' };
  });

/** Under both servers' limits, with room for Gitea's draft prefix. */
export const TITLE_LIMIT = 250;

/** The most that GitHub takes in the body of a comment or a pull request. */
export const BODY_LIMIT = 65_536;
