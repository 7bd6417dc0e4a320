import * as z from 'zod';
import { prose } from '../journal/events.ts';

export const DIMENSIONS = ['correctness', 'tests', 'style', 'security', 'performance'] as const;
export const SEVERITIES = ['suggestion', 'minor', 'major', 'critical'] as const;

const statement = prose.trim().min(1);
const word = z.string().trim().toLowerCase();

const findingSchema = z.object({
  dimension: word.pipe(z.enum(DIMENSIONS)),
  severity: word.pipe(z.enum(SEVERITIES)),
  problem: statement,
  // These only help the reader, so an odd one (null, "40-42") is not worth another turn.
  file: statement.optional().catch(undefined),
  line: z.int().positive().optional().catch(undefined),
  fix: statement.optional().catch(undefined),
});

const claimSchema = z.object({ doubt: statement, reason: statement, asked: statement.optional().catch(undefined) });

function optionalList<Item>(item: z.ZodType<Item>): z.ZodOptional<z.ZodType<Item[] | undefined>> {
  return z.preprocess((items) => items ?? undefined, z.array(item).optional()).optional();
}

export const verdictSchema = z.object({
  summary: prose,
  changesBehavior: z.boolean(),
  requirements: z.array(z.object({ text: statement, met: z.boolean() })).min(1),
  findings: z.array(findingSchema),
  accepted: z
    .array(claimSchema)
    .nullish()
    .transform((accepted) => accepted ?? []),
  probes: optionalList(z.object({ file: statement, content: prose.nullish() })),
  comparisons: optionalList(z.object({ file: statement, content: prose.nullish(), run: statement })),
  withdrawnProbes: optionalList(z.object({ file: statement, reason: statement })),
});

export type Dimension = (typeof DIMENSIONS)[number];
export type Severity = (typeof SEVERITIES)[number];
export type Finding = z.infer<typeof findingSchema>;
export type Verdict = z.infer<typeof verdictSchema>;

/** The verdict is the last JSON object that carries this review's id. Anything else in the message is only text. */
export function readVerdict(message: string, reviewId: string): { value: Verdict } | { complaint: string } {
  const idAt = [...message.matchAll(/"reviewId"\s*:\s*"([^"\n]*)"/g)].findLast(([, id]) => id === reviewId)?.index;
  if (idAt === undefined) return { complaint: 'it held no JSON object whose "reviewId" is the Review-Id' };
  const object = objectAround(message, idAt);
  if (object?.reviewId !== reviewId) return { complaint: 'its verdict was not valid JSON' };
  const parsed = verdictSchema.safeParse(object);
  if (parsed.success) return { value: parsed.data };
  return { complaint: `its verdict was invalid:\n${z.prettifyError(parsed.error)}` };
}

/** The innermost JSON object that spans `position`. */
export function objectAround(text: string, position: number): Record<string, unknown> | undefined {
  const starts = [...text.slice(0, position + 1).matchAll(/\{(?=\s*")/g)].map((match) => match.index);
  for (const start of starts.reverse()) {
    const end = closingBrace(text, start);
    if (end < position) continue;
    try {
      return JSON.parse(text.slice(start, end + 1));
    } catch {
      // That brace was part of a sentence or a string; the object starts further back.
    }
  }
  return undefined;
}

function closingBrace(text: string, start: number): number {
  const tokens = /"(?:[^"\\\n]|\\.)*"|[{}]/g;
  tokens.lastIndex = start;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '{') depth += 1;
    if (token[0] === '}' && --depth === 0) return token.index;
  }
  return -1;
}
