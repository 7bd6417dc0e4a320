// The scripts that run tests which the script `test` does not.
import { SET_APART } from '../kind.ts';
import { isRunner, stepsOf } from '../steps.ts';
import { type Scripts, scriptsCalledBy } from './scripts.ts';

const NAMES_TESTS = /(?:^|[:_.-])(?:tests?|specs?|e2e|integration)(?:$|[:_.-])/;
const DOES_MORE =
  /(?:^|[:_.-])(?:watch|w|dev|debug|inspect|ui|open|headed|update|record|fix|cov|coverage|report|lint|format|bench\w*|perf|fuzz|mutation|setup|prepare|install|build|clean|generate|serve|start|up|down|deploy|publish|release)(?:$|[:_.-])/i;
const WAITS_OR_REWRITES =
  /\s(?:--watch(?:All|-path)?(?![=\s]false)|-w|-u|--update[\w-]*|--test-update-snapshots|--ui|--inspect\S*|--debug)(?=[\s=]|$)|\b(?:nodemon|vitest (?:watch|dev|bench)|cypress open)\b/;
const OTHER_RUNNER =
  /\b(?:playwright test|cypress run|karma start|wdio|jasmine|qunit|cucumber-js|deno test|tsd|tstyche)\b/;
/** They change how tests are run or reported, and not which. */
const INCIDENTAL =
  /\b(?:npx|cross-env|CI=\S+|(?:c8|nyc)(?:\s+-\S+)*|run)(?=\s|$)|\s--(?:coverage|(?:test-)?reporter|experimental-test-coverage|ci|runInBand|verbose|silent|bail|run|colors?)\S*|["']/g;

/** Each with the scripts that lead to it. Of two that call each other's tests, the outer one may start what they need. */
export function otherTestScripts(scripts: Scripts): Map<string, string[]> {
  const stepsIn = (names: string[]): string[] => names.flatMap((name) => stepsOf(scripts[name] ?? ''));
  const gated = reachedFrom(['test', 'lint', 'build'], scripts);
  const seen = new Set(stepsIn(gated).map(essenceOf));
  const runsTests = (step: string): boolean => isRunner(step) || OTHER_RUNNER.test(step);
  const isCandidate = (name: string): boolean => {
    const isHook = Object.hasOwn(scripts, /^(?:pre|post)(.+)/.exec(name)?.[1] ?? '');
    if (!NAMES_TESTS.test(name) || DOES_MORE.test(name) || isHook || gated.includes(name)) return false;
    const steps = stepsIn(reachedFrom([name], scripts));
    const tests = steps.filter(runsTests);
    if (steps.some((step) => WAITS_OR_REWRITES.test(step))) return false;
    // With other arguments, the same runner finds other tests.
    if (/\s--\s+(?:[^-]|--(?:config|project|dir))/.test(scripts[name] ?? '')) return tests.length > 0;
    return tests.length > 0 ? tests.every((step) => !seen.has(essenceOf(step))) : SET_APART.test(name);
  };
  const candidates = Object.keys(scripts).filter(isCandidate);
  const calls = (outer: string, inner: string): boolean => reachedFrom([outer], scripts).includes(inner);
  const isList = (name: string): boolean =>
    candidates.filter((other) => other !== name && calls(name, other)).length > 1;
  const single = candidates.filter((name) => !isList(name));
  const chosen = single.filter((name) => {
    const essence = stepsIn([name]).map(essenceOf).join();
    return !single.some((other) => other !== name && calls(other, name)) && !seen.has(essence) && seen.add(essence);
  });
  return new Map(chosen.map((name) => [name, Object.keys(scripts).filter((other) => calls(other, name))]));
}

function reachedFrom(names: string[], scripts: Scripts): string[] {
  const reached = new Set(names);
  for (const name of reached) {
    const steps = (scripts[name] ?? '')
      .split(/&&?|\|\||;/)
      .map((step) => step.trim().replace(/^.*?(?=\b(?:npm|pnpm|yarn) )/, ''));
    const called = steps.flatMap((step) => scriptsCalledBy(step, scripts));
    for (const next of [`pre${name}`, `post${name}`, ...called]) if (Object.hasOwn(scripts, next)) reached.add(next);
  }
  return [...reached];
}

function essenceOf(step: string): string {
  return step.replace(INCIDENTAL, '').replace(/\s+/g, ' ').trim();
}
