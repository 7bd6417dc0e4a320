// Removes the workspaces of work that is over. Each is locked as its own command locks it, so none is live meanwhile.

import fs from 'node:fs';
import path from 'node:path';
import { memoize, sumBy, uniq } from 'es-toolkit';
import { glob } from 'tinyglobby';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import { UserGit } from '../../git/user-git.ts';
import { createLogsDir, journalFile, lockFile } from '../../journal/layout.ts';
import { readRunState } from '../../run/stored-state.ts';
import { explain } from '../../support/errors.ts';
import { isLocked, lock } from '../../support/lock.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { rescue, type Saved } from './rescue.ts';
import { type Settled, type Settler, settleCampaign, settleRun } from './settle.ts';

/** Not an archive that `--restart` set aside. */
const JOURNALED = /^(issue|optimize)-(?!.*\.\d+$)(.+)$/;
/** These commands remove their workspace as they end, unless they are killed. */
const SCRATCH = /^(?:doctor$|verify-|plan-)/;

export interface Cleaned {
  /** Such as `issue-21`. */
  name: string;
  /** `removed` also where only the journal had to learn that the run is over. */
  result: 'removed' | 'kept' | 'failed';
  reason: string;
  freedBytes: number;
  saved: Saved[];
}

/** One failure does not stop the others. Runs that are over and have no workspace are not mentioned. */
export async function cleanAll(project: Project, signal: AbortSignal): Promise<Cleaned[]> {
  const settler = await openSettler(project, signal);
  const results: Cleaned[] = [];
  for (const name of candidates(project)) {
    if (signal.aborted) break;
    const failed = (error: unknown): Cleaned[] => (signal.aborted ? [] : [untouched(name, 'failed', explain(error))]);
    results.push(...(await clean(settler, name, false).catch(failed)));
  }
  return results;
}

/** Ends this run, over or not. */
export async function dismiss(project: Project, name: string, signal: AbortSignal): Promise<Cleaned[]> {
  return clean(await openSettler(project, signal), name, true);
}

export function hasWorkspace({ stateDir }: Project, name: string): boolean {
  return namesIn(stateDir).includes(name);
}

async function openSettler(project: Project, signal: AbortSignal): Promise<Settler> {
  const user = await UserGit.open(project);
  const forge = memoize((url: string) => originForge(project, user, signal, { issue: { url } }), {
    getCacheKey: (url) => path.posix.dirname(url),
  });
  return { project, user, signal, forge };
}

function namesIn(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir) : [];
}

function candidates(project: Project): string[] {
  const workspaces = namesIn(project.stateDir).filter((name) => JOURNALED.test(name) || SCRATCH.test(name));
  const archives = namesIn(project.logsDir).filter((name) => mayStillEnd(project, name));
  return uniq([...workspaces, ...archives]).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

/** A run with no workspace may yet wait for a person in `status`. */
function mayStillEnd({ logsDir }: Project, name: string): boolean {
  const [, kind, id = ''] = JOURNALED.exec(name) ?? [];
  if (kind !== 'issue') return false;
  const { opened, ending } = readRunState(logsDir, id);
  return opened !== undefined && ending?.outcome !== 'merged' && ending?.outcome !== 'dismissed';
}

function hasJournal({ logsDir }: Project, name: string): boolean {
  return fs.existsSync(journalFile(path.join(logsDir, name)));
}

async function clean(settler: Settler, name: string, isNamed: boolean): Promise<Cleaned[]> {
  const { project } = settler;
  const running = [untouched(name, 'kept', 'It is running.')];
  if (isLocked(lockFile(project.logsDir, name))) return running;
  const remove = (settled: Settled): Promise<Cleaned[]> => removeIfOver(settler, name, settled);

  const [, kind, id] = JOURNALED.exec(name) ?? [];
  if (id && hasJournal(project, name)) {
    const settle = kind === 'issue' ? settleRun : settleCampaign;
    return settle(settler, id, { isNamed, hasWorkspace: hasWorkspace(project, name) }, remove);
  }
  createLogsDir(project.logsDir);
  using held = lock(lockFile(project.logsDir, name));
  if (!held) return running;
  if (!id) return await remove({ is: 'over', reason: 'A command that was killed left it behind.', work: 'none' });
  const reason = `${project.logsDir} holds no journal for it.`;
  return await remove(isNamed ? { is: 'over', reason, work: 'unknown' } : { is: 'not_over', reason });
}

async function removeIfOver(settler: Settler, name: string, settled: Settled): Promise<Cleaned[]> {
  const { project } = settler;
  const isThere = hasWorkspace(project, name);
  if (settled.is === 'not_over') return isThere ? [untouched(name, 'kept', settled.reason)] : [];
  if (!isThere && !settled.record) return [];
  const saved = settled.work === 'none' ? [] : await rescue(settler, name, settled.work);
  await settled.record?.();
  const freedBytes = await bytesOwnedBy(path.join(project.stateDir, name));
  await Workspace.remove(project, name);
  return [{ name, result: 'removed', reason: settled.reason, freedBytes, saved }];
}

function untouched(name: string, result: Cleaned['result'], reason: string): Cleaned {
  return { name, result, reason, freedBytes: 0, saved: [] };
}

/** A file with another link, such as an object of the user's repository, frees nothing. */
async function bytesOwnedBy(dir: string): Promise<number> {
  const files = await glob('**', { cwd: dir, dot: true, absolute: true, followSymbolicLinks: false });
  return sumBy(files, (file) => {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    return stats?.nlink === 1 ? stats.blocks * 512 : 0;
  });
}
