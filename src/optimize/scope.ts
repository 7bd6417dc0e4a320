import { Refusal } from '../support/errors.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import type { Verifier } from '../verify/verifier.ts';
import type { Objective } from './events.ts';
import type { HarnessFile } from './harness.ts';

export function withinScope(objective: Objective, harness: HarnessFile[]): Verifier {
  const objections = scopeRule(objective, harness);
  return {
    name: 'Scope',
    async run(_, { change }) {
      const reasons = change.flatMap((file) => objections(file.path));
      return reasons.length > 0 ? { outcome: 'guard_failed', reasons } : {};
    },
  };
}

/** Says why an experiment may not change a file. */
function scopeRule({ scope, offLimits }: Objective, harness: HarnessFile[]): (file: string) => string[] {
  const isInScope = scopeMatcher(scope);
  // Case is ignored because macOS ignores it.
  const isOffLimits = matcher(offLimits, { nocase: true });
  const isHarness: Matcher = (file) => harness.some(({ path }) => path.toLowerCase() === file.toLowerCase());
  return (file) => {
    if (isHarness(file)) return [`${file} is the harness.`];
    if (isOffLimits(file)) return [`${file} is off limits.`];
    return isInScope(file) ? [] : [`${file} is outside the scope.`];
  };
}

/** Refuses a scope that cannot be meant, and gives a warning for each glob that matches none of `files`. */
export function checkScope(objective: Objective, harness: HarnessFile[], files: string[]): string[] {
  const unmatched = [...objective.scope, ...objective.offLimits].filter((glob) => !files.some(scopeMatcher([glob])));
  const sentence = unmatched.find((glob) => /^[^*/]* [^*/]*$/.test(glob));
  if (sentence) {
    throw new Refusal(
      `"${sentence}" was taken for a glob, and matches no file.`,
      'If it is the goal, put it first: --scope and --off-limits take every word that follows them.',
    );
  }
  const objections = scopeRule(objective, harness);
  const inScope = files.filter(scopeMatcher(objective.scope));
  if (inScope.length > 0 && inScope.every((file) => objections(file).length > 0)) {
    throw new Refusal(
      `The scope leaves nothing to change: ${objections(inScope[0] as string)}`,
      'Widen it. If the file to improve also prints the metric, call it from a score.sh and make that the harness.',
    );
  }
  return unmatched.map((glob) => `${glob} matches no committed file. Globs start at the repository's root.`);
}

function scopeMatcher(globs: string[]): Matcher {
  return matcher(globs.map((glob) => (/^\.\/?$/.test(glob) ? '**' : glob)));
}
