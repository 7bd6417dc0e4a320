import * as z from 'zod';
import { Refusal } from './errors.ts';

/** Checks what a person wrote. The refusal lists the problems under `heading`. */
export function validate<Value>(schema: z.ZodType<Value>, data: unknown, heading: string, remedy: string): Value {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new Refusal(`${heading}:\n${z.prettifyError(parsed.error)}`, remedy);
}
