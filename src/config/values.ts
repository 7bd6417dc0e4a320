// Kinds of value in settings. Each takes the text of a flag or variable as well as its YAML form.
import path from 'node:path';
import parseDuration from 'parse-duration';
import * as z from 'zod';
import { hostPatternOf } from '../support/hosts.ts';

const DURATION_HELP = 'expected a duration with a unit, such as 90s, 30m or 1h 30m';
/** Node's timers overflow a little past this. */
const LONGEST_DURATION = 24 * 24 * 3_600_000;

export function number(rule: z.ZodNumber, expected: string): z.ZodType<number> {
  const error = `expected ${expected}`;
  return z
    .union([z.number(), z.string()], { error })
    .transform((value) => (String(value).trim() === '' ? Number.NaN : Number(value)))
    .refine((value) => rule.safeParse(value).success, { error });
}

export function wholeNumber(least: number): z.ZodType<number> {
  return number(z.int().min(least), `a whole number, ${least} or more`);
}

/** In milliseconds. A bare number could mean any unit, and `1,5h` or `1:30` would be misread. */
export const duration: z.ZodType<number> = z
  .union([z.string(), z.literal(0)], { error: DURATION_HELP })
  .transform((value) => (/^0$|^[^,:]*[a-z]\.?\s*$/i.test(String(value)) ? (parseDuration(String(value)) ?? -1) : -1))
  .refine((milliseconds) => milliseconds >= 0, { error: DURATION_HELP })
  .refine((milliseconds) => milliseconds <= LONGEST_DURATION, { error: 'expected at most 24 days' });

export const deadline: z.ZodType<number> = duration.refine((value) => value !== 0, { error: 'expected more than 0' });

export const flag: z.ZodType<boolean> = z.union([z.boolean(), z.stringbool()], { error: 'expected true or false' });

export const text: z.ZodType<string> = z.string({ error: 'expected text' }).trim().min(1, { error: 'expected text' });

/** From the repository's root, which is `.`. */
export const folder: z.ZodType<string> = text
  .transform((dir) => path.posix.join('.', dir.replaceAll('\\', '/'), '.'))
  .refine((dir) => !/^\.\.(?:\/|$)/.test(dir), { error: 'expected a folder inside the repository' });

/** Commas inside braces belong to a glob. */
export const list: z.ZodType<string[]> = z
  .union([z.array(z.string()), z.string()], { error: 'expected a list, such as [a, b]' })
  .transform((value) => (Array.isArray(value) ? value : value.split(/,(?![^{]*\})/)))
  .transform((items) => items.map((item) => item.trim()).filter(Boolean));

/** Each as `host`, `*.host` or `host:port`. An address that was pasted whole stands for its host. */
export const hosts: z.ZodType<string[]> = list
  .transform((items) => items.map((item) => (item === '*' ? item : (hostPatternOf(item) ?? ''))))
  .refine((patterns) => patterns.every(Boolean), {
    error: 'expected hosts such as api.example.com, "*.example.org" or localhost:5432 (with its port), or "*"',
  });

/** A shell command. `false` turns a detected one off, which is written as the empty command. */
export const command: z.ZodType<string> = z
  .union([z.string(), z.boolean()], { error: 'expected a shell command, or false for none' })
  .transform((value) => (value === false ? '' : String(value).trim()));
