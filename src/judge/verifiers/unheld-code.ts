// Whether what breaks an old test is code that no test of the change holds: that code is put back, and the test tried again.

import path from 'node:path';
import { diffArrays } from 'diff';
import { groupBy } from 'es-toolkit';
import type { ChangedFile } from '../../git/change.ts';
import { splitInlineTests } from '../../mutation/inline-tests.ts';
import { analyze } from '../../mutation/mutants.ts';
import { failedGate } from '../../project/gate-result.ts';
import { recordOfChange } from '../../project/gates.ts';
import { failuresIn, isAmong } from '../../project/names.ts';
import { cannotLoad } from '../../project/symptoms.ts';
import { runTrial, type Trial } from '../../project/trial.ts';
import type { Session } from '../../session/session.ts';
import type { TestCase } from '../../toolchains/results/test-case.ts';
import type { Doubt } from '../doubts.ts';
import type { Candidate } from '../verifier.ts';
import type { Breakage } from './breakage.ts';

const UNHELD = 'No test of the change holds the code that breaks it.';

type Place = NonNullable<Doubt['place']>;

/** Gives, for a broken test or for the failures that name none, why a reviewer may not accept it. */
export async function whyBeyondReviewer(
  { workspace }: Session,
  candidate: Candidate,
  breakage: Breakage,
  unheld: Place[],
): Promise<(test?: TestCase) => string | undefined> {
  const hasUnnamed = breakage.files.some(({ gate }) => gate === 'test');
  if (unheld.length === 0 || (breakage.tests.length === 0 && !hasUnnamed)) return () => undefined;
  const byFile = groupBy(unheld, ({ file }) => file);
  const edited = candidate.change.filter((file) => file.before && file.after && Object.hasOwn(byFile, file.path));
  const tryWith = async (placesIn: (file: ChangedFile) => Place[] | undefined, folder: string): Promise<Trial> => {
    const files = await Promise.all(edited.map((file) => putBack(file, placesIn(file))));
    const commit = await workspace.store.graft(breakage.commit, files, (file) => file);
    const options = { variation: { steps: 'lenient' } as const, only: hasUnnamed ? undefined : breakage.tests };
    return runTrial(workspace, { base: candidate.base, commit }, path.join(candidate.logDir, folder), options);
  };
  const record = await recordOfChange(workspace, candidate);
  const isVoid = (trial: Trial): boolean => failedGate(trial.gates)?.name === 'build' || cannotLoad(trial, record);
  const exact = await tryWith((file) => byFile[file.path], 'existing-tests-without-unheld-code');
  // Half of a file's change may not compile without the other half.
  const trial = isVoid(exact) ? await tryWith(() => undefined, 'existing-tests-without-unheld-files') : exact;
  return (test) => {
    // Only failing again clears the unheld code.
    const failsAgain = test ? isAmong(failuresIn(trial))(test) : failedGate(trial.gates) !== undefined;
    if (failsAgain) return undefined;
    return trial === exact ? UNHELD : 'The code that breaks it may be code that no test of the change holds.';
  };
}

/** The file with these places, or all of it, as the base has them, and with the base's inline tests. A place with a name is a whole function, and a new one stays. */
async function putBack(
  file: ChangedFile,
  places: Place[] = [{ file: file.path, lines: [1, Infinity] }],
): Promise<{ path: string; text: string; mode?: string }> {
  const [before, after] = [file.before?.text ?? '', file.after?.text ?? ''];
  const [oldLines, lines] = [before.split('\n'), after.split('\n')];
  const namesakes =
    (await analyze({ path: file.path, before: '', after: before }))?.branches.filter(({ isArm }) => !isArm) ?? [];
  const replacements = places.flatMap(({ name, lines: [first, last] = [0, 0] }) => {
    if (name === undefined) return hunksWithin(oldLines, lines, first, last);
    const [from, to] = namesakes.find((one) => one.name === name)?.span ?? [];
    return from ? { first, last, lines: oldLines.slice(from - 1, to) } : [];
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
    return added && hunk.first <= to && hunk.last >= from ? hunk : [];
  });
}
