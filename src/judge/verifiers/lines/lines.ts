// Accounts for every changed line. Each changed branch must be run by a test, which must notice when it is made wrong.
import { labelOf } from '../../../project/names.ts';
import { count, listSome, oneLine, someOf } from '../../../support/text.ts';
import { productCodeIn } from '../../product-code.ts';
import type { Result } from '../../result.ts';
import type { Verifier } from '../../verifier.ts';
import { doubtsAbout } from './doubts.ts';
import { examine } from './examine.ts';
import { type Edit, type Fate, stateOf, type Target } from './fate.ts';
import { statesOfLines } from './states.ts';

const MOST_CATCHES = 5;
const MOST_SURVIVORS = 20;

export const lines: Verifier = {
  name: 'Lines',
  async run(session, candidate) {
    const { mutants: mode } = session.settings.tests;
    const files = await productCodeIn(session, candidate);
    const targets = files.flatMap((file) =>
      file.exemption || mode === 'off' ? [] : file.analysis.branches.map((branch) => ({ file, branch })),
    );
    const fates = targets.length > 0 ? await examine(session, candidate, targets) : new Map<Target, Fate>();
    const exempt = files.flatMap(({ path, analysis, exemption }) =>
      exemption && analysis.branches.length > 0 ? `${path} (${exemption})` : [],
    );
    const gaps = exempt.length > 0 ? [`No test is asked of ${listSome(exempt, 10)}.`] : [];
    const states = statesOfLines(candidate.change, files, fates);
    const owing = [...fates].filter(([{ branch }]) => !branch.isExcused);
    if (owing.length === 0) return { gaps, lines: states };

    const held = owing.filter(([, { caught }]) => caught);
    const doubts = doubtsAbout(fates);
    // Beside doubts, they would read as more of the same.
    const examples = doubts.length > 0 ? [] : someOf(held.map(describeCatch), MOST_CATCHES);
    const survivors = held.flatMap(([{ file }, fate]) =>
      fate.survivors.map((edit) => `Not caught, though its branch is held: ${describe(file.path, edit)}`),
    );
    return {
      summary: `a test holds ${held.length} of ${count(owing.length, 'changed branch', 'changed branches')}`,
      ...(held.length === 0 && { basis: 'nothing' as const }),
      details: [...examples, ...someOf(survivors, MOST_SURVIVORS)],
      marks: [...fates].flatMap(marksOf),
      lines: states,
      gaps: [...(mode === 'note' ? doubts.map(({ text, detail }) => `${text}\n${detail}`.trim()) : []), ...gaps],
      doubts: mode === 'veto' ? doubts : [],
      facts: {
        branches: [...fates].map(([{ file, branch }, fate]) => ({
          file: file.path,
          name: branch.name,
          line: branch.line,
          state: stateOf(fate),
        })),
      },
    };
  },
};

function describe(file: string, { line, after }: Edit): string {
  return `${file}:${line} as \`${oneLine(after, 160)}\``;
}

function describeCatch([{ file }, { caught, catcher }]: [Target, Fate]): string {
  return `Caught by ${catcher ? labelOf(catcher) : 'the tests'}: ${describe(file.path, caught as Edit)}`;
}

function marksOf([{ file }, { caught, catcher, survivors }]: [Target, Fate]): Result['marks'] {
  const markOf = ({ line, after }: Edit, label: string, start: string): Result['marks'][number] => ({
    file: file.path,
    line,
    label,
    text: `${start} if this ${after.trim() ? `becomes \`${oneLine(after, 300)}\`` : 'is removed.'}`,
  });
  return [
    ...(caught ? [markOf(caught, 'caught mutant', `${catcher ? labelOf(catcher) : 'A test'} fails`)] : []),
    ...survivors.map((edit) =>
      markOf(edit, 'surviving mutant', caught ? 'The tests that were tried pass' : 'No test notices'),
    ),
  ];
}
