import { fenced } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';
import type { Exit } from '../workspace/process.ts';
import type { Answer, Failure } from './agent.ts';
import { type Line, parseLine, type RpcError, type Update } from './protocol.ts';

const AUTHENTICATION_REQUIRED = -32000;
const INTERNAL_ERROR = -32603;
const TIMED_OUT = -32070;
const DENIED_SOMETHING = 5;
/** Sending the same request again would not help these. */
const LASTING_ERRORS = ['unknown', 'invalid_request', 'model_not_found', 'max_output_tokens'];
/** Of a longer message, the end is kept: that is where a verdict is. */
const LONGEST_MESSAGE = 1_000_000;

/** Follows one acpx session line by line, writing a readable transcript and keeping only what decides the answer. */
export class Session {
  private readonly transcribe: (text: string) => void;
  private readonly onActivity: (title: string) => void;
  private message = '';
  private messageId: string | undefined;
  /** Held back until the message ends, so that a secret split across chunks is still masked. */
  private unwritten = '';
  private interrupted = false;
  private prompted = false;
  private systemError = false;
  private stderr = '';
  private asked: string | undefined;
  private result: Line['result'];
  private error: (RpcError & { fromAgent: boolean }) | undefined;
  private usd: number | undefined;

  constructor(transcribe: (text: string) => void, onActivity: (title: string) => void) {
    this.transcribe = transcribe;
    this.onActivity = onActivity;
  }

  readStdout(lines: string): void {
    for (const text of lines.split('\n')) {
      const line = text ? parseLine(text) : undefined;
      if (!line) continue;
      if (line.method === 'session/prompt') this.prompted = true;
      if (line.method === 'session/request_permission') this.asked = line.params?.toolCall?.title ?? 'a tool';
      if (line.params?.update) this.update(line.params.update);
      if (line.result) this.result = line.result;
      if (!line.error) continue;
      this.section(`**Error ${line.error.code}:** ${line.error.message}`);
      // acpx may restate the agent's error in its own words, with no id.
      const fromAgent = line.id !== null && line.id !== undefined && this.prompted;
      if (fromAgent || !this.error?.fromAgent || line.error.code === TIMED_OUT)
        this.error = { ...line.error, fromAgent };
    }
  }

  readStderr(lines: string): void {
    this.stderr = (this.stderr + lines).slice(-2000);
    this.section(fenced(lines));
  }

  flush(): void {
    if (this.unwritten) this.transcribe(`${this.unwritten}\n\n`);
    this.unwritten = '';
  }

  answer(exit: Exit): Answer {
    const { totalTokens, inputTokens, outputTokens } = this.result?.usage ?? {};
    const summed = inputTokens === undefined ? undefined : inputTokens + (outputTokens ?? 0);
    return { message: this.message, failure: this.failure(exit), tokens: totalTokens ?? summed, usd: this.usd };
  }

  /** From the protocol alone: an answer that talks about rate limits is an answer, and exit 0 proves nothing. */
  private failure({ code, timedOut }: Exit): Failure | undefined {
    const stopReason = this.result?.stopReason;
    if (timedOut || this.error?.code === TIMED_OUT)
      return { kind: 'timeout', detail: 'it ran out of time (timeouts.agent)' };
    if (this.error && !stopReason) return { kind: kindOf(this.error), detail: this.error.message };
    if (this.systemError) return { kind: 'api', detail: clip(this.message, 500) || 'the model API failed' };
    if (stopReason === 'end_turn' && (code === 0 || code === DENIED_SOMETHING)) return undefined;
    if (code === DENIED_SOMETHING)
      return { kind: 'unusable', detail: `it was refused "${this.asked}" and gave no answer` };
    if (!this.prompted && this.stderr.startsWith('bwrap:')) return { kind: 'environment', detail: this.stderr.trim() };
    const how = stopReason
      ? `it stopped early (${stopReason})`
      : `it ended without an answer (exit ${code ?? 'by signal'})`;
    return { kind: 'crash', detail: `${how} ${this.stderr}`.trim() };
  }

  private update(update: Update): void {
    if (update.cost) this.usd = update.cost.amount;
    if (update._meta?.codex.threadStatus.type === 'systemError') this.systemError = true;
    if (update.sessionUpdate === 'agent_message_chunk') this.say(update.content?.text ?? '', update.messageId);
    if (!update.sessionUpdate.startsWith('tool_call')) return;
    if (update.sessionUpdate === 'tool_call') this.interrupted = true;
    if (update.title) {
      this.onActivity(update.title);
      this.section(`**Tool:** ${oneLine(update.title)}`);
    }
    for (const detail of [update.rawInput, update.rawOutput]) {
      const text = typeof detail === 'string' ? detail : JSON.stringify(detail ?? {}, null, 1);
      if (text && text !== '{}') this.section(fenced(text));
    }
  }

  /** The final message is the chunks of the last message id; from an agent that gives no ids, those after its last tool call. */
  private say(text: string, messageId: string | undefined): void {
    const isAdapterNotice = messageId === undefined && this.messageId !== undefined;
    if (isAdapterNotice) {
      this.section(text);
      return;
    }
    if (messageId === undefined ? this.interrupted : messageId !== this.messageId) {
      this.flush();
      this.message = '';
    }
    this.messageId = messageId;
    this.interrupted = false;
    this.message += text;
    this.unwritten += text;
    if (this.message.length > 2 * LONGEST_MESSAGE) this.message = this.message.slice(-LONGEST_MESSAGE);
    if (this.unwritten.length > LONGEST_MESSAGE) this.flush();
  }

  private section(text: string): void {
    this.flush();
    this.transcribe(`${text}\n\n`);
  }
}

function kindOf({ code, data, fromAgent }: RpcError & { fromAgent: boolean }): Failure['kind'] {
  if (code === AUTHENTICATION_REQUIRED || data?.errorKind === 'authentication_failed') return 'login';
  if (data?.errorKind === 'billing_error' || data?.codexErrorInfo === 'usageLimitExceeded') return 'quota';
  return fromAgent && code === INTERNAL_ERROR && !LASTING_ERRORS.includes(data?.errorKind ?? '') ? 'api' : 'crash';
}
