// Holds a gain to the results of the code that it started from, through the command that the user named.
import path from 'node:path';
import { describeDifferences } from '../comparison/samples.ts';
import { openSide, watchBothSides } from '../project/both-sides.ts';
import { Comparison } from '../project/comparison.ts';
import type { Session } from '../session/session.ts';
import { Refusal } from '../support/errors.ts';
import { count } from '../support/text.ts';
import { type HarnessFile, withHarness } from './harness.ts';

interface Comparing {
  run: string;
  /** Those that the command runs, among others. */
  files: HarnessFile[];
  logDir: string;
}

/** Says how the results differ, if they do. */
export async function otherResults(
  session: Session,
  commits: { reference: string; candidate: string },
  comparing: Comparing,
): Promise<string | undefined> {
  const { workspace } = session;
  const [base, change] = await Promise.all([
    withHarness(workspace.store, commits.reference, comparing.files),
    withHarness(workspace.store, commits.candidate, comparing.files),
  ]);
  const comparison = comparisonFor(session, comparing);
  await watchBothSides(workspace, { base, change }, [comparison], path.join(comparing.logDir, 'comparison'));
  const compared = await comparison.result();
  if ('cannotRun' in compared) return `\`${comparing.run}\` no longer runs on the baseline. ${compared.cannotRun}`;
  const { differences } = compared;
  if (differences.length === 0) return undefined;
  return `\`${comparing.run}\` gives other results than on the baseline, in ${count(differences.length, 'line')}.\n${describeDifferences(differences)}`;
}

/** A command that fails on the baseline, or prints nothing there, would let every experiment through or none. */
export async function requireResults(session: Session, commit: string, comparing: Comparing): Promise<void> {
  const { workspace } = session;
  const comparison = comparisonFor(session, comparing);
  const revision = await withHarness(workspace.store, commit, comparing.files);
  await comparison.look(await openSide(workspace, revision, 'base', comparing.logDir), 'base');
  const found = await comparison.result();
  if (!('cannotRun' in found) && found.lines > 0 && !found.ending) return;
  const why =
    'cannotRun' in found ? found.cannotRun : found.ending ? `It ended with ${found.ending}.` : 'It printed nothing.';
  throw new Refusal(
    `\`${comparing.run}\` gives no results to compare on the baseline. ${why}`,
    'The command under --compare must exit 0 on a clean checkout, and print a line for each case that it tries.',
  );
}

function comparisonFor({ settings }: Session, { run, logDir }: Comparing): Comparison {
  return new Comparison({ run, timeout: settings.optimize.harnessTimeout }, path.join(logDir, 'comparison'));
}
