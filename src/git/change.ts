import { type Matcher, matcher } from '../support/globs.ts';

export const SYMLINK = '120000';
export const SUBMODULE = '160000';
/** A larger file is never read into memory. */
export const LARGEST_READABLE = 20_000_000;

/** A file as one commit has it. */
export interface FileVersion {
  mode: string;
  blob: string;
  size: number;
  /** Empty past LARGEST_READABLE. */
  text: string;
}

/** One path that differs from the base. A rename is a deletion and an addition. */
export interface ChangedFile {
  path: string;
  before?: FileVersion | undefined;
  after?: FileVersion | undefined;
  patch: string;
}

export const isLockfile: Matcher = matcher([
  '**/{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,go.sum,go.work.sum,*.lock,*.lockfile}',
]);

export const isGenerated: Matcher = matcher([
  '**/*.{min.js,min.css,js.map,css.map,pb.go}',
  '**/{*_pb2.py,*.generated.*,*_generated.*,zz_generated*}',
]);

/** A commit, and the base that it is compared with and that its submodules come from. */
export interface Revision {
  commit: string;
  base: string;
}

/** A file's place in a tree: a stored version, new text, or nothing. */
export type Content = Pick<FileVersion, 'mode' | 'blob'> | { text: string; mode?: string | undefined } | undefined;

/** A commit's symlinks, as path and target. */
export type Links = [string, string][];
