// Whether what breaks an old test is code that no test of the change holds: that code is put back, and the test tried again.
import path from 'node:path';
import { diffArrays } from 'diff';
import { groupBy } from 'es-toolkit';
import type { ChangedFile } from '../../git/change.ts';
import { splitInlineTests } from '../../mutation/inline-tests.ts';
import { analyze } from '../../mutation/mutants.ts';
import { TOP_LEVEL } from '../../mutation/units.ts';
import { failedGate } from '../../project/gate-result.ts';
import { failuresIn, isNotAmong } from '../../project/names.ts';
import { runTrial, WITHOUT_LINT } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import type { Doubt } from '../doubts.ts';
import type { Candidate } from '../verifier.ts';
import type { Breakage } from './breakage.ts';

type Place = NonNullable<Doubt['place']>;

/** Gives the broken tests that it is to blame for, and whether it is for the failures that name no test. */
export async function brokenByUnheldCode(
  { workspace }: Session,
  candidate: Candidate,
  breakage: Breakage,
  unheld: Place[],
): Promise<{ tests: TestCase[]; files: boolean }> {
  const hasUnnamed = breakage.files.some(({ gate }) => gate === 'test');
  if (unheld.length === 0 || (breakage.tests.length === 0 && !hasUnnamed)) return { tests: [], files: false };
  const byFile = groupBy(unheld, ({ file }) => file);
  const edited = candidate.change.filter((file) => file.before && file.after && Object.hasOwn(byFile, file.path));
  const files = await Promise.all(edited.map((file) => putBack(file, byFile[file.path] ?? [])));
  const commit = await workspace.store.graft(breakage.commit, files, (file) => file);
  const logDir = path.join(candidate.logDir, 'existing-tests-without-unheld-code');
  const options = { gates: WITHOUT_LINT, only: hasUnnamed ? undefined : breakage.tests };
  const trial = await runTrial(workspace, { base: candidate.base, commit }, logDir, options);
  // Only failing again clears the unheld code. If the test did not run, we cannot tell.
  return { tests: breakage.tests.filter(isNotAmong(failuresIn(trial))), files: hasUnnamed && !failedGate(trial.gates) };
}

/** The file with these places as the base has them, and with the base's inline tests. A new function stays. */
async function putBack(file: ChangedFile, places: Place[]): Promise<{ path: string; text: string; mode?: string }> {
  const [before, after] = [file.before?.text ?? '', file.after?.text ?? ''];
  const [oldLines, lines] = [before.split('\n'), after.split('\n')];
  const old = await analyze({ path: file.path, before: '', after: before });
  const namesakes = old.state === 'parsed' ? old.functions.filter(({ name }) => name !== TOP_LEVEL) : [];
  const replacements = places.flatMap(({ name, lines: [first, last] = [0, 0] }) => {
    if (name === TOP_LEVEL) return hunksWithin(oldLines, lines, first, last);
    const namesake = namesakes.find((one) => one.name === name);
    return namesake ? { first, last, lines: oldLines.slice(namesake.line - 1, namesake.lastLine) } : [];
  });
  let end = Infinity;
  for (const { first, last, lines: replacement } of replacements.sort((a, b) => b.first - a.first)) {
    // One function may lie inside another.
    if (last >= end) continue;
    lines.splice(first - 1, last - first + 1, ...replacement);
    end = first;
  }
  const split = await splitInlineTests(file.path, before, lines.join('\n'));
  return { path: file.path, text: split?.asInBase ?? lines.join('\n'), mode: file.after?.mode };
}

/** Each run of new lines that overlaps these, with the old lines that it replaced. */
function hunksWithin(
  oldLines: string[],
  lines: string[],
  from: number,
  to: number,
): { first: number; last: number; lines: string[] }[] {
  let first = 1;
  return diffArrays(oldLines, lines).flatMap(({ added, removed, count }, index, parts) => {
    if (removed) return [];
    const hunk = {
      first,
      last: first + count - 1,
      lines: parts[index - 1]?.removed ? (parts[index - 1]?.value ?? []) : [],
    };
    first += count;
    return added && hunk.lines.length > 0 && hunk.first <= to && hunk.last >= from ? hunk : [];
  });
}
