// Comparisons are programs that a reviewer wrote. We run each on the base and on the change; they are never merged.
import path from 'node:path';
import { partition, sumBy, uniqBy } from 'es-toolkit';
import { describeDifferences } from '../../../comparison/samples.ts';
import type { Store } from '../../../git/store.ts';
import { saveRecord } from '../../../journal/layout.ts';
import { watchBothSides } from '../../../project/both-sides.ts';
import { type Compared, Comparison } from '../../../project/comparison.ts';
import type { Session } from '../../../session/session.ts';
import { clip, count, digest, firstLine, oneLine } from '../../../support/text.ts';
import { approves } from '../../decision.ts';
import { type Dossier, resultsOf } from '../../dossier.ts';
import type { Raised } from '../../doubts.ts';
import type { Verdict } from '../../verdict.ts';
import type { Candidate, Found, Verifier } from '../../verifier.ts';
import { A_DIFFERENCE, coverOf } from './doubt.ts';

const TIME_LIMIT = 120_000;
/** Of those that have never shown a difference. */
const MOST_BINDING = 10;
const LONGEST_QUOTED = 6000;

type HandedIn = NonNullable<Verdict['comparisons']>[number];

interface Outcome {
  program: HandedIn;
  cannotRun?: string;
  lines: number;
  differing: number;
  gaps: string[];
  doubt?: Raised;
}

/** Those of earlier rounds. */
export const earlierComparisons: Verifier = {
  name: 'Earlier comparisons',
  run: async (session, candidate) => sumUp(await compareAll(session, candidate, binding(candidate.earlier))),
};

/** Those that this round's reviewer handed in. A second verdict can add to them, but takes none back. */
export const comparisons: Verifier = {
  name: 'Comparisons',
  async run(session, candidate) {
    const { verdicts = [], earlier } = candidate;
    const known = binding(earlier).map(idOf);
    const programs = comparisonsIn(verdicts).filter((program) => !known.includes(idOf(program)));
    const all = await compareAll(session, candidate, programs);
    const outcomes = all.filter(
      ({ program, cannotRun }, index) =>
        !cannotRun || !all.slice(index + 1).some((later) => later.program.file === program.file),
    );
    const differing = approves(verdicts.at(-1), session.settings) ? outcomes.filter(({ doubt }) => doubt) : [];
    const seenBefore = comparisonsIn(verdicts.slice(0, -1)).map(idOf);
    const looks = [
      ...differing.map(({ program }) => `The comparison ${program.file} shows differences, which are now a doubt.`),
      ...outcomes.flatMap(({ program, cannotRun }) =>
        cannotRun
          ? `The comparison ${program.file} compared nothing. ${cannotRun}\n${describe(program)}\nYou may hand in a mended one under the same name.`
          : [],
      ),
    ];
    return {
      ...sumUp(outcomes),
      secondLook: looks.join('\n\n') || undefined,
      hasUnseenDoubts: differing.some(({ program }) => !seenBefore.includes(idOf(program))),
    };
  },
};

function comparisonsIn(verdicts: Verdict[]): HandedIn[] {
  return uniqBy(
    verdicts.flatMap(({ comparisons = [] }) => comparisons),
    idOf,
  );
}

function idOf({ file, content, run }: HandedIn): string {
  return digest(JSON.stringify([file, content, run])).slice(0, 8);
}

function binding(earlier: Dossier[] = []): HandedIn[] {
  const facts = earlier.flatMap(resultsOf).map(({ facts }) => facts.comparisons as Record<string, number> | undefined);
  const ran = comparisonsIn(earlier.flatMap(({ verdicts }) => verdicts)).filter((program) =>
    facts.some((differing) => differing?.[idOf(program)] !== undefined),
  );
  const [differed, others] = partition(ran, (program) => facts.some((differing) => differing?.[idOf(program)]));
  return [...differed, ...others.slice(-MOST_BINDING)];
}

