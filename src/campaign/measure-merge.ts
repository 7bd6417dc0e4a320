// What a submission's merge may claim: the gain of the code that merges, over the base that it merges into.
import type { ChangedFile, Revision } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import type { Measurement } from '../run/run.ts';
import type { Session } from '../session/session.ts';
import { listSome, oneLine, short } from '../support/text.ts';
import { storeHarnesses } from './harness.ts';
import { type Assessment, measure } from './measure.ts';
import { limitsRule, scopeRule } from './scope.ts';
import type { Experiment, Segment } from './state.ts';
import { describeChange, describeConfidence, describeOthers } from './views/figures.ts';
import { listKeeps } from './views/story.ts';

const MOST_FILES_NAMED = 10;
const NAMES_ONLY = ['diff-tree', '-r', '-z', '--name-only', '--no-commit-id'];

interface Claim {
  /** It says how to measure. */
  segment: Segment;
  branch: string;
  best: string;
  keeps: Experiment[];
}

export async function measureMerge(
  session: Session,
  { segment, branch, best, keeps }: Claim,
  { base, commit }: Revision,
  logDir: string,
): Promise<Measurement> {
  const { store, home, project } = session.workspace;
  const { objective } = segment;
  const files = Object.values(await storeHarnesses(store, project.root, objective)).flat();
  const isOutsideScope = (file: string): boolean => scopeRule(objective, files)(file).length > 0;

  const submitted = (await home.head(branch)) ? await home.fetch(branch) : best;
  const { commit: unreviewed } = await store.merge(base, submitted, 'Work in progress');
  const revised = await store.git.list([...NAMES_ONLY, unreviewed, commit]);
  const forbidden = revised.flatMap(limitsRule(objective, files));
  if (forbidden.length > 0)
    return { ok: false, reason: `A later round changed what no agent may: ${oneLine(forbidden.join(' '))}` };

  // A benchmark that the user has committed but not pushed is part of the change, and the base needs it as much.
  const shared = (await changesByHand(store, { base, commit: unreviewed }, keeps)).filter(({ path }) =>
    isOutsideScope(path),
  );
  const reference = await store.graft(base, shared, (file) => file.after);
  const found = await measure(session, {
    // A gain that is small beside the noise must not be given up as readily as one idea among many.
    objective: { ...objective, evidence: objective.evidence === 'default' ? 'long' : objective.evidence },
    segment,
    commits: { best: reference, candidate: commit, reference },
    files,
    logDir,
    seed: commit,
  });
  const lines = [
    `Measured by \`${oneLine(objective.harness)}\` on the code that merges, against ${short(base)}: ${found.reason}`,
    ...describeHoldout(found),
    ...(objective.compare && found.status === 'keep'
      ? [`\`${oneLine(objective.compare)}\` prints the same results on both.`]
      : []),
    ...naming(
      'Both sides were measured with the edits to',
      shared.map(({ path }) => path),
    ),
  ];
  if (found.status !== 'keep') {
    if (found.status === 'checks_failed') return { ok: false, reason: `The results have changed. ${found.reason}` };
    const verdict = found.status === 'crash' ? 'The gain cannot be confirmed' : 'The gain has gone';
    return { ok: false, reason: `${verdict}. ${lines.join('\n')}\nThe output is in ${logDir}.` };
  }
  // Once the change is revised, nothing tells which of its experiments are left.
  const history =
    revised.length === 0 && submitted === best
      ? listKeeps(keeps, ({ iteration, description }) => `Experiment ${iteration}: ${description}`)
      : ["The campaign's result was revised before it merged."];
  const outside = naming("Outside the campaign's scope, that changed", revised.filter(isOutsideScope));
  return { ok: true, lines: [...lines, ...describeOthers(found.before, found.measured), ...history, ...outside] };
}

/** The files of the change that no kept experiment touched. */
async function changesByHand(store: Store, revision: Revision, keeps: Experiment[]): Promise<ChangedFile[]> {
  const touched = await store.git.text([...NAMES_ONLY, '--stdin'], keeps.map(({ commit }) => `${commit}\n`).join(''));
  const byAgents = new Set(touched.split('\0'));
  return (await store.change(revision)).filter(({ path }) => !byAgents.has(path));
}

function describeHoldout({ holdout }: Assessment): string[] {
  if (!holdout) return [];
  const { against, metric, confidence } = holdout;
  return [`On the holdout: ${describeChange(against, metric)}, ${describeConfidence(confidence)}.`];
}

function naming(opening: string, files: string[]): string[] {
  return files.length > 0 ? [`${opening} ${oneLine(listSome(files, MOST_FILES_NAMED))}.`] : [];
}
