// What passes between us and the program that visits the pages.
import * as z from 'zod';

export const SIZES = ['desktop', 'phone'] as const;

export interface Plan {
  start: string;
  url: string;
  pages: string[];
  browser: string;
  /** For the server to answer, in milliseconds. */
  patience: number;
}

const visitSchema = z.object({
  page: z.string(),
  size: z.enum(SIZES),
  /** Why it did not load. */
  failure: z.string().optional(),
  /** Uncaught errors, and failed requests to its own server. */
  faults: z.array(z.string()),
  text: z.string(),
  /** A PNG, in base64. */
  picture: z.string().optional(),
});

export const tourSchema = z.union([
  z.object({ visits: z.array(visitSchema) }),
  z.object({ trouble: z.enum(['port', 'server', 'browser']), detail: z.string() }),
]);

export type Size = (typeof SIZES)[number];
export type Visit = z.infer<typeof visitSchema>;
export type Tour = z.infer<typeof tourSchema>;
