// A candidate's diffs, as the archive keeps them.

import path from 'node:path';
import { isLockfile, type Revision } from '../git/change.ts';
import { readChange } from '../git/diff.ts';
import { maskAgain, saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import { hideSecrets } from './verifiers/secrets.ts';
import type { Candidate } from './verifier.ts';

/** Saves the diff in the archive, with any secret in it hidden there and in the transcripts beside it. */
export async function archiveChange({ rules }: Session, { change, logDir }: Candidate): Promise<void> {
  const secrets = await hideSecrets(change, rules.secrets);
  saveRecord(path.join(logDir, 'change.diff'), change.map((file) => file.patch).join(''));
  if (secrets.length > 0) await maskAgain(logDir);
}

/** Saves what differs from an earlier try at the same change, in the files that either of them touches. */
export async function archiveProgress(
  session: Session,
  candidate: Candidate,
  earlier: Revision | undefined,
): Promise<void> {
  const { store } = session.workspace;
  if (!earlier || !(await store.has(earlier.commit))) return;
  const touched = await store.git.list(['diff-tree', '-r', '-z', '--name-only', earlier.base, earlier.commit]);
  const paths = new Set([...touched, ...candidate.change.map((file) => file.path)]);
  const since = (await readChange(store.git, earlier.commit, candidate.commit)).filter((file) => paths.has(file.path));
  // A secret that the earlier try added is among the lines that this one removes.
  const undone = since
    .filter((file) => !isLockfile(file.path))
    .map((file) => ({ ...file, before: file.after, after: file.before }));
  await hideSecrets(undone, session.rules.secrets);
  const patches = since.map((file) => (isLockfile(file.path) ? file.patch.replace(/^@@[\s\S]*/m, '') : file.patch));
  saveRecord(path.join(candidate.logDir, 'since-last-round.diff'), patches.join(''));
}
