// The verifiers that decide whether a change may merge, in order.

import type { Settings } from '../config/schema.ts';
import { approves } from './decision.ts';
import { existingTests } from './verifiers/existing-tests.ts';
import { gates } from './verifiers/gates.ts';
import { guards } from './verifiers/guards.ts';
import { lostTests } from './verifiers/lost-tests.ts';
import { mutants } from './verifiers/mutants.ts';
import { novelty } from './verifiers/novelty.ts';
import { earlierProbes, probes } from './verifiers/probes.ts';
import { proof } from './verifiers/proof.ts';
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
