import { Fault } from '../../support/errors.ts';

/** An answer that was not a success. When none arrived, `status` is 500 and a write may or may not have been applied. */
export class ApiError extends Fault {
  readonly status: number;
  /** The server's own words. */
  readonly detail: string;
  readonly body: unknown;

  constructor(request: string, status: number, detail: string, body?: unknown) {
    super(`${request} failed: ${detail}`, remedyFor(status));
    this.status = status;
    this.detail = detail;
    this.body = body;
  }
}

function remedyFor(status: number): string {
  return status === 403 || status === 404
    ? 'Give the token write access to the contents, issues and pull requests of this repository, then run again.'
    : 'Put right what the server names, then run the same command again.';
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Gives nothing where the server or its plan lacks the endpoint, or answers with one of `alsoOn`. */
export async function optional<T>(answer: Promise<T>, ...alsoOn: number[]): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (hasStatus(error, 404, ...alsoOn)) return undefined;
    if (hasStatus(error, 403) && /upgrade to github/i.test(error.detail)) return undefined;
    throw error;
  }
}
