import type { Found, Verifier } from '../verifier.ts';

export const NOTHING_NEW: Found = {
  outcome: 'no_change',
  summary: 'nothing new to check',
  reasons: [
    'The round changed nothing. Edit the files in your working directory; those that git ignores do not count.',
  ],
};

/** Whether there is anything to judge. */
export const novelty: Verifier = {
  name: 'Novelty',
  run: async (_, { change, isRepeat }) => (change.length === 0 || isRepeat ? NOTHING_NEW : {}),
};
