// All that is known about one candidate. A run keeps it in its journal, and the other loops in memory.
import type { Accepting } from './accepting.ts';
import { type Acceptance, acceptanceOf } from './doubts.ts';
import type { Result } from './result.ts';
import type { Verdict } from './verdict.ts';

export interface Dossier {
  /** What was verified before a review. */
  screening?: Result[] | undefined;
  /** A second one answers what the first got wrong, or what its evidence showed. */
  verdicts: Verdict[];
  /** What was verified for the latest verdict. */
  evidence?: Result[] | undefined;
  /** Those of earlier candidates too. Each applies to a doubt that covers the same. */
  acceptances: Acceptance[];
  /** What the latest verdict tried to accept, and could not. */
  rejections?: string[] | undefined;
  /** A maintainer has settled its doubts, so the reviewer is not asked a second time. */
  isFinal?: boolean | undefined;
}

export interface Review extends Accepting {
  verdict: Verdict;
}

export function addReview(dossier: Dossier, { verdict, acceptances, rejections }: Review): void {
  dossier.verdicts.push(verdict);
  dossier.acceptances = [...dossier.acceptances, ...acceptances];
  dossier.rejections = rejections;
  dossier.evidence = undefined;
}

/** The results as they stand after the verdict, with each doubt that is accepted marked so. */
export function resultsOf({ screening = [], evidence = [], verdicts, acceptances }: Dossier): Result[] {
  const keepsBehavior = verdicts.at(-1)?.changesBehavior === false;
  return [...screening, ...evidence].map((result) =>
    result.onlyIfBehaviorChanges && keepsBehavior
      ? { ...result, summary: 'not needed, as behavior does not change', basis: 'reviewer', doubts: [] }
      : {
          ...result,
          doubts: result.doubts.map((doubt) => ({
            ...doubt,
            accepted: acceptanceOf(doubt, acceptances, keepsBehavior),
          })),
        },
  );
}

/** Whether a reviewer handed in something for the program to run. */
export function awaitsEvidence({ verdicts, evidence }: Dossier): boolean {
  return !evidence && verdicts.some(({ probes = [], comparisons = [] }) => probes.length + comparisons.length > 0);
}
