// Saves the commits that only a workspace has, before it is removed.

import fs from 'node:fs';
import path from 'node:path';
import { difference, filterAsync, uniq } from 'es-toolkit';
import type { Project } from '../../config/project.ts';
import { Origin } from '../../git/origin.ts';
import { Store } from '../../git/store.ts';
import type { UserGit } from '../../git/user-git.ts';
import { Fault } from '../../support/errors.ts';
import { short } from '../../support/text.ts';

export interface Housekeeper {
  project: Project;
  user: UserGit;
  signal: AbortSignal;
}

/** The commits that a journal names. */
export interface Work {
  made: string[];
  /** Those that passed the guards. Any other may hold a secret. */
  guardClean: string[];
  /** What the work started from. */
  bases: string[];
  /** Heads that the forge keeps. */
  published: string[];
}

export interface Saved {
  /** A branch is in the user's repository. A bundle is a file outside it, where no push can reach. */
  as: 'branch' | 'bundle';
  place: string;
}

/** Without a journal, nothing is known of the commits, and `work` is `unknown`. */
export async function rescue(keeper: Housekeeper, name: string, work: Work | 'unknown'): Promise<Saved[]> {
  const { project, user, signal } = keeper;
  const dir = path.join(project.stateDir, name, 'store.git');
  if (!fs.existsSync(dir)) return [];
  const store = await Store.open(dir, user, signal);
  const { made, guardClean, bases, published } = await present(store, work === 'unknown' ? await survey(store) : work);
  const isOnlyHere = async (commit: string): Promise<boolean> => {
    for (const head of [...bases, ...published]) if (await store.contains(head, commit)) return false;
    return !(await user.git.textIfAny(['for-each-ref', '--count=1', '--contains', commit]));
  };

  const saved: Saved[] = [];
  for (const commit of await filterAsync(await tipsOf(store, guardClean), isOnlyHere, { concurrency: 1 }))
    saved.push(await saveAsBranch(keeper, store, name, commit));

  // A turn that changed nothing still ends in a commit.
  const knownTrees = await Promise.all([...bases, ...guardClean].map((commit) => store.treeOf(commit)));
  const holdsMore = async (commit: string): Promise<boolean> =>
    !knownTrees.includes(await store.treeOf(commit)) && isOnlyHere(commit);
  const unchecked = await filterAsync(difference(made, guardClean), holdsMore, { concurrency: 1 });
  if (unchecked.length > 0) saved.push(await saveAsBundle(project, store, name, unchecked, bases));
  return saved;
}

/** Our commits have no ref. */
async function survey({ git }: Store): Promise<Work> {
  const report = await git.text(['fsck', '--connectivity-only', '--dangling', '--no-progress']);
  const made = report.match(/(?<=^dangling commit )\w+/gm) ?? [];
  const bases = (await git.text(['rev-parse', '--branches'])).split('\n');
  return { made, guardClean: [], bases, published: [] };
}

async function present(store: Store, work: Work): Promise<Work> {
  const held = (commits: string[]): Promise<string[]> =>
    filterAsync(uniq(commits), (commit) => store.has(commit), { concurrency: 4 });
  return {
    made: await held(work.made),
    guardClean: await held(work.guardClean),
    bases: await held(work.bases),
    published: await held(work.published),
  };
}

async function tipsOf({ git }: Store, commits: string[]): Promise<string[]> {
  return commits.length > 0 ? (await git.text(['merge-base', '--independent', ...commits])).split('\n') : [];
}

async function saveAsBranch(keeper: Housekeeper, store: Store, name: string, commit: string): Promise<Saved> {
  const { project, signal } = keeper;
  const home = new Origin(store, async () => ({ url: project.root }), project.settings.retry, signal);
  const branch = `${await home.branchPrefix()}${name}-saved-${short(commit)}`;
  const pushed = await home.push(branch, commit, undefined);
  if (pushed.ok) return { as: 'branch', place: branch };
  throw new Fault(
    `The workspace has the only copy of ${short(commit)}, which could not be saved as ${branch}: ${pushed.reason}`,
    'Fix what git reports, and run the same command again.',
  );
}

async function saveAsBundle(
  { stateDir }: Project,
  { git }: Store,
  name: string,
  commits: string[],
  bases: string[],
): Promise<Saved> {
  const file = path.join(stateDir, 'saved', `${name}-${short(commits.at(-1) as string)}.bundle`);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const refOf = (commit: string): string => `refs/unchecked/${short(commit)}`;
  await git.text(['update-ref', '--stdin'], commits.map((commit) => `update ${refOf(commit)} ${commit}\n`).join(''));
  await git.text(['bundle', 'create', '--quiet', file, ...commits.map(refOf), '--not', ...bases]);
  return { as: 'bundle', place: file };
}
