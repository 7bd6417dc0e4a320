// The runs on one machine merge nothing onto a base until they know what it made of the last merge.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { lockFile } from '../../journal/layout.ts';
import { timeAwake } from '../../support/clock.ts';
import { replaceWhole } from '../../support/disk.ts';
import { isLocked } from '../../support/lock.ts';
import { digest, short } from '../../support/text.ts';
import { waitsForChecks } from '../ci/checks.ts';
import { isSameCheck, namesOf, pause } from '../ci/polling.ts';
import type { Run } from '../run.ts';
import { checksOnBase, regressionsIn } from './regressions.ts';

const LONGEST_PAUSE = 500;

const mergeSchema = z.object({
  issue: z.string(),
  archive: z.string(),
  before: z.string(),
  commit: z.string(),
  /** Its run has done what it could, and the base is still red. */
  isSettled: z.boolean(),
});
type Merge = z.infer<typeof mergeSchema>;

export function watches(run: Run): boolean {
  return waitsForChecks(run) && run.settings.afterMerge !== 'off';
}

export function noteMerge(run: Run, merge: Omit<Merge, 'issue' | 'archive'>): void {
  replaceWhole(fileOf(run), JSON.stringify({ ...merge, issue: run.issue.id, archive: run.journal.name }));
}

/** For the run whose merge it is, once it has done what it could. */
export function settleMerge(run: Run, { isRed }: { isRed: boolean }): void {
  const last = lastMerge(run);
  if (last?.commit !== run.state.mergeCommit) return;
  if (last && isRed) noteMerge(run, { ...last, isSettled: true });
  else fs.rmSync(fileOf(run), { force: true });
}

/** Waits while the last merge is watched. Gives the reason not to merge, if the base is still red from it. */
export async function breakageOfBase(run: Run): Promise<string | undefined> {
  const { workspace, repository, settings, issue } = run;
  const started = timeAwake();
  const isWatched = ({ archive, isSettled }: Merge): boolean =>
    !isSettled && isLocked(lockFile(workspace.project.logsDir, archive));
  let last = lastMerge(run);
  // The issue that broke it is the one to mend it.
  for (; last && last.issue !== issue.id && isWatched(last); last = lastMerge(run)) {
    const what = `${repository.baseBranch}'s checks on the merge of issue ${last.issue}`;
    if (timeAwake() - started > settings.budget.time)
      return `The wait for ${what} did not end. Resume or end that run, and run again.`;
    await pause(run, what, started, LONGEST_PAUSE);
  }
  if (!last || last.issue === issue.id) return undefined;
  const broken = regressionsIn(await checksOnBase(run, last.before), await checksOnBase(run, last.commit));
  const head = broken.length > 0 && (await workspace.origin.upstream.head(repository.baseBranch));
  const red = (head ? await checksOnBase(run, head) : []).filter(
    (check) => check.state !== 'passed' && broken.some((other) => isSameCheck(check, other)),
  );
  if (red.length === 0) return undefined;
  return `The merge of issue ${last.issue} turned the check ${namesOf(red)} red on ${repository.baseBranch}. Nothing more merges until it is green: mend or revert that, and run again.`;
}

function lastMerge(run: Run): Merge | undefined {
  return attempt(() => mergeSchema.parse(JSON.parse(fs.readFileSync(fileOf(run), 'utf8'))))[1] ?? undefined;
}

function fileOf({ workspace, repository }: Run): string {
  return path.join(workspace.project.stateDir, `last-merge-${short(digest(repository.baseBranch))}.json`);
}
