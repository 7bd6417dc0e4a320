// What the manifests and lockfiles of the base and of a change list. Nothing of the change is run for this.
import { attempt, isEqual, uniq } from 'es-toolkit';
import * as z from 'zod';
import { readBlobs } from '../../git/blobs.ts';
import { type ChangedFile, type FileVersion, SYMLINK } from '../../git/change.ts';
import { type Matcher, matcher } from '../../support/globs.ts';
import { firstLine } from '../../support/text.ts';
import type { Ecosystem, Listing } from '../../toolchains/ecosystem.ts';
import { isLockfile, isTestData } from '../../toolchains/file-kinds.ts';
import { isInside } from '../../toolchains/kind.ts';
import { globsFor, TOOLCHAINS } from '../../toolchains/toolchains.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface FileListing extends Listing {
  file: string;
}

/** All of one ecosystem's files, also those that the change leaves alone. */
export interface Sides {
  ecosystem: Ecosystem;
  before: FileListing[];
  after: FileListing[];
}

export interface Unread {
  file: ChangedFile;
  why: string;
}

type Source = Pick<Workspace, 'store' | 'suites'>;

const isPackageList: Matcher = matcher(globsFor('packageLists'));

export async function readListings(
  source: Source,
  base: string,
  change: ChangedFile[],
): Promise<{ sides: Sides[]; unread: Unread[] }> {
  const changed = change.filter(({ path }) => (isPackageList(path) || isLockfile(path)) && isOurs(source, path));
  if (changed.length === 0) return { sides: [], unread: [] };
  const ecosystems = await Promise.all(TOOLCHAINS.flatMap(({ ecosystem }) => ecosystem?.() ?? []));
  const unread = changed
    .filter((file) => ecosystems.every(({ ecosystem }) => !readerFor(ecosystem, file.path)) && gainsWords(file))
    .map((file) => ({ file, why: 'there is no reader for its kind' }));
  const sides: Sides[] = [];
  for (const { ecosystem } of ecosystems) {
    const [before, after]: [FileListing[], FileListing[]] = [[], []];
    for (const file of changed.filter(({ path }) => readerFor(ecosystem, path))) {
      const [error, both] = attempt(() => [file.before, file.after].map((one) => listingOf(ecosystem, file.path, one)));
      if (!both && file.after) unread.push({ file, why: describeError(error) });
      before.push(...(both?.[0] ?? []));
      after.push(...(both?.[1] ?? []));
    }
    if (isEqual(before, after)) continue;
    const same = await readUnchanged(source, base, ecosystem, changed);
    sides.push({ ecosystem, before: [...before, ...same], after: [...after, ...same] });
  }
  return { sides, unread };
}

async function readUnchanged(
  source: Source,
  base: string,
  ecosystem: Ecosystem,
  changed: ChangedFile[],
): Promise<FileListing[]> {
  const isRead = matcher(Object.keys(ecosystem.readers));
  const entries = (await source.store.entries(base)).filter(
    ({ path }) => isRead(path) && isOurs(source, path) && !changed.some((file) => file.path === path),
  );
  const blobs = await readBlobs(source.store.git, uniq(entries.map(({ id }) => id)));
  return entries.flatMap(({ path, id, mode }) => {
    const { text = '', size = 0 } = blobs.get(id) ?? {};
    return attempt(() => listingOf(ecosystem, path, { mode, size, text }))[1] ?? [];
  });
}

function listingOf(
  ecosystem: Ecosystem,
  file: string,
  version: Pick<FileVersion, 'mode' | 'size' | 'text'> | undefined,
): FileListing[] {
  if (!version) return [];
  if (version.mode === SYMLINK) throw new Error('it is a link');
  if (version.size > 0 && !version.text) throw new Error('it is too large');
  const text = version.text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  return [{ packages: [], ...readerFor(ecosystem, file)?.(text, file), file }];
}

function readerFor({ readers }: Ecosystem, file: string): Ecosystem['readers'][string] | undefined {
  return Object.entries(readers).find(([glob]) => matcher([glob])(file))?.[1];
}

/** Nobody installs a manifest among test data, and it may be wrong on purpose. */
function isOurs({ suites }: Source, file: string): boolean {
  return !isTestData(file) || suites.some(({ dir }) => isTestData(`${dir}/`) && isInside(dir, file));
}

/** A change that only removes lines, or alters their numbers, adds no package. */
function gainsWords({ before, after }: ChangedFile): boolean {
  const linesOf = (text: string = ''): string[] =>
    text.split('\n').map((line) =>
      line
        .trim()
        .replace(/,$/, '')
        .replace(/(?<![a-z\d])v?\d[\d.]*(?:-SNAPSHOT)?/gi, '0'),
    );
  const old = new Set(['', ...linesOf(before?.text)]);
  return linesOf(after?.text).some((line) => !old.has(line));
}

function describeError(error: unknown): string {
  const [issue] = error instanceof z.ZodError ? error.issues : [];
  return firstLine(issue ? `${issue.path.join('.')}: ${issue.message}` : (error as Error).message, 200);
}
