// Codex's adapter counts only the main thread's tokens. Those of subagents are in the records that Codex keeps.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, uniqBy } from 'es-toolkit';
import * as z from 'zod';

const count = z.number().default(0);
const recordSchema = z.object({
  session_id: z.string(),
  thread_id: z.string(),
  response_id: z.string(),
  usage: z.object({
    total_tokens: count,
    cached_input_tokens: count,
    cache_write_input_tokens: count,
    output_tokens: count,
  }),
});

/** One for each request, as the adapter words its own `model_usage`. */
export function subagentUsage(codexHome: string, sessionId: unknown, since: number): object[] {
  const dir = path.join(codexHome, 'sessions');
  const names = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  const files = names
    .filter((name) => name.endsWith('.jsonl') && !name.includes(String(sessionId)))
    .map((name) => path.join(dir, name))
    .filter((file) => (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since);
  const requests = files
    .flatMap(requestsIn)
    .filter(({ session_id, thread_id }) => session_id === sessionId && thread_id !== sessionId);
  // A thread that was forked repeats its parent's records.
  return uniqBy(requests, ({ response_id }) => response_id).map(({ model, usage }) => ({
    model,
    token_count: {
      totalTokens: usage.total_tokens,
      cachedInputTokens: usage.cached_input_tokens,
      cacheWriteInputTokens: usage.cache_write_input_tokens,
      outputTokens: usage.output_tokens,
    },
  }));
}

function requestsIn(file: string): (z.infer<typeof recordSchema> & { model: string })[] {
  let model = '';
  const lines = fs.readFileSync(file, 'utf8').match(/^.{0,100}"type":"(?:turn_context|token_usage_record)".*/gm) ?? [];
  return lines.flatMap((line) => {
    const payload = attempt(() => JSON.parse(line).payload)[1];
    model = z.object({ model: z.string() }).safeParse(payload).data?.model ?? model;
    const record = recordSchema.safeParse(payload).data;
    return record ? { ...record, model } : [];
  });
}
