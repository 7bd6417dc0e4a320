// What a submission's merge may claim: the gain of the code that merges, over the base that it merges into.
import type { Revision } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import type { Measurement } from '../pipeline/run.ts';
import type { Session } from '../session/session.ts';
import { listSome, oneLine, short } from '../support/text.ts';
import { storeHarnesses } from './harness.ts';
import { type Finding, measure } from './measure.ts';
import { limitsRule, scopeRule } from './scope.ts';
import type { Experiment, Segment } from './state.ts';
import { describeChange, describeConfidence, describeSecondary } from './views/figures.ts';
import { listKeeps } from './views/story.ts';

const MOST_FILES_NAMED = 10;

interface Claim {
  /** It says how to measure. */
  segment: Segment;
  /** The campaign's result, before any review. */
  best: string;
  keeps: Experiment[];
}

export async function measureMerge(
  session: Session,
  { segment, best, keeps }: Claim,
  revision: Revision,
  logDir: string,
): Promise<Measurement> {
  const { store, project } = session.workspace;
  const { objective } = segment;
  const { harness, holdout } = await storeHarnesses(store, project.root, objective);
  const files = [...harness, ...holdout];
  const revised = await revisedFiles(store, best, revision);
  const forbidden = revised.flatMap(limitsRule(objective, files));
  if (forbidden.length > 0)
    return { ok: false, reason: `The review's rounds changed what no agent may: ${oneLine(forbidden.join(' '))}` };

  const found = await measure(session, {
    // A gain that is small beside the noise must not be given up as readily as one idea among many.
    objective: { ...objective, evidence: objective.evidence === 'default' ? 'long' : objective.evidence },
    segment,
    commits: { best: revision.base, candidate: revision.commit },
    files,
    logDir,
    seed: revision.commit,
  });
  const measured = `Measured by \`${oneLine(objective.harness)}\` on the code that merges, against ${short(revision.base)}`;
  if (found.status !== 'keep') {
    const verdict = found.status === 'crash' ? 'The gain cannot be confirmed' : 'The gain has gone';
    const lines = [
      `${verdict}. ${measured}: ${found.reason}`,
      ...describeHoldout(found),
      `The output is in ${logDir}.`,
    ];
    return { ok: false, reason: lines.join('\n') };
  }
  const [before, after] = [found.before, found.measured].map((figures) => oneLine(describeSecondary(figures), 300));
  const outside = revised.filter((file) => scopeRule(objective, files)(file).length > 0);
  const lines = [
    `${measured}: ${found.reason}`,
    ...describeHoldout(found),
    ...(before ? [`Other metrics went from ${before} to ${after}.`] : []),
    // Once the change is revised, nothing tells which of its experiments are left.
    ...(revised.length === 0
      ? listKeeps(keeps, ({ iteration, description }) => `Experiment ${iteration}: ${description}`)
      : ["The campaign's result was revised before it merged."]),
    ...(outside.length > 0
      ? [`Outside the campaign's scope, that changed ${listSome(outside, MOST_FILES_NAMED)}.`]
      : []),
  ];
  return { ok: true, lines };
}

/** Where the change differs from the campaign's result on the same base. */
async function revisedFiles(store: Store, best: string, { base, commit }: Revision): Promise<string[]> {
  const { commit: unreviewed } = await store.merge(base, best, 'Work in progress');
  return store.git.list(['diff-tree', '-r', '-z', '--name-only', unreviewed, commit]);
}

function describeHoldout({ holdout }: Finding): string[] {
  if (!holdout) return [];
  return [
    `On the holdout: ${describeChange(holdout.against, holdout.metric)}, ${describeConfidence(holdout.confidence)}.`,
  ];
}
