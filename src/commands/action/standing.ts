// What our comment tells the next job, so that it can decide whether a remark resumes the run.

import MarkdownIt from 'markdown-it';
import * as z from 'zod';
import type { IssueSummary } from '../../forge/forge.ts';
import { digest } from '../../support/text.ts';

const STANDING = /^<!-- standing: (\{.*\}) -->/;

/** Which text of the issue a writer vouched for, and when. */
const approvalSchema = z.object({ digest: z.string(), at: z.coerce.date() });
const standingSchema = z.object({ approval: approvalSchema.optional(), outcome: z.string().optional() });

export type Approval = z.infer<typeof approvalSchema>;
export type Standing = z.infer<typeof standingSchema>;

export function digestOf({ title, body }: IssueSummary): string {
  return digest(JSON.stringify([title, body]));
}

export function writeStanding(standing: Standing): string {
  return `<!-- standing: ${JSON.stringify(standing)} -->`;
}

/** Empty for the comment of an earlier version, and for one that an edit has broken. */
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
