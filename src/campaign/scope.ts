import { compact } from 'es-toolkit';
import type { Verifier } from '../judge/verifier.ts';
import { Refusal } from '../support/errors.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import type { Objective } from './events.ts';
import type { HarnessFile, HarnessFiles } from './harness.ts';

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
export function scopeRule(objective: Objective, harness: HarnessFile[]): (file: string) => string[] {
  const [isInScope, prohibitions] = [scopeMatcher(objective.scope), limitsRule(objective, harness)];
  return (file) =>
    isInScope(file) || prohibitions(file).length > 0 ? prohibitions(file) : [`${file} is outside the scope.`];
}

/** Says why no agent may change a file, whatever the scope. */
export function limitsRule({ offLimits, hide = [] }: Objective, harness: HarnessFile[]): (file: string) => string[] {
  // Case is ignored because macOS ignores it.
  const isOffLimits = matcher([...offLimits, ...hide], { nocase: true });
  const isHarness: Matcher = (file) => harness.some(({ path }) => path.toLowerCase() === file.toLowerCase());
  return (file) => {
    if (isHarness(file)) return [`${file} is the harness.`];
    return isOffLimits(file) ? [`${file} is off limits.`] : [];
  };
}

/** Refuses a scope that cannot be meant, and gives a warning for each glob that matches none of `files`. */
export function checkScope(objective: Objective, harness: HarnessFile[], files: string[]): string[] {
  const unmatched = [...objective.scope, ...objective.offLimits, ...(objective.hide ?? [])].filter(
    (glob) => !files.some(scopeMatcher([glob])),
  );
  const sentence = unmatched.find((glob) => /^[^*/]* [^*/]*$/.test(glob));
  if (sentence) {
    throw new Refusal(
      `"${sentence}" was taken for a glob, and matches no file.`,
      'If it is the goal, put it first: --scope, --off-limits and --hide take every word that follows them.',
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

/** Warnings of what agents can still read. */
export function checkHiding(
  { hide = [], holdout }: Objective,
  files: HarnessFiles,
  committed: string[],
  hasSandbox: boolean,
): string[] {
  const isHidden = matcher(hide);
  const inSight = files.holdout
    .map(({ path }) => path)
    .filter((file) => committed.includes(file) && !isHidden(file) && !files.harness.some(({ path }) => path === file));
  return compact([
    inSight.length > 0 &&
      `Agents can read and run the holdout's ${inSight.join(', ')}. Name it and its data under --hide.`,
    !hasSandbox &&
      (hide.length > 0 || holdout) &&
      "Without the sandbox, an agent that looks outside its working directory can find hidden files and the holdout's numbers.",
  ]);
}

function scopeMatcher(globs: string[]): Matcher {
  return matcher(globs.map((glob) => (/^\.\/?$/.test(glob) ? '**' : glob)));
}
