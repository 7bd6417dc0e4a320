// Many projects build something that their tests never read. Once some tests are seen to pass without it, they run without it.
import type { TestCase } from '../toolchains/results/test-case.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { homeOf } from './names.ts';
import { keepRecord, type TestRecord } from './records.ts';
import type { TrialOptions } from './trial.ts';

/** For these tests on a variation, with no linter and no needless build. */
export function leanTrial({ unbuilt = [] }: TestRecord, only: TestCase[] | undefined): TrialOptions {
  const needsNoBuild = only?.every((test) => unbuilt.includes(homeOf(test)));
  return { variation: { steps: 'lenient' }, only, ...(needsNoBuild && { gates: ['test'] }) };
}

export function noteUnbuilt(
  workspace: Workspace,
  commit: string,
  record: TestRecord,
  tests: TestCase[],
): Promise<void> {
  const unbuilt = [...new Set([...(record.unbuilt ?? []), ...tests.map(homeOf)])];
  return keepRecord(workspace, commit, { ...record, unbuilt });
}
