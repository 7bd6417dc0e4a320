// A variation of a commit: some files are replaced, and its test commands do less.

import path from 'node:path';
import { isEqual } from 'es-toolkit';
import type { Revision } from '../git/change.ts';
import type { Trimmed } from '../toolchains/kind.ts';
import { isChecker, type Steps, trimSteps } from '../toolchains/steps.ts';
import { KINDS } from '../toolchains/toolchains.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAKE_TARGET = /^[\w.-]+(?=\s*:(?!=))/gm;

export interface Variation {
  /** Another commit's files to start from, which differ in nothing that setup reads. */
  commit?: string;
  /** The new text of each file. */
  files?: Record<string, string>;
  /** Without this, the commands stay as they are. */
  steps?: Steps | undefined;
}

export interface Varied {
  commit: string;
  /** The test command of each suite, in order. */
  commands: string[];
}

export async function vary(
  { store, suites }: Workspace,
  revision: Revision,
  { commit = revision.commit, files = {}, steps }: Variation,
): Promise<Varied> {
  const all = { ...files };
  const commands: string[] = [];
  for (const suite of suites) {
    const inSuite = (file: string): string => path.posix.join(suite.dir, file);
    const trimmed = steps
      ? await trim(suite, steps, (file) => store.read(commit, inSuite(file)))
      : { command: suite.commands.test ?? '' };
    for (const [file, text] of Object.entries(trimmed.files ?? {})) all[inSuite(file)] = text;
    commands.push(trimmed.command);
  }
  const modes = new Map((await store.entries(commit)).flatMap(({ path, mode }) => (path in all ? [[path, mode]] : [])));
  const edits = Object.entries(all).map(([file, text]) => ({ path: file, text, mode: modes.get(file) }));
  return { commit: edits.length > 0 ? await store.graft(commit, edits, (edit) => edit) : commit, commands };
}

/** Whether `bare` steps are fewer than `lenient` ones. */
export async function hasOtherSteps({ store, suites }: Workspace, { commit }: Revision): Promise<boolean> {
  for (const suite of suites) {
    const read = (file: string): Promise<string> => store.read(commit, path.posix.join(suite.dir, file));
    if (!isEqual(await trim(suite, 'bare', read), await trim(suite, 'lenient', read))) return true;
  }
  return false;
}

async function trim(
  { kind, commands }: Suite,
  steps: Steps,
  read: (file: string) => Promise<string>,
): Promise<Trimmed> {
  const { test = '' } = commands;
  const trimmed = (await KINDS.find(({ name }) => name === kind)?.trim?.(test, steps, read)) ?? {
    command: trimSteps(test, steps),
  };
  // A Makefile may stand in front of any kind of project. Make takes the targets that -o names as done.
  if (!/^make (?:test|check)$/.test(trimmed.command)) return trimmed;
  const checkers = ((await read('Makefile')).match(MAKE_TARGET) ?? []).filter(
    (target) => isChecker(target) || target === 'vet',
  );
  return { ...trimmed, command: [trimmed.command, ...checkers].join(' -o ') };
}
