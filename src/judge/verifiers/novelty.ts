import { listSome } from '../../support/text.ts';
import type { Found, Verifier } from '../verifier.ts';

const MOST_NAMED = 10;

export const NOTHING_NEW: Found = {
  outcome: 'no_change',
  summary: 'nothing new to check',
  reasons: [
    'The round changed nothing. Edit the files in your working directory; one that git ignores counts only after `git add -f`.',
  ],
};

/** Whether there is anything to judge, and what was written that is not. */
export const novelty: Verifier = {
  name: 'Novelty',
  async run(_, { change, isRepeat, leftOut = [] }) {
    const named = `Left out of the change, since git ignores them: ${listSome(leftOut, MOST_NAMED)}.`;
    return { ...((change.length === 0 || isRepeat) && NOTHING_NEW), gaps: leftOut.length > 0 ? [named] : [] };
  },
};
