import { isLockfile, SUBMODULE } from '../git/change.ts';
import type { Git } from '../git/git.ts';

const MANIFEST =
  /(?:[\t/](?:package\.json|\.npmrc|\.yarnrc\.yml|go\.mod|go\.work|pyproject\.toml|setup\.py|setup\.cfg|Pipfile|Cargo\.toml|pom\.xml|Gemfile|composer\.json)|requirements[^\t]*\.txt|\.gradle(?:\.kts)?|\.versions\.toml|pnpm-workspace\.yaml)$/;
/** A quick first test, since a large repository has many files and a glob is slow. */
const MAYBE_LOCKFILE = /lock|\.sum$|shrinkwrap/;

/** What decides what setup installs. */
export interface Dependencies {
  /** Git's entries for the manifests, lockfiles and submodules, which change when they do. */
  entries: string[];
  submodules: string[];
}

/** Each commit is checked out several times, and listing a large one is slow. */
const byCommit = new Map<string, Dependencies>();

export async function dependenciesOf(git: Git, commit: string): Promise<Dependencies> {
  const dependencies = byCommit.get(commit) ?? (await readDependencies(git, commit));
  byCommit.set(commit, dependencies);
  return dependencies;
}

async function readDependencies(git: Git, commit: string): Promise<Dependencies> {
  const all = await git.list(['ls-tree', '-r', '-z', commit]);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const submodules = all.filter((entry) => entry.startsWith(SUBMODULE));
  const manifests = all.filter(
    (entry) => MANIFEST.test(entry) || (MAYBE_LOCKFILE.test(entry) && isLockfile(pathOf(entry))),
  );
  return { entries: [...manifests, ...submodules], submodules: submodules.map(pathOf) };
}
