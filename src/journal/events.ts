// The events that every journal has: what a turn records about itself, and the ways that work stops short.
import * as z from 'zod';
import { mask } from '../support/mask.ts';

/** Text from an agent or a command. It is masked on the way in, so no record of it holds a secret. */
export const prose = z.string().overwrite(mask);

const roleSchema = z.enum(['implementer', 'reviewer', 'optimizer', 'planner']);

/** What one attempt at a turn cost. Tokens and dollars are absent where the agent did not report them. */
export const spentSchema = z.object({
  agent: z.string(),
  role: roleSchema,
  round: z.number(),
  seconds: z.number(),
  tokens: z.number().optional(),
  usd: z.number().optional(),
  /** The agent reported no dollars, so they come from its tokens and its model's list price. */
  isEstimate: z.boolean().optional(),
  /** The model, where that has no known price either. */
  unpriced: z.string().optional(),
});

export function event<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

/** What a turn records about itself, in a run and in `optimize` alike. */
export const turnEventSchema = z.discriminatedUnion('type', [
  event('turn_started', { round: z.number(), role: roleSchema, agent: z.string() }),
  event('attempt_failed', { reason: prose, spent: spentSchema }),
  event('waiting', { what: prose }),
  event('noted', { text: prose, refusedHosts: z.array(prose).optional() }),
]);

/** `refused` is exit 2, where nothing was started; it has no row in results.tsv. */
export const STOPS = ['needs_human', 'aborted', 'interrupted', 'refused'] as const;

export type TurnEvent = z.infer<typeof turnEventSchema>;

export interface Stop {
  outcome: (typeof STOPS)[number];
  note: string;
}
