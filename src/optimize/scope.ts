import type { Plan } from '../archive/experiment-events.ts';
import { Refusal } from '../support/errors.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import type { HarnessFile } from './harness.ts';

/** Says why an experiment may not change a file, or nothing if it may. */
export function scopeRule({ scope, offLimits }: Plan, harness: HarnessFile[]): (file: string) => string | undefined {
  const isInScope = scopeMatcher(scope);
  // Case is ignored because macOS ignores it.
  const isOffLimits = matcher(offLimits, { nocase: true });
  const isHarness: Matcher = (file) => harness.some(({ path }) => path.toLowerCase() === file.toLowerCase());
  return (file) => {
    if (isHarness(file)) return `${file} is the harness.`;
    if (isOffLimits(file)) return `${file} is off limits.`;
    return isInScope(file) ? undefined : `${file} is outside the scope.`;
  };
}

/** Refuses a scope that cannot be meant, and gives a warning for each glob that matches none of `files`. */
export function checkScope(plan: Plan, harness: HarnessFile[], files: string[]): string[] {
  const unmatched = [...plan.scope, ...plan.offLimits].filter((glob) => !files.some(scopeMatcher([glob])));
  const sentence = unmatched.find((glob) => /^[^*/]* [^*/]*$/.test(glob));
  if (sentence) {
    throw new Refusal(
      `"${sentence}" was taken for a glob, and matches no file.`,
      'If it is the goal, put it first: --scope and --off-limits take every word that follows them.',
    );
  }
  const objection = scopeRule(plan, harness);
  const inScope = files.filter(scopeMatcher(plan.scope));
  if (inScope.length > 0 && inScope.every(objection)) {
    throw new Refusal(
      `The scope leaves nothing to change: ${objection(inScope[0] as string)}`,
      'Widen it. If the file to improve also prints the metric, call it from a score.sh and make that the harness.',
    );
  }
  return unmatched.map((glob) => `${glob} matches no committed file. Globs start at the repository's root.`);
}

function scopeMatcher(globs: string[]): Matcher {
  return matcher(globs.map((glob) => (/^\.\/?$/.test(glob) ? '**' : glob)));
}
