// A test command often does more than test. A variation of the change needs less, and no linter may refuse it.

/** `lenient` leaves out the linters and lets no other step fail. `bare` is only the runner, for when the rest has run. */
export type Steps = 'lenient' | 'bare';

const RUNNER =
  /\b(?:(?:node|tsx)\b.* --test\b|_?mocha|jest|vitest|ava|tap|tape|uvu|borp|bun test|pytest|unittest|go test|gotestsum|cargo (?:\+\S+ )?(?:test|nextest)|ctest|mvnw?|gradlew?|rspec|bats|phpunit)(?![\w-])/;
const CHECKER =
  /lint|prettier|biome|dprint|\b(?:standard|xo|tsd|tstyche|knip|attw|jshint|flake8|ruff|mypy|pyright|black|isort|rubocop|shellcheck|clippy|staticcheck|gofmt|fmt|go vet|audit)\b|tsc\b.*--noEmit|type-?check|(?<!--)\bformat(?!\w*\.\w)/i;
/** It sets the scene for the steps after it. */
const SETTING = /^(?:(?:cd|export|set|source|\.|ulimit|umask|unset)\s|\w+=\S*$)/;
const COMPOUND = /\b(?:if|for|while|until|case)\s|[({`]|<<|(?<![&>|])&(?![&>])|#/;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'|\\./g;

/** `callsRunner` knows the steps that lead to the tests by way of a script. */
export function trimSteps(command: string, steps: Steps, callsRunner: (step: string) => boolean = () => false): string {
  const all = stepsOf(command);
  const isTest = (step: string): boolean => isRunner(step) || callsRunner(step);
  const last = all.findLastIndex(isTest);
  const kept = all.flatMap((step, index) => {
    if (isTest(step)) return steps === 'bare' ? withoutExtras(step) : step;
    if (SETTING.test(step)) return step;
    // With no runner in sight, any step may be the tests.
    if (last < 0) return isChecker(step) && all.length > 1 ? [] : step;
    return isChecker(step) || steps === 'bare' || index > last ? [] : `{ ${step} || true; }`;
  });
  return kept.length === 0 || kept.join() === all.join() ? command : kept.join(' && ');
}

export function isRunner(step: string): boolean {
  return RUNNER.test(step);
}

export function isChecker(step: string): boolean {
  return CHECKER.test(step) && !isRunner(step);
}

/** A command that is more than a plain list is one step. */
export function stepsOf(command: string): string[] {
  const masked = command.replace(QUOTED, (quoted) => '_'.repeat(quoted.length));
  if (COMPOUND.test(masked) || /;|\n|\|\|/.test(masked.trim())) return [command];
  const cuts = [...masked.matchAll(/&&/g)].map(({ index }) => index);
  return [-2, ...cuts].map((cut, index) => command.slice(cut + 2, cuts[index]).trim());
}

function withoutExtras(step: string): string {
  return step.replace(/ --(?:coverage|typecheck)(?=\s|$)(?! (?:true|false))/g, '');
}
