// Which checks a merge has turned red.
import type { Check } from '../../forge/forge.ts';
import { ignoredBy, isOfTheWorkflows } from '../ci/expected.ts';
import { describeOutput, isSameCheck } from '../ci/polling.ts';
import type { Run } from '../run.ts';

const MOST_SHOWN = 3;

/** On the base, a commit also collects the workflows that a schedule or a comment starts while it is the newest. */
export async function checksOnBase({ forge, settings }: Run, commit: string): Promise<Check[]> {
  const isIgnored = ignoredBy(settings);
  const isOfTheCommit = (check: Check): boolean =>
    !check.fromWorkflow || (isOfTheWorkflows(check) && check.event !== 'schedule');
  return (await forge.checks(commit)).filter((check) => !isIgnored(check.name) && isOfTheCommit(check));
}

export function isGreen({ state, detail = '' }: Check): boolean {
  return state === 'passed' && !/skipped/i.test(detail);
}

export function regressionsIn(before: Check[], after: Check[]): Check[] {
  const wasGreen = (check: Check): boolean => {
    const earlier = before.filter((other) => isSameCheck(check, other));
    return earlier.length > 0 && earlier.every(isGreen);
  };
  return after.filter((check) => check.state === 'failed' && wasGreen(check));
}

export async function describeFailures(checks: Check[]): Promise<string> {
  const read = checks
    .slice(0, MOST_SHOWN)
    .map(async (check) => ({ check, output: (await check.output()).trim() || 'It gave no output.' }));
  return (await Promise.all(read)).map(describeOutput).join('\n');
}
