// The parts that we read of the JSON-RPC traffic that acpx prints.
import * as z from 'zod';

/** Agents differ, and one odd field must not cost the rest of the line. */
function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

const updateSchema = z.object({
  sessionUpdate: z.string(),
  messageId: maybe(z.string()),
  content: maybe(z.object({ text: z.string() })),
  title: maybe(z.string()),
  status: maybe(z.string()),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
  cost: maybe(z.object({ amount: z.number(), currency: z.literal('USD') })),
  _meta: maybe(z.object({ codex: z.object({ threadStatus: z.object({ type: z.string() }) }) })),
});

const errorSchema = z.object({
  code: z.number(),
  message: z.string(),
  data: maybe(
    z.object({ errorKind: maybe(z.string()), codexErrorInfo: z.unknown().optional(), acpxCode: maybe(z.string()) }),
  ),
});

const usageSchema = z.object({
  totalTokens: maybe(z.number()),
  inputTokens: maybe(z.number()),
  outputTokens: maybe(z.number()),
});

const lineSchema = z.object({
  id: z.unknown().optional(),
  method: maybe(z.string()),
  params: maybe(z.object({ update: maybe(updateSchema), toolCall: maybe(z.object({ title: maybe(z.string()) })) })),
  result: maybe(z.object({ stopReason: z.string(), usage: maybe(usageSchema) })),
  error: maybe(errorSchema),
});

export type Update = z.infer<typeof updateSchema>;
export type RpcError = z.infer<typeof errorSchema>;
export type Line = z.infer<typeof lineSchema>;

export function parseLine(text: string): Line | undefined {
  try {
    return lineSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
