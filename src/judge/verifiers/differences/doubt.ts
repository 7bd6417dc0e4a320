// A difference from the old code, as a doubt. Accepting it accepts what was seen, and nothing new.
import fs from 'node:fs';
import path from 'node:path';
import { digest, readTextIfAny } from '../../../support/text.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { covering, type Raised } from '../../doubts.ts';
import type { Candidate } from '../../verifier.ts';

export const A_DIFFERENCE = {
  kind: 'difference',
  needsQuote: true,
  isBehavior: true,
  acceptIf:
    'the issue asks for every kind of difference that is shown, the rare ones too. If one of them is not asked for, leave the doubt open.',
  remedy:
    'The lines with - are what the base does, and those with + what your change does. Restore the old behavior wherever the issue does not ask for the new. If it asks for all of it, say where.',
} satisfies Partial<Raised>;

/** Where these are only some of the differences that were accepted in an earlier round, it is what that covered. */
export function coverOf(workspace: Workspace, { earlier = [] }: Candidate, subject: string, seen: unknown[]): string {
  const keys = seen.map((one) => digest(JSON.stringify([subject, one])).slice(0, 16)).sort();
  const fileOf = (covers: string): string => path.join(workspace.dir, 'differences', digest(covers));
  const accepted = earlier.at(-1)?.acceptances.findLast(({ covers }) => {
    const known = new Set(readTextIfAny(fileOf(covers))?.split('\n'));
    return keys.every((key) => known.has(key));
  });
  if (accepted) return accepted.covers;
  const covers = covering('difference', keys);
  fs.mkdirSync(path.dirname(fileOf(covers)), { recursive: true });
  fs.writeFileSync(fileOf(covers), keys.join('\n'));
  return covers;
}
