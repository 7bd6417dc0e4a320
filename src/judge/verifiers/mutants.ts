// Makes each changed function wrong on purpose, and sees whether a test notices.

import type { ChangedFile, FileVersion } from '../../git/change.ts';
import { SYMLINK } from '../../git/change.ts';
import { analyze, type ChangedFunction, type Mutant } from '../../mutation/mutants.ts';
import { TOP_LEVEL } from '../../mutation/units.ts';
import { labelOf } from '../../project/names.ts';
import type { Session } from '../../session/session.ts';
import { count, listSome, oneLine } from '../../support/text.ts';
import { isGenerated, isSampleCode } from '../../toolchains/file-kinds.ts';
import { covering, type Raised } from '../doubts.ts';
import type { Result } from '../result.ts';
import { testSideIn } from '../test-side/test-side.ts';
import type { Candidate, Verifier } from '../verifier.ts';
import type { Fate } from './mutant-runs.ts';
import { tryMutants } from './mutant-runs.ts';

const MOST_LISTED = 10;

export interface FunctionInFile extends ChangedFunction {
  file: string;
}

export const mutants: Verifier = {
  name: 'Mutants',
  async run(session, candidate) {
    const { mutants: mode } = session.settings.tests;
    if (mode === 'off') return {};
    const { targets, unavailable } = await findTargets(session, candidate);
    const gaps = unavailable.length > 0 ? [`Mutants are unavailable for ${listSome(unavailable, MOST_LISTED)}.`] : [];
    if (targets.length === 0) return { gaps };

    await session.record({ type: 'waiting', what: `the mutants of ${candidate.label}` });
    const fates = await tryMutants(session, candidate, targets);
    const caught = fates.filter(({ state }) => state === 'caught');
    const uncaught = fates.filter(({ state }) => state === 'uncaught');
    const late = fates.filter(({ state }) => state === 'not_examined').map(({ target }) => placeOf(target));
    const beyondReviewer = caught.length === 0 ? 'No test holds any part of the changed code.' : undefined;
    const doubts = uncaught.map((fate) => ({ ...doubtAbout(fate), beyondReviewer }));
    return {
      summary: `a test caught one in ${caught.length} of ${count(targets.length, 'changed function')}`,
      ...(caught.length === 0 && { basis: 'nothing' as const }),
      details: caught.slice(0, MOST_LISTED).map(describeCatch),
      marks: uncaught.flatMap(marksOf),
      gaps: [
        ...(late.length > 0 ? [`Not examined within timeouts.mutants: ${listSome(late, 50)}.`] : []),
        ...(mode === 'note' ? doubts.map(({ text, detail }) => `${text}\n${detail}`.trim()) : []),
        ...gaps,
      ],
      doubts: mode === 'veto' ? doubts : [],
      facts: {
        functions: fates.map(({ target: { file, name, line }, state, edits }) => ({ file, name, line, state, edits })),
      },
    };
  },
};

async function findTargets(
  session: Session,
  candidate: Candidate,
): Promise<{ targets: FunctionInFile[]; unavailable: string[] }> {
  const testSide = (await testSideIn(session, candidate)).filter(({ kind }) => kind !== 'inline');
  const targets: FunctionInFile[] = [];
  const unavailable: string[] = [];
  for (const { path: file, before, after } of candidate.change) {
    if (!after || after.mode === SYMLINK || isGenerated(file) || testSide.some(({ path }) => path === file)) continue;
    const former = before ?? renamedFrom(candidate.change, file);
    const analysis = await analyze({ path: file, before: former?.text ?? '', after: after.text });
    if (analysis.state === 'unsupported') unavailable.push(`${file} (${analysis.language})`);
    if (analysis.state === 'unparsable') unavailable.push(`${file} (it could not be parsed)`);
    if (analysis.state !== 'parsed') continue;
    if (isSampleCode(file)) {
      if (analysis.functions.length > 0) unavailable.push(`${file} (an example, a benchmark or a fuzz target)`);
      continue;
    }
    for (const changed of analysis.functions) {
      const mutants = changed.mutants.length > 0 ? changed.mutants : await anyMutantsOf(changed, file, after.text);
      if (mutants.length > 0) targets.push({ ...changed, mutants, file });
      else if (changed.name !== TOP_LEVEL)
        unavailable.push(`${placeOf({ ...changed, file })} (it has nothing to make wrong)`);
    }
  }
  return { targets, unavailable };
}

/** A rename is listed as a deletion with no patch of its own, and then the addition. */
function renamedFrom(change: ChangedFile[], file: string): FileVersion | undefined {
  const previous = change[change.findIndex(({ path }) => path === file) - 1];
  return previous && !previous.after && previous.patch === '' ? previous.before : undefined;
}

/** A function that only lost lines has none of the change's own, so any of its lines must do. */
async function anyMutantsOf({ name, line }: ChangedFunction, file: string, text: string): Promise<Mutant[]> {
  const whole = name === TOP_LEVEL ? undefined : await analyze({ path: file, before: '', after: text });
  const functions = whole?.state === 'parsed' ? whole.functions : [];
  return functions.find((other) => other.name === name && other.line === line)?.mutants ?? [];
}

function placeOf({ file, name, line }: Omit<FunctionInFile, 'mutants'>): string {
  return `${name} (${file}:${line})`;
}

function describeCatch({ target, edits: [edit], catcher }: Fate): string {
  const by = catcher ? labelOf(catcher) : 'the tests';
  return `Caught by ${by}: ${target.file}:${edit?.line} as \`${oneLine(edit?.after ?? '', 160)}\``;
}

function marksOf({ target: { file }, edits }: Fate): Result['marks'] {
  return edits.map(({ line, after }) => ({
    file,
    line,
    label: 'surviving mutant',
    text: after.trim()
      ? `No test notices if this becomes: ${oneLine(after, 300)}`
      : 'No test notices if this is removed.',
  }));
}

function doubtAbout({ target, edits }: Fate): Raised {
  const marked = (sign: string, lines: string): string => lines.replace(/^/gm, sign);
  const diffs = edits.map(
    ({ line, kind, before, after }) =>
      `@@ ${target.file}:${line}, ${kind}\n${marked('-', before)}\n${marked('+', after)}`,
  );
  const problem =
    edits.length > 0
      ? `No test notices when ${placeOf(target)} is made wrong.`
      : `No test is known to check ${placeOf(target)}: none of its mutants compiles and loads.`;
  const { file, name, line, lastLine, source } = target;
  return {
    kind: 'line',
    text: problem,
    detail: diffs.join('\n'),
    remedy: 'Add a test that fails on such an edit.',
    acceptIf:
      'no sensible test could check that code, or the edits shown do not change what it computes. Then read it with extra care, as nothing else will.',
    covers: covering('line', [file, name, source]),
    place: { file, name, lines: [line, lastLine] },
  };
}
