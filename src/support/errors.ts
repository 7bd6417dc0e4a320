/** A fault that the user can act on. It is shown without a stack trace and ends the command with exit 1. */
export class Fault extends Error {
  constructor(
    cause: string,
    readonly remedy: string,
  ) {
    super(cause);
  }
}

/** Bad usage, config, issue or project, found before any work started: exit 2. */
export class Refusal extends Fault {}

export function explain(error: unknown): string {
  if (error instanceof Fault) return `${error.message}\n${error.remedy}`;
  return error instanceof Error ? error.message : String(error);
}

/** For work that may fail in the ordinary course of things. */
export type OkOrReason = { ok: true } | { ok: false; reason: string };
