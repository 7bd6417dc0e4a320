// The parts that we read of the JSON-RPC traffic that acpx prints.
import { attempt } from 'es-toolkit';
import * as z from 'zod';

/** Agents differ, and one odd field must not cost the rest of the line. */
function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

const diffSchema = z.object({ path: maybe(z.string()), newText: maybe(z.string()) });

const toolCallSchema = z.object({
  toolCallId: maybe(z.string()),
  title: maybe(z.string()),
  status: maybe(z.string()),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
});

const codexSchema = z.object({
  threadStatus: maybe(z.object({ type: z.string() })),
  /** One that Codex is about to retry. */
  error: maybe(z.object({ message: z.string(), additionalDetails: maybe(z.string()) })),
});

const updateSchema = toolCallSchema.extend({
  sessionUpdate: z.string(),
  messageId: maybe(z.string()),
  /** A piece of a message, or a tool call's edits. */
  content: maybe(z.union([z.object({ text: z.string() }), z.array(diffSchema)])),
  /** The tokens of the latest request and its answer. */
  used: maybe(z.number()),
  cost: maybe(z.object({ amount: z.number(), currency: z.literal('USD') })),
  _meta: maybe(
    z.object({
      codex: maybe(codexSchema),
      terminal_output_delta: maybe(z.object({ data: z.string() })),
    }),
  ),
});

const errorSchema = z.object({
  code: z.number(),
  message: z.string(),
  data: maybe(
    z.preprocess(
      (data) => (typeof data === 'string' ? { message: data } : data),
      z.object({ message: maybe(z.string()), errorKind: maybe(z.string()), codexErrorInfo: maybe(z.string()) }),
    ),
  ),
});

const tokens = maybe(z.number());
/** The protocol and the adapters' own accounts each have their names for the cache's tokens. */
const usageSchema = z
  .object({
    ...{ totalTokens: tokens, inputTokens: tokens, outputTokens: tokens },
    ...{
      cachedReadTokens: tokens,
      cachedInputTokens: tokens,
      cachedWriteTokens: tokens,
      cacheWriteInputTokens: tokens,
    },
  })
  .transform((counts) => {
    const { totalTokens, inputTokens, outputTokens: output = 0 } = counts;
    const cacheRead = counts.cachedReadTokens ?? counts.cachedInputTokens ?? 0;
    const cacheWrite = counts.cachedWriteTokens ?? counts.cacheWriteInputTokens ?? 0;
    const total = totalTokens ?? (inputTokens === undefined ? undefined : inputTokens + output);
    return { total, input: Math.max(0, (total ?? 0) - output - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
  });

/** With what subagents used, which the protocol's own count leaves out. */
const quotaSchema = z.object({ model_usage: z.array(z.object({ model: z.string(), token_count: usageSchema })) });

const sessionSchema = z.object({
  models: maybe(z.object({ currentModelId: z.string() })),
  configOptions: maybe(z.array(z.object({ id: z.string(), currentValue: z.unknown().optional() }))),
});

const lineSchema = z.object({
  id: z.unknown().optional(),
  method: maybe(z.string()),
  params: maybe(z.object({ update: maybe(updateSchema), toolCall: maybe(toolCallSchema) })),
  result: maybe(
    sessionSchema.extend({
      stopReason: maybe(z.string()),
      usage: maybe(usageSchema),
      _meta: maybe(z.object({ quota: maybe(quotaSchema) })),
    }),
  ),
  error: maybe(errorSchema),
});

export type Update = z.infer<typeof updateSchema>;
export type RpcError = z.infer<typeof errorSchema>;
export type Line = z.infer<typeof lineSchema>;

export function parseLine(text: string): Line | undefined {
  const [, line] = attempt(() => lineSchema.parse(JSON.parse(text)));
  return line ?? undefined;
}
