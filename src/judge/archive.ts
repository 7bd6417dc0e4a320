// A candidate's diffs, as the archive keeps them.

import path from 'node:path';
import type { Revision } from '../git/change.ts';
import { readChange } from '../git/diff.ts';
import { maskAgain, saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import { mask } from '../support/mask.ts';
import { isLockfile } from '../toolchains/file-kinds.ts';
import type { Candidate } from './verifier.ts';
import { hideSecrets } from './verifiers/secrets.ts';

/** Saves the diff in the archive, with any secret in it hidden there and in the transcripts beside it. */
export async function archiveChange({ rules }: Session, { change, logDir }: Candidate): Promise<void> {
  const secrets = await hideSecrets(change, rules.secrets);
  saveRecord(path.join(logDir, 'change.diff'), change.map((file) => file.patch).join(''));
  if (secrets.length > 0) await maskAgain(logDir);
}

/** Saves what differs from an earlier try at the same change. */
export async function archiveProgress(
  session: Session,
  candidate: Candidate,
  earlier: Revision | undefined,
): Promise<void> {
  const diff = await diffSince(session, candidate, earlier);
  if (diff !== undefined) saveRecord(path.join(candidate.logDir, 'since-last-round.diff'), diff);
}

/** Without what a moved base brought in. Nothing if the earlier try is gone. */
export async function diffSince(
  session: Session,
  candidate: Candidate,
  earlier: Revision | undefined,
): Promise<string | undefined> {
  const { store } = session.workspace;
  if (!earlier || !(await store.has(earlier.commit))) return undefined;
  const from =
    earlier.base === candidate.base ? earlier.commit : (await store.mergeTrees(earlier.commit, candidate.base)).tree;
  const since = await readChange(store.git, from, candidate.commit);
  // A secret that the earlier try added is among the lines that this one removes.
  const undone = since
    .filter((file) => !isLockfile(file.path))
    .map((file) => ({ ...file, before: file.after, after: file.before }));
  await hideSecrets(undone, session.rules.secrets);
  const patches = since.map((file) => (isLockfile(file.path) ? file.patch.replace(/^@@[\s\S]*/m, '') : file.patch));
  return mask(patches.join(''));
}
