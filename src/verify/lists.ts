// The verifiers that decide whether a change may merge, in order.

import type { Settings } from '../config/schema.ts';
import { approves } from './decision.ts';
import { existingTests } from './existing-tests.ts';
import { gates } from './gates.ts';
import { guards } from './guards.ts';
import { lostTests } from './lost-tests.ts';
import { mutants } from './mutants.ts';
import { novelty } from './novelty.ts';
import { earlierProbes, probes } from './probes.ts';
import { proof } from './proof.ts';
import type { Verdict } from './verdict.ts';
import type { Verifier } from './verifier.ts';

/** What a change must pass to be worth a review. The reviewer is shown their results. */
export const SCREENING: Verifier[] = [novelty, guards, gates, lostTests, earlierProbes, mutants];

/** What depends on the verdict. */
export const EVIDENCE: Verifier[] = [probes, existingTests, proof];

/** A verdict that is against the change makes all but its own probes pointless. */
export function evidenceFor(verdict: Verdict | undefined, settings: Settings): Verifier[] {
  return approves(verdict, settings) ? EVIDENCE : [probes];
}
