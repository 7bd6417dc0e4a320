import * as z from 'zod';
import { Fault } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

/** An answer that was not a success. When none arrived, the status is 500 and a write may have been applied. */
export class ApiError extends Fault {
  constructor(
    request: string,
    /** Not called `status`, because Octokit's `paginate` takes an error with `status` 409 for an empty list. */
    readonly httpStatus: number,
    /** The server's own words. */
    readonly detail: string,
    readonly body?: unknown,
  ) {
    super(
      `${request} failed: ${detail}`,
      httpStatus === 403 || httpStatus === 404
        ? 'Give the token write access to the contents, issues and pull requests of this repository, then run again.'
        : 'Put right what the server names, then run the same command again.',
    );
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.httpStatus);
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

export function parseAnswer<T>(shape: z.ZodType<T>, { data, url }: { data: unknown; url: string }): T {
  const result = shape.safeParse(data);
  if (result.success) return result.data;
  throw new Fault(
    `The answer from ${url} is not what a forge sends: ${oneLine(z.prettifyError(result.error), 300)}`,
    'Check that origin, GITHUB_API_URL and the `forge` setting describe this server.',
  );
}
