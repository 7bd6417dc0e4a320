import type { Update } from './protocol.ts';

const MODEL_OUTPUT = ['agent_message_chunk', 'agent_thought_chunk', 'tool_call'];

/**
 * The tokens of a conversation that ends without a total, from the size that the agent reports for each request.
 * Claude reports as a request starts and as it ends, and both may repeat themselves. The report that follows the model's
 * output is the one that closes a request.
 */
export class TokenTally {
  private closed = 0;
  private lastClosed = 0;
  /** The size of a request that is still under way. */
  private open = 0;
  private hasOutput = false;

  /** Of the requests that were answered. */
  get answered(): number | undefined {
    return this.closed || undefined;
  }

  get all(): number | undefined {
    return this.closed + this.open || undefined;
  }

  read({ sessionUpdate, used }: Update): void {
    if (MODEL_OUTPUT.includes(sessionUpdate)) this.hasOutput = true;
    if (sessionUpdate !== 'usage_update' || used === undefined) return;
    const isNews = used !== this.lastClosed;
    if (isNews && this.hasOutput) {
      this.closed += used;
      this.lastClosed = used;
    }
    this.open = isNews && !this.hasOutput ? used : 0;
    this.hasOutput = false;
  }
}
