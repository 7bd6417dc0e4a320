// In the sandbox, root has none of its powers. So it goes by an ordinary user's id there: as uid 0, tar would try to
// change owners and fail.
import os from 'node:os';
import { attempt } from 'es-toolkit';
import { readTextIfAny } from '../support/text.ts';

const ID = '1000';

export const AS_ORDINARY_USER: string[] = ['--uid', ID, '--gid', ID];

/** Java and ssh look their home up by the id, and would find another user's, or none. */
export function accountsForRoot(home: string): Record<string, string> {
  const shell = attempt(() => os.userInfo().shell)[1] ?? '/bin/sh';
  // The first entry for an id or a name is the one that counts.
  return {
    '/etc/passwd': `root:x:${ID}:${ID}:root:${home}:${shell}\n${readTextIfAny('/etc/passwd') ?? ''}`,
    '/etc/group': `root:x:${ID}:\n${readTextIfAny('/etc/group') ?? ''}`,
  };
}
