export const SYMLINK = '120000';
export const SUBMODULE = '160000';
/** A larger file is never read into memory. */
export const LARGEST_READABLE = 20_000_000;

/** A file as one commit has it. */
export interface FileVersion {
  mode: string;
  blob: string;
  size: number;
  /** Both are empty past LARGEST_READABLE. */
  bytes: Buffer;
  text: string;
}

/** One path that differs from the base. A rename is a deletion and an addition. */
export interface ChangedFile {
  path: string;
  before?: FileVersion | undefined;
  after?: FileVersion | undefined;
  patch: string;
}

/** A commit, and the base that it is compared with and that its submodules come from. */
export interface Revision {
  commit: string;
  base: string;
}

/** A file's place in a tree: a stored version, new text, or nothing. Text is written in the encoding of what it replaces. */
export type Content = Pick<FileVersion, 'mode' | 'blob'> | { text: string; mode?: string | undefined } | undefined;

/** A commit's symlinks, as path and target. */
export type Links = [string, string][];

/** What the change does to a file, in a form that a moved base leaves as it is. */
export function editsOf({ path, after, patch }: ChangedFile): string[] {
  return [path, after?.mode ?? '', ...(patch.match(/^[-+].*/gm) ?? [after?.blob ?? ''])];
}

/** The file on the base, under its old name if it was renamed. That is listed as a deletion with no patch, just before it. */
export function formerOf(file: ChangedFile, change: ChangedFile[]): FileVersion | undefined {
  const previous = file.before ? undefined : change[change.indexOf(file) - 1];
  return previous && !previous.after && previous.patch === '' ? previous.before : file.before;
}
