// Stands between acpx and an agent, and has the agent carry on in the same conversation after a rate limit.
// It also completes the agent's account of its tokens.
// Codex retries no 429 that lacks a retry-after, Claude none whose retry-after is long, and `acpx exec` prompts once.
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, noop } from 'es-toolkit';
import * as z from 'zod';
import { Conversation } from './conversation.ts';

const RATE_LIMIT = /\b429\b|rate limit/i;
const CARRY_ON = 'A rate limit interrupted you. Carry on from where you were, and answer as you were first asked to.';

const quotaSchema = z.looseObject({ model_usage: z.array(z.unknown()).default([]) });
const messageSchema = z.looseObject({
  id: z.unknown().optional(),
  method: z.string().optional(),
  params: z.looseObject({ sessionId: z.unknown().optional() }).optional(),
  result: z
    .looseObject({ usage: z.unknown().optional(), _meta: z.looseObject({ quota: quotaSchema.optional() }).nullish() })
    .optional(),
});

interface Ends {
  from: Readable;
  to: Writable;
}

interface Prompt {
  id: unknown;
  sessionId: unknown;
  conversation: Conversation;
  isRepeat: boolean;
}

/**
 * `pauses` are the waits, in milliseconds, for rate limits that come in a row. `unreported` gives the usage of a session
 * that the agent leaves out. Settles when the agent's output ends.
 */
export async function relay(
  client: Ends,
  agent: Ends,
  pauses: number[],
  unreported: (sessionId: unknown) => unknown[] = () => [],
): Promise<void> {
  /** Of every prompt so far. */
  const usage: unknown[] = [];
  let hasGap = false;
  let prompt: Prompt | undefined;
  let limitsInARow = 0;
  const cancelled = new AbortController();

  async function fromClient(line: string): Promise<void> {
    const { id, method, params } = parse(line);
    if (method === 'session/cancel') cancelled.abort();
    if (method === 'session/prompt') {
      prompt = { id, sessionId: params?.sessionId, conversation: new Conversation(), isRepeat: prompt?.id === id };
      prompt.conversation.readStdout(`${JSON.stringify({ id, method })}\n`);
    }
    await send(agent.to, line);
  }

  async function fromAgent(line: string): Promise<void> {
    prompt?.conversation.readStdout(line);
    const message = parse(line);
    if (!prompt || message.method || message.id !== prompt.id) return send(client.to, line);
    const quota = message.result?._meta?.quota;
    usage.push(...(quota?.model_usage ?? []));
    hasGap ||= !quota && prompt.conversation.answer({ code: 0, timedOut: false }).tokens !== undefined;
    if (await carriesOn(prompt)) return;
    // The agent's total covers only its last prompt. Without one, the tokens are added up request by request.
    if (prompt.isRepeat) delete message.result?.usage;
    if (quota) quota.model_usage = hasGap ? [] : [...usage, ...unreported(prompt.sessionId)];
    await send(client.to, asLine(message));
  }

  async function carriesOn({ id, sessionId, conversation }: Prompt): Promise<boolean> {
    const { failure } = conversation.answer({ code: 0, timedOut: false });
    if (conversation.hasWorked) limitsInARow = 0;
    const pause = pauses[limitsInARow++];
    if (failure?.kind !== 'api' || !RATE_LIMIT.test(failure.detail) || pause === undefined) return false;
    await sleep(pause, undefined, { signal: cancelled.signal }).catch(noop);
    if (cancelled.signal.aborted) return false;
    const params = { sessionId, prompt: [{ type: 'text', text: CARRY_ON }] };
    await fromClient(asLine({ jsonrpc: '2.0', id, method: 'session/prompt', params }));
    return true;
  }

  void eachLine(client.from, fromClient).finally(() => {
    cancelled.abort();
    agent.to.end();
  });
  await eachLine(agent.from, fromAgent);
}

/** Node's readline also breaks at U+2028, which JSON leaves unescaped. */
async function eachLine(stream: Readable, take: (line: string) => Promise<void>): Promise<void> {
  let pending = '';
  for await (const text of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const pieces = text.split('\n');
    pieces[0] = pending + pieces[0];
    pending = pieces.pop() ?? '';
    for (const line of pieces) await take(`${line}\n`);
  }
}

/** Waits for the reader, so that a flood of output does not pile up here. */
async function send(stream: Writable, line: string): Promise<void> {
  if (!stream.write(line)) await once(stream, 'drain');
}

function asLine(message: object): string {
  return `${JSON.stringify(message)}\n`;
}

function parse(line: string): z.infer<typeof messageSchema> {
  return attempt(() => messageSchema.parse(JSON.parse(line)))[1] ?? {};
}
