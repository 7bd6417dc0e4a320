// How each package differs between the base and a change, by their files alone.

import path from 'node:path';
import { compact, difference, uniq } from 'es-toolkit';
import { matcher } from '../../support/globs.ts';
import { groupedBy } from '../../support/groups.ts';
import type { Ecosystem, Package } from '../../toolchains/ecosystem.ts';
import { isLockfile } from '../../toolchains/file-kinds.ts';
import { isInside } from '../../toolchains/kind.ts';
import type { FileListing, Sides } from './listings.ts';

export interface Listed extends Package {
  file: string;
}

export interface Move {
  name: string;
  before: Listed[];
  after: Listed[];
  /** The entries of `after` that the base lacks, without a range that a lockfile settles. */
  added: Listed[];
  isNewlyDirect: boolean;
}

export function movesIn({ ecosystem, before, after }: Sides): Move[] {
  const [old, now] = [byName(before), byName(after)];
  return uniq([...now.keys(), ...old.keys()]).flatMap((name) => {
    const [were, are] = [old.get(name) ?? [], now.get(name) ?? []];
    const [oldKeys, keys] = [were.map(keyOf), are.map(keyOf)];
    const fresh = are.filter((_, index) => !oldKeys.includes(keys[index] as string));
    if (fresh.length === 0 && difference(oldKeys, keys).length === 0) return [];
    const isNewlyDirect = are.some(({ isDirect }) => isDirect) && !were.some(({ isDirect }) => isDirect);
    const added = fresh.filter((entry) => !isSettled(entry, are, ecosystem));
    return { name, before: were, after: are, added, isNewlyDirect };
  });
}

/** Without the repository's own packages, which its manifests name like any other. */
export function byName(listings: FileListing[]): Map<string, Listed[]> {
  const isMember = matcher(
    listings.flatMap(({ file, members = [] }) => members.map((glob) => path.posix.join(file, '..', glob))),
  );
  const own = new Set(listings.flatMap(({ name, file, members }) => (!members || isMember(file) ? name : [])));
  const all = listings.flatMap(({ file, packages }) => {
    const isForeign = ({ name, address, alias }: Package): boolean => !own.has(name) || Boolean(address ?? alias);
    return (isLockfile(file) ? packages : packages.filter(isForeign)).map((one) => ({ ...one, file }));
  });
  return groupedBy(all, ({ name }) => name);
}

/** Whether a lockfile beside or above the manifest has a version for this range. */
export function isSettled(
  { version, range = '', address, file }: Listed,
  all: Listed[],
  ecosystem: Ecosystem,
): boolean {
  if (version || address) return false;
  return all.some(
    (other) =>
      other.version &&
      isInside(path.posix.dirname(other.file), file) &&
      (range === '' || other.address || ecosystem.satisfies(other.version, range)),
  );
}

/** Its versions or, with no lockfile, its ranges. */
export function describeEntries(entries: Listed[]): string {
  const locked = entries.filter(({ version }) => version);
  const described = (locked.length > 0 ? locked : entries).map(({ version, range, address }) =>
    address ? compact([version, `from ${address}`]).join(' ') : (version ?? (range || 'any')),
  );
  return uniq(described).sort().join(', ');
}

function keyOf({ version, range, address, registry, alias, isDirect, hasInstallScript }: Package): string {
  return [version, range, address, registry, alias, isDirect || '', hasInstallScript || ''].join('\n');
}
