import fs from 'node:fs';
import path from 'node:path';
import { findIssueFile, issueIdOf } from '../forge/local/issues.ts';
import { Refusal } from '../support/errors.ts';

/** Which issue the user means. A `file` selects the local forge. */
export interface Target {
  id: string;
  file?: string | undefined;
  /** As the user gave it, to be checked against the issue that origin has under this number. */
  url?: string | undefined;
}

export function parseTarget(argument: string, root: string, cwd: string): Target {
  const number = /^#?0*([1-9]\d*)$/.exec(argument.trim())?.[1];
  if (number) return { id: number, file: findIssueFile(root, number) };
  const [, url, id] = /^(https?:\/\/.+\/(?:issues|pulls?)\/(\d+))(?:[/?#].*)?$/.exec(argument.trim()) ?? [];
  if (id) return { id, url };
  const file = [cwd, root]
    .map((dir) => path.resolve(dir, argument))
    .find((candidate) => fs.statSync(candidate, { throwIfNoEntry: false })?.isFile());
  if (file && /\.(?:md|markdown|txt)$/i.test(file)) return { id: issueIdOf(file), file };
  throw new Refusal(
    `"${argument}" is not an issue number, an issue's address, a Markdown file or a command.`,
    'Try `autoresearch 21`, or see `autoresearch --help`.',
  );
}

/** Whether two addresses are of one issue. A server may be known under several names. */
export function isSameIssue(one: string, other: string): boolean {
  const place = (url: string): string => url.toLowerCase().split('/').slice(-4).join('/');
  return place(one) === place(other);
}

export function requireSameIssue({ url }: Target, issue: { url: string }): void {
  if (!url || isSameIssue(url, issue.url)) return;
  throw new Refusal(
    `${url} is not in this project's repository.`,
    'Run in a clone of that repository or of your fork of it, or name one with --project DIR.',
  );
}