function sumUp(outcomes: Outcome[]): Found {
  const ran = outcomes.filter(({ cannotRun }) => !cannotRun);
  const [lines, differing] = [sumBy(ran, ({ lines }) => lines), sumBy(ran, ({ differing }) => differing)];
  const results = `${count(lines, 'line')} of results, from ${count(ran.length, 'program')}`;
  const found =
    differing > 0 ? `${count(differing, 'difference')} in ${results}` : `the same as the old code in ${results}`;
  return {
    summary: ran.length > 0 ? found : '',
    basis: 'comparison',
    gaps: outcomes.flatMap(({ program, cannotRun, gaps }) =>
      cannotRun ? `The comparison ${program.file} compared nothing. ${firstLine(cannotRun)}` : gaps,
    ),
    doubts: outcomes.flatMap(({ doubt }) => doubt ?? []),
    facts: { comparisons: Object.fromEntries(ran.map(({ program, differing }) => [idOf(program), differing])) },
  };
}

/** A second verdict has the evidence gathered again, and what was compared for the first still holds. */
const latest = new WeakMap<Store, { logDir: string; commit: string; outcomes: Map<string, Outcome> }>();

async function compareAll(session: Session, candidate: Candidate, programs: HandedIn[]): Promise<Outcome[]> {
  const { workspace, settings } = session;
  const { base, commit, logDir } = candidate;
  const kept = latest.get(workspace.store);
  const outcomes = kept?.commit === commit && kept.logDir === logDir ? kept.outcomes : new Map<string, Outcome>();
  latest.set(workspace.store, { logDir, commit, outcomes });

  const bound = binding(candidate.earlier).map(idOf);
  const due = new Map<HandedIn, Comparison>();
  for (const program of programs.filter((one) => !outcomes.has(idOf(one)))) {
    const { file, content, run } = program;
    const dir = path.join(logDir, 'comparisons', `${encodeURIComponent(file).slice(-100)}-${idOf(program)}`);
    saveRecord(path.join(dir, 'comparison.txt'), `$ ${run}\n\n${content}`);
    // One that binds lies over whatever the implementer has put in its place.
    const sides = bound.includes(idOf(program)) ? [] : [base, commit];
    const taken = await Promise.all(sides.map((side) => workspace.store.files(side, [file])));
    const timeout = Math.min(TIME_LIMIT, settings.timeouts.gate);
    if (taken.flat().length === 0)
      due.set(program, new Comparison({ run, files: { [file]: content ?? '' }, timeout }, dir));
    else outcomes.set(idOf(program), outcomeOf(session, candidate, program, { cannotRun: 'It must be a new file.' }));
  }
  if (due.size > 0) {
    await session.record({
      type: 'waiting',
      what: `${count(due.size, 'comparison')} of ${candidate.label} with the base`,
    });
    const sides = { base: { base, commit: base }, change: { base, commit } };
    await watchBothSides(workspace, sides, [...due.values()], path.join(logDir, 'comparisons'));
  }
  for (const [program, comparison] of due)
    outcomes.set(idOf(program), outcomeOf(session, candidate, program, await comparison.result()));
  return programs.map((program) => outcomes.get(idOf(program)) as Outcome);
}

function outcomeOf({ workspace }: Session, candidate: Candidate, program: HandedIn, compared: Compared): Outcome {
  const nothing = { program, lines: 0, differing: 0, gaps: [] };
  if ('cannotRun' in compared) return { ...nothing, ...compared };
  const { differences, lines, varying, ending } = compared;
  if (lines + differences.length === 0) return { ...nothing, cannotRun: 'It printed nothing.' };
  const gaps = [
    ...(varying > 0
      ? [
          `${count(varying, 'line')} of ${program.file} varied from run to run, and only the steady words were compared.`,
        ]
      : []),
    ...(ending && differences.length === 0
      ? [`The comparison ${program.file} ended with ${ending} on both sides.`]
      : []),
  ];
  const doubt = differences.length > 0 && {
    ...A_DIFFERENCE,
    text: `The comparison ${oneLine(program.file, 200)} gives other results than on the base, in ${count(differences.length, 'line')}; the base prints ${lines}.`,
    detail: describeDifferences(differences),
    source: describe(program),
    covers: coverOf(workspace, candidate, idOf(program), differences),
  };
  return { program, lines, differing: differences.length, gaps, ...(doubt && { doubt }) };
}

function describe({ file, content, run }: HandedIn): string {
  return `It is run with \`${oneLine(run)}\`, and is no part of the change. ${file} holds:\n${clip(content ?? '', LONGEST_QUOTED)}`;
}
