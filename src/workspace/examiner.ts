import { memoize } from 'es-toolkit';
import type { ChangedFile } from '../judge/change.ts';
import { type GuardRules, guard } from '../judge/guards.ts';
import { readChange, readLinks } from './diff.ts';
import type { Store } from './store.ts';
import type { Revision } from './workspace.ts';

const MOST_VIOLATIONS = 30;

export interface Examiner {
  /** The whole change from `base` to `commit`. */
  change(revision: Revision): Promise<ChangedFile[]>;
  /** What the guards have against it. */
  violations(revision: Revision): Promise<string[]>;
}

/** Several steps of a round look at the same change, which is read and scanned only once. */
export function examiner({ git }: Store, rules: GuardRules): Examiner {
  const byRevision = { getCacheKey: ({ base, commit }: Revision): string => base + commit };
  const links = memoize((base: string) => readLinks(git, base));
  const change = memoize(({ base, commit }: Revision) => readChange(git, base, commit), byRevision);
  const violations = memoize(async (revision: Revision) => {
    const [files, baseLinks] = await Promise.all([change(revision), links(revision.base)]);
    const found = await guard(files, rules, baseLinks);
    const more = found.length - MOST_VIOLATIONS;
    return more > 0 ? [...found.slice(0, MOST_VIOLATIONS), `${more} more like these.`] : found;
  }, byRevision);
  return { change, violations };
}
