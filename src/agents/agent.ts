import type { Checkout } from '../git/checkout.ts';
import type { Role } from '../journal/spending.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface AgentRequest {
  agent: string;
  role: Role;
  round: number;
  prompt: string;
  workspace: Workspace;
  checkout: Checkout;
  transcriptFile: string;
  /** Told of each tool call, for live progress. */
  onActivity(title: string): void;
}

/**
 * `api` may pass, and is retried with back-off. `login`, `quota` and `environment` need a person.
 * The rest fail the turn; after an `unusable` answer the agent is told what was wrong.
 */
export interface Failure {
  kind: 'api' | 'login' | 'quota' | 'environment' | 'unusable' | 'timeout' | 'crash';
  detail: string;
}

export interface AgentAnswer {
  /** The agent's final message. */
  message: string;
  failure?: Failure | undefined;
  tokens?: number | undefined;
  usd?: number | undefined;
}

/** One attempt at a turn, in a fresh conversation. */
export type Ask = (request: AgentRequest) => Promise<AgentAnswer>;
