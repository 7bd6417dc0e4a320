// Which suites a change can affect. In doubt, it can.

import path from 'node:path';
import { uniq, uniqBy } from 'es-toolkit';
import type { Revision } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import { matcher } from '../support/globs.ts';
import { isInside } from '../toolchains/kind.ts';
import { hasTests, type Suite } from '../workspace/suite.ts';

/** A file that may use the suite in a folder, because it names that folder or its package, or links into it. */
export interface Mention {
  file: string;
  dir: string;
}

export interface Reach {
  /** Their gates run. */
  affected: Suite[];
  /** These, and the suites that they use, are built. */
  needed: Suite[];
}

export async function findReach(store: Store, suites: Suite[], { base, commit }: Revision): Promise<Reach> {
  if (base === commit || suites.length === 1 || suites.every(({ dir }) => dir === '.'))
    return { affected: suites, needed: suites };
  const changed = await store.pathsBetween(base, commit);
  return reachOf(suites, changed, await findMentions(store, suites, commit));
}

export function reachOf(suites: Suite[], changed: string[], mentions: Mention[]): Reach {
  const reached = reachedDirs(suites, changed, mentions);
  const affected = suites.filter((suite) => [...reached].some((dir) => isAround(suite.dir, dir)));
  if (!hasTests(affected)) return { affected: suites, needed: suites };
  const [needed, uses] = [new Set(affected.map(({ dir }) => dir)), usesIn(suites, mentions)];
  for (const dir of needed) for (const { user, used } of uses) if (user === dir) needed.add(used);
  return { affected, needed: suites.filter(({ dir }) => needed.has(dir)) };
}

/** The folders of the suites that these files lie in or above, and of those that use them. */
export function reachedDirs(suites: Suite[], changed: string[], mentions: Mention[]): Set<string> {
  const listed = suites.filter(({ paths }) => changed.some(matcher(paths))).map(({ dir }) => dir);
  const touched = uniq([...changed.map((file) => homeOf(suites, file)), ...listed]);
  // Tools look for their settings in the folders above, so a change reaches all that lies below it.
  const reached = new Set(suites.flatMap(({ dir }) => (touched.some((home) => isAround(home, dir)) ? dir : [])));
  const uses = usesIn(suites, mentions);
  for (const dir of reached) for (const { user, used } of uses) if (used === dir && user !== '.') reached.add(user);
  return reached;
}

function usesIn(suites: Suite[], mentions: Mention[]): { user: string; used: string }[] {
  return uniqBy(
    mentions.map(({ file, dir }) => ({ user: homeOf(suites, file), used: dir })),
    (use) => JSON.stringify(use),
  );
}

/** The folder of the innermost suite around it. */
function homeOf(suites: Suite[], file: string): string {
  return suites.reduce(
    (home, { dir }) => (dir !== '.' && isInside(dir, file) && isInside(home, dir) ? dir : home),
    '.',
  );
}

function isAround(outer: string, inner: string): boolean {
  return outer === inner || isInside(outer, inner);
}

export async function findMentions(store: Store, suites: Suite[], commit: string): Promise<Mention[]> {
  const nested = suites.filter(({ dir }) => dir !== '.');
  if (nested.length === 0) return [];
  const spellings = nested.flatMap((suite) => spellingsOf(suite).map((text) => ({ text, dir: suite.dir })));
  const patterns = spellings.flatMap(({ text }) => ['-e', text]);
  const files = ['.', ':(exclude)*.md', ':(exclude)*.rst'];
  // It exits 1 when nothing matches.
  const { stdout, stderr } = await store.git.attempt([
    'grep',
    '-z',
    '-a',
    '-o',
    '-F',
    ...patterns,
    commit,
    '--',
    ...files,
  ]);
  if (stderr) return nested.flatMap((user) => nested.map(({ dir }) => ({ file: `${user.dir}/`, dir })));
  const named = uniq(stdout.toString().split('\n')).flatMap((line) => {
    const [place = '', found = ''] = line.split('\0');
    const file = place.slice(commit.length + 1);
    return spellings.flatMap(({ text, dir }) => (found.includes(text) ? { file, dir } : []));
  });
  const linked = (await store.links(commit)).flatMap(([file, target]) => {
    const place = path.posix.join(path.posix.dirname(file), target, '.');
    return nested.flatMap(({ dir }) => (isInside(dir, `${place}/`) || isInside(place, dir) ? { file, dir } : []));
  });
  return [...named, ...linked];
}

/** In a path, as a piece of one, or as a package. */
function spellingsOf({ dir, packageName }: Suite): string[] {
  const name = path.posix.basename(dir);
  const imported = packageName
    ? [`"${packageName}`, `'${packageName}`, `${packageName}=`, ` ${packageName.replaceAll('-', '_')}`]
    : [];
  return uniq([`/${name}`, `${name}/`, `"${name}"`, `'${name}'`, ...imported]);
}
