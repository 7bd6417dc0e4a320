import path from 'node:path';
import type * as z from 'zod';
import { type ChangedFile, isLockfile, type Revision } from '../git/change.ts';
import { readChange } from '../git/diff.ts';
import { maskAgain, saveRecord } from '../journal/layout.ts';
import type { Session } from '../session/session.ts';
import { timeAwake } from '../support/clock.ts';
import type { Probe } from './probes.ts';
import type { Result } from './result.ts';
import { refusalIn, resultSchema } from './result.ts';
import { hideSecrets } from './secrets.ts';
import type { Verdict } from './verdict.ts';

/** A commit on a base, to be judged. */
export interface Candidate extends Revision {
  /** Such as `round 2`. */
  label: string;
  change: ChangedFile[];
  /** Where verifiers leave their output. */
  logDir: string;
  /** Its tree was judged before. */
  isRepeat?: boolean;
  /** Present once it has been reviewed. */
  verdict?: Verdict | undefined;
  /** The probes that its review handed in, and those that bind it from earlier rounds. */
  probes?: Probe[];
  earlierProbes?: Probe[];
}

/** One question about a candidate. */
export interface Verifier {
  name: string;
  run(session: Session, candidate: Candidate): Promise<Found>;
}

/** A result, less what has a default and what is filled in for the verifier. */
export type Found = Omit<z.input<typeof resultSchema>, 'verifier' | 'seconds'>;

/** Asks in order, up to the first that refuses. */
export async function verify(session: Session, candidate: Candidate, verifiers: Verifier[]): Promise<Result[]> {
  const results: Result[] = [];
  for (const { name, run } of verifiers) {
    const started = timeAwake();
    const found = await run(session, candidate);
    results.push(resultSchema.parse({ ...found, verifier: name, seconds: (timeAwake() - started) / 1000 }));
    if (refusalIn(results)) break;
  }
  return results;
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

/** Saves the diff in the archive, with any secret in it hidden there and in the transcripts beside it. */
export async function archiveChange({ rules }: Session, { change, logDir }: Candidate): Promise<void> {
  const secrets = await hideSecrets(change, rules.secrets);
  saveRecord(path.join(logDir, 'change.diff'), change.map((file) => file.patch).join(''));
  if (secrets.length > 0) await maskAgain(logDir);
}
