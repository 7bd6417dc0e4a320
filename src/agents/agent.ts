import type { Checkout } from '../git/checkout.ts';
import type { Role } from '../journal/spending.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface Image {
  /** Its address as the text gives it, by which an agent can tell where it belongs. */
  name: string;
  mimeType: string;
  data: Buffer;
}

export interface AgentRequest {
  agent: string;
  role: Role;
  round: number;
  prompt: string;
  images?: Image[];
  workspace: Workspace;
  checkout: Checkout;
  /** Another one that it may write. */
  beside?: Checkout | undefined;
  transcriptFile: string;
  /** Told of each tool call, for live progress. */
  onActivity(title: string): void;
}

/**
 * `api` may pass, and is retried with back-off. `login`, `quota`, `environment` and `overflow`, a prompt that is too
 * long for the model, need a person. An attempt that we `interrupted` is an answer only so that its cost is counted.
 * After `images`, which the agent or its model would not take, it is asked again without them.
 * The rest fail the turn; after an `unusable` answer the agent is told what was wrong.
 */
export interface Failure {
  kind:
    | 'api'
    | 'login'
    | 'quota'
    | 'environment'
    | 'overflow'
    | 'interrupted'
    | 'images'
    | 'unusable'
    | 'timeout'
    | 'crash';
  detail: string;
}

export interface AgentAnswer {
  /** The agent's final message. */
  message: string;
  failure?: Failure | undefined;
  tokens?: number | undefined;
  usd?: number | undefined;
  /** Those tokens, for each model. */
  usage?: Usage[] | undefined;
}

/** `input` is without the tokens that the cache gave or took. */
export interface Usage {
  model?: string | undefined;
  input: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
  output?: number | undefined;
}

/** One attempt at a turn, in a fresh conversation. */
export type Ask = (request: AgentRequest) => Promise<AgentAnswer>;
