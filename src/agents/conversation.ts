import { noop, sumBy } from 'es-toolkit';
import { LONGEST_LINE } from '../exec/pipe.ts';
import type { Exit } from '../exec/process.ts';
import { fenced } from '../support/markdown.ts';
import { mask } from '../support/mask.ts';
import { oneLine } from '../support/text.ts';
import type { AgentAnswer, Failure } from './agent.ts';
import { type Line, parseLine, type RpcError, type Update } from './protocol.ts';
import { TokenTally } from './token-tally.ts';
import { Transcript } from './transcript.ts';

const AUTHENTICATION_REQUIRED = -32000;
const INTERNAL_ERROR = -32603;
const TIMED_OUT = -32070;
const DENIED_SOMETHING = 5;
/** Of a longer message, the end is kept: that is where a verdict is. */
const LONGEST_MESSAGE = 1_000_000;

/** With images, the echo of our prompt can be so long that it arrives in pieces, none of which parses. */
const PROMPT_ECHO = /^\{"jsonrpc":"2\.0","id":\d+,"method":"session\/prompt"/;

/** By Claude's `errorKind` or Codex's `codexErrorInfo`. A `crash` here is a request that would only fail again. */
const KINDS: [Failure['kind'], string[]][] = [
  ['login', ['authentication_failed', 'oauth_org_not_allowed', 'verification_required', 'cloud_credential_error']],
  ['quota', ['billing_error', 'account_on_hold', 'usageLimitExceeded']],
  ['crash', ['unknown', 'invalid_request', 'model_not_found', 'max_output_tokens']],
];
/** Claude gives a subscription's limit the kind of a passing 429. Only the text of its error tells them apart. */
const CLAUDE_USAGE_LIMIT =
  /^Internal error: (?:You've (?:hit|reached) your|You're out of|Your (?:org is out of|seat type|usage allocation|group's usage)|[\w .]+ requires usage credits)/;
/** Codex's adapter reports a failed request with no kind at all. */
const CODEX_BAD_REQUEST = /^unexpected status 4(?!08|29)|"invalid_request_error"/;
/** Neither adapter gives it a kind. The last words are those of the APIs, which other agents pass on. */
const OVERFLOW =
  /prompt is too long|ran out of room in the model's context|context_length_exceeded|maximum context length|exceeds the context window/i;

/** Follows one `acpx exec` line by line, writing a readable transcript and keeping only what decides the answer. */
export class Conversation {
  /** Whether the model has got as far as using a tool. */
  hasWorked = false;
  private readonly transcript: Transcript;
  private readonly tally = new TokenTally();
  /** Whether the pieces that arrive are the rest of a line that is too long to read. */
  private isSkipping = false;
  private message = '';
  private messageId: string | undefined;
  /** The last text without a message id, which from Codex is the adapter's and not the model's. */
  private notice = '';
  private interrupted = false;
  private prompted = false;
  private systemError = false;
  private stderr = '';
  private asked: string | undefined;
  private result: Line['result'];
  private error: (RpcError & { fromAgent: boolean }) | undefined;
  private usd: number | undefined;

  constructor(
    transcribe: (text: string) => void = noop,
    private readonly onActivity: (title: string) => void = noop,
    /** The one that was asked for, until the agent names its own. */
    private model?: string | undefined,
  ) {
    this.transcript = new Transcript(transcribe);
  }

  readStdout(lines: string): void {
    const texts = lines.split('\n').slice(this.isSkipping ? 1 : 0);
    this.isSkipping &&= texts.length === 0;
    for (const text of texts) {
      if (PROMPT_ECHO.test(text)) this.prompted = true;
      const line = text ? parseLine(text) : undefined;
      if (!line && text.length > LONGEST_LINE) this.skip(text, lines.endsWith('\n'));
      if (!line) continue;
      if (line.method === 'session/prompt') this.prompted = true;
      if (line.method === 'session/request_permission') this.asked = line.params?.toolCall?.title ?? 'a tool';
      if (line.params?.update) this.update(line.params.update);
      if (line.result) this.takeResult(line.result);
      if (!line.error) continue;
      this.transcript.endMessage();
      this.transcript.note(`**Error ${line.error.code}:** ${detailOf(line.error)}`);
      // acpx may restate the agent's error in its own words, with no id.
      const fromAgent = line.id !== null && line.id !== undefined && this.prompted;
      if (fromAgent || !this.error?.fromAgent || line.error.code === TIMED_OUT)
        this.error = { ...line.error, fromAgent };
    }
  }

  readStderr(lines: string): void {
    this.stderr = (this.stderr + mask(lines)).slice(-2000);
    this.transcript.note(fenced(lines));
  }

  flush(): void {
    this.transcript.flush();
  }

  answer(exit: Exit): AgentAnswer {
    const failure = this.failure(exit);
    const isOverflow = (failure?.kind === 'api' || failure?.kind === 'crash') && OVERFLOW.test(failure.detail);
    const { message, usd } = this;
    if (!isOverflow) return { message, failure, usd, ...this.spent(this.tally.all, this.result) };
    // A conversation that grew too long may do better afresh. Codex books the whole window as spent, which it is not.
    const kind = this.hasWorked ? 'crash' : 'overflow';
    return { message, failure: { ...failure, kind }, usd, ...this.spent(this.tally.answered) };
  }

  private takeResult(result: NonNullable<Line['result']>): void {
    const chosen =
      result.configOptions?.find(({ id }) => id === 'model')?.currentValue ?? result.models?.currentModelId;
    if (typeof chosen === 'string') this.model = chosen;
    if (result.stopReason) this.result = result;
  }

  /** By the fullest account that the agent gave. */
  private spent(tallied: number | undefined, result?: Line['result']): Pick<AgentAnswer, 'tokens' | 'usage'> {
    const { model } = this;
    const byModel = (result?._meta?.quota?.model_usage ?? []).map((row) => ({ model: row.model, ...row.token_count }));
    const whole = result?.usage?.total === undefined ? { total: tallied, input: tallied ?? 0 } : result.usage;
    const tokens = sumBy(byModel, ({ total = 0 }) => total);
    if (tokens > 0 && tokens >= (result?.usage?.total ?? 0)) return { tokens, usage: byModel };
    return { tokens: whole.total, usage: whole.total ? [{ model, ...whole }] : undefined };
  }

  /** Notes a line of which `start` is the first piece. */
  private skip(start: string, isWhole: boolean): void {
    this.isSkipping = !isWhole;
    if (PROMPT_ECHO.test(start)) return;
    const fieldOf = (name: string): string | undefined =>
      new RegExp(`"${name}":"([^"\\\\]*)`).exec(start.slice(0, 2000))?.[1];
    const note = `[More than ${LONGEST_LINE / 1e6} MB in one message, which is left out.]`;
    const [sessionUpdate = '', toolCallId, title] = ['sessionUpdate', 'toolCallId', 'title'].map(fieldOf);
    if (sessionUpdate.startsWith('tool_call')) this.update({ sessionUpdate, toolCallId, title } as Update);
    this.transcript.leaveOut(toolCallId, note);
  }

  /** From the protocol alone: an answer that talks about rate limits is an answer, and exit 0 proves nothing. */
  private failure({ code, timedOut }: Exit): Failure | undefined {
    const stopReason = this.result?.stopReason;
    if (timedOut || this.error?.code === TIMED_OUT)
      return { kind: 'timeout', detail: 'it ran out of time (timeouts.agent)' };
    if (this.error && !stopReason) return { kind: kindOf(this.error), detail: detailOf(this.error) };
    if (this.systemError) {
      const kind = CODEX_BAD_REQUEST.test(this.notice) ? 'crash' : 'api';
      return { kind, detail: brief(this.notice) || 'the model API failed' };
    }
    if (stopReason === 'end_turn' && (code === 0 || code === DENIED_SOMETHING)) return undefined;
    // One approved read makes acpx exit 0, whatever else it denied.
    if (this.asked && (code === DENIED_SOMETHING || stopReason === 'cancelled'))
      return { kind: 'unusable', detail: `it was refused "${brief(this.asked)}" and gave no answer` };
    if (!this.prompted && this.stderr.startsWith('bwrap:')) return { kind: 'environment', detail: brief(this.stderr) };
    const how = stopReason
      ? `it stopped early (${stopReason})`
      : `it ended without an answer (exit ${code ?? 'by signal'})`;
    return { kind: 'crash', detail: `${how} ${this.stderr}`.trim() };
  }

  private update(update: Update): void {
    const { sessionUpdate, content, title } = update;
    if (update.cost) this.usd = update.cost.amount;
    this.tally.read(update);
    const { threadStatus, error } = update._meta?.codex ?? {};
    if (error) this.transcript.note(brief(`${error.message} ${error.additionalDetails ?? ''}`));
    const thread = threadStatus?.type;
    // A thread that is active again was asked to carry on.
    if (thread === 'systemError' || thread === 'active') this.systemError = thread === 'systemError';
    if (sessionUpdate === 'agent_message_chunk' && content && 'text' in content)
      this.say(content.text, update.messageId);
    if (sessionUpdate === 'tool_call') {
      this.interrupted = true;
      this.transcript.endMessage();
    }
    if (!sessionUpdate.startsWith('tool_call')) return;
    if (update.status === 'completed') this.hasWorked = true;
    if (title) this.onActivity(title);
    this.transcript.tool(update);
  }

  /** The final message is the chunks of the last message id; from an agent that gives no ids, those after its last tool call. */
  private say(text: string, messageId: string | undefined): void {
    if (messageId === undefined) this.notice = text;
    if (messageId === undefined && this.messageId !== undefined) {
      this.transcript.note(text);
      return;
    }
    if (messageId === undefined ? this.interrupted : messageId !== this.messageId) {
      this.transcript.endMessage();
      this.message = '';
    }
    this.messageId = messageId;
    this.interrupted = false;
    this.message += text;
    this.transcript.say(text);
    if (this.message.length > 2 * LONGEST_MESSAGE) this.message = this.message.slice(-LONGEST_MESSAGE);
  }
}

function kindOf({ code, message, data, fromAgent }: RpcError & { fromAgent: boolean }): Failure['kind'] {
  if (code === AUTHENTICATION_REQUIRED) return 'login';
  if (CLAUDE_USAGE_LIMIT.test(message)) return 'quota';
  const known = KINDS.find(([, names]) => names.includes(data?.errorKind ?? data?.codexErrorInfo ?? ''));
  return known?.[0] ?? (fromAgent && code === INTERNAL_ERROR ? 'api' : 'crash');
}

function detailOf({ message, data }: RpcError): string {
  return brief(data?.message ?? message.replace(/^Internal error: /, ''));
}

function brief(text: string): string {
  return oneLine(mask(text), 500);
}
