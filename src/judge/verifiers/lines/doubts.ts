// One doubt for each changed branch that no test holds.
import type { ChangedBranch } from '../../../mutation/changed-branch.ts';
import { TOP_LEVEL } from '../../../mutation/units.ts';
import { clip } from '../../../support/text.ts';
import { covering, type Raised } from '../../doubts.ts';
import { type Fate, stateOf, type Target } from './fate.ts';

const LONGEST_CODE = 800;

export function doubtsAbout(fates: Map<Target, Fate>): Raised[] {
  const all = [...fates];
  const held = all.filter(([, { caught }]) => caught).map(([target]) => target);
  const unheld = all.filter(([{ branch }, { caught }]) => !caught && !branch.isExcused);
  const notRun = new Set<ChangedBranch | undefined>(
    unheld.flatMap(([{ branch }, fate]) => (stateOf(fate) === 'not_run' ? branch : [])),
  );
  /** Such as the label of a new case, which that case's own doubt stands for. */
  const onlyLeadsToOthers = (branch: ChangedBranch): boolean =>
    branch.lines.length > 0 &&
    branch.lines.every((line) =>
      unheld.some(([other]) => other.branch.parent === branch && other.branch.header === line),
    );
  const beyondReviewer = held.length === 0 ? 'No test is known to hold any part of the changed code.' : undefined;

  return unheld
    .filter(
      ([{ branch }, fate]) => !notRun.has(branch.parent) && !(stateOf(fate) === 'run' && onlyLeadsToOthers(branch)),
    )
    .map(([target, fate]) => {
      const { file, branch } = target;
      const { name, isArm, span } = branch;
      const isWhole =
        !isArm && name !== TOP_LEVEL && !held.some((other) => other.file === file && other.branch.name === name);
      return {
        kind: 'line',
        ...wordsFor(target, fate),
        acceptIf:
          'no sensible test could check that code, or the edits shown do not change what it computes. Then read it with extra care, as nothing else will.',
        covers: covering('line', [file.path, name, isArm ? textOf(target) : branch.source]),
        place: { file: file.path, name: isWhole ? name : undefined, lines: span },
        beyondReviewer,
      };
    });
}

function wordsFor({ file, branch }: Target, fate: Fate): Pick<Raised, 'text' | 'detail' | 'remedy'> {
  const at = `${file.path}:${branch.line}`;
  const subject = branch.isArm ? `the branch at ${at}, in ${branch.name}` : `${branch.name} (${at})`;
  const detail = clip(branch.code, LONGEST_CODE);
  if (fate.obstacle === 'time')
    return {
      text: `There was no time to examine ${subject}.`,
      detail,
      remedy: 'Test it in a file of quick tests. A maintainer can raise timeouts.mutants.',
    };
  if (fate.obstacle)
    return {
      text: `The tests did not pass when they were run again, so nothing is known of ${subject}.`,
      detail,
      remedy: 'Make them pass every time.',
    };
  if (fate.isRun === false)
    return { text: `No test runs ${subject}.`, detail, remedy: 'Add a test that runs it and checks the result.' };
  if (fate.survivors.length === 0) {
    const why =
      branch.mutants.length > 0 ? 'none of its mutants could be built and run' : 'we know no way to make it wrong';
    return {
      text: `No test is known to check ${subject}: ${why}.`,
      detail,
      remedy: 'Name the test that checks it, or add one.',
    };
  }
  const marked = (sign: string, lines: string): string => lines.replace(/^/gm, sign);
  const diffs = fate.survivors.map(
    ({ line, kind, before, after }) =>
      `@@ ${file.path}:${line}, ${kind}\n${marked('-', before)}\n${marked('+', after)}`,
  );
  return {
    text: `No test notices when ${subject}${branch.isArm ? ',' : ''} is made wrong.`,
    detail: diffs.join('\n'),
    remedy: 'Add a test that fails on such an edit.',
  };
}

/** From its condition to its end, whatever the layout. */
function textOf({ file, branch: { header, span } }: Target): string {
  return file.analysis.text
    .split('\n')
    .slice(header - 1, span[1])
    .join('')
    .replace(/\s+/g, '');
}
