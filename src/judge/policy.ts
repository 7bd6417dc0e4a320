// What each loop asks of a candidate, in order.

import type { Verifier } from './verifier.ts';
import { binaries } from './verifiers/binaries.ts';
import { dependencies, graveDependencies } from './verifiers/dependencies/dependencies.ts';
import { comparisons, earlierComparisons } from './verifiers/differences/comparisons.ts';
import { pages } from './verifiers/differences/pages.ts';
import { existingTests } from './verifiers/existing-tests.ts';
import { gates } from './verifiers/gates.ts';
import { guards, guardsForPeople } from './verifiers/guards.ts';
import { lines } from './verifiers/lines/lines.ts';
import { lostTests } from './verifiers/lost-tests.ts';
import { novelty } from './verifiers/novelty.ts';
import { earlierProbes, probes } from './verifiers/probes.ts';
import { proof } from './verifiers/proof.ts';
import { unrunSuites } from './verifiers/unrun-suites.ts';

export interface Policy {
  screening: Verifier[];
  /** Without one, every doubt stays open, unless it was accepted for an earlier candidate. */
  review?: { evidence: Verifier[] };
}

/** What running a change shows, once the gates have passed. */
const SCRUTINY: Verifier[] = [
  binaries,
  unrunSuites,
  lostTests,
  pages,
  earlierProbes,
  lines,
  existingTests,
  proof,
  earlierComparisons,
];

export const FOR_A_MERGE: Policy = {
  screening: [novelty, guards, dependencies, gates, ...SCRUTINY],
  review: { evidence: [probes, comparisons] },
};

/** For a change that has passed, on a base that has moved since. */
export const FOR_A_RETEST: Policy = { screening: [gates, lostTests] };

export function forAPerson(isReviewed: boolean): Policy {
  const screening = [guardsForPeople, dependencies, gates, ...SCRUTINY];
  return isReviewed ? { ...FOR_A_MERGE, screening } : { screening };
}

/** The full policy applies when the campaign is submitted. */
export function forAnExperiment(scope: Verifier): Policy {
  return { screening: [novelty, scope, guards, graveDependencies, gates, unrunSuites, lostTests] };
}
