import picomatch from 'picomatch';
import { SUBMODULE } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import type { Entry } from '../git/tree.ts';
import { globsFor } from '../toolchains/toolchains.ts';

/** One expression, since a large repository has many files and a list of globs is slow. */
const DECIDES_SETUP = new RegExp(
  [...globsFor('setupInputs'), ...globsFor('lockfiles')]
    .map((glob) => picomatch.makeRe(glob, { dot: true }).source)
    .join('|'),
);

/** What decides what setup installs. */
export interface SetupInputs {
  /** Git's entries for the manifests, lockfiles and submodules, which change when they do. */
  entries: Entry[];
  submodules: string[];
}

/** Each commit is checked out several times, and listing a large one is slow. */
const byCommit = new Map<string, SetupInputs>();

export async function setupInputsOf(store: Store, commit: string): Promise<SetupInputs> {
  const inputs = byCommit.get(commit) ?? inputsAmong(await store.entries(commit));
  byCommit.set(commit, inputs);
  return inputs;
}

function inputsAmong(all: Entry[]): SetupInputs {
  const submodules = all.filter(({ mode }) => mode === SUBMODULE);
  const manifests = all.filter(({ path }) => DECIDES_SETUP.test(path));
  return { entries: [...manifests, ...submodules], submodules: submodules.map(({ path }) => path) };
}
