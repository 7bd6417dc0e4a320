import path from 'node:path';
import { failedGate } from '../workspace/gate-result.ts';
import { runGatesOnce } from './gates.ts';
import { testSideIn } from './test-side.ts';
import type { Found, Verifier } from './verifier.ts';

const REMEDY = 'Add a test that fails without the change and passes with it.';

/** The change's tests must fail on the base's code; the gates have shown that they pass on the new code. */
export const proof: Verifier = {
  name: 'Proof',
  async run(session, candidate) {
    const { base, change, verdict, logDir } = candidate;
    const found = (proof: string, summary: string): Found => ({ summary, facts: { proof } });
    const missing = (word: string, summary: string, problem: string): Found =>
      session.settings.tests.proof === 'note'
        ? found(word, summary)
        : { ...found(word, summary), outcome: 'vetoed', reasons: [`${problem} ${REMEDY}`] };

    if (verdict && !verdict.changesBehavior) return found('not_needed', 'not needed, as behavior does not change');
    const exceptions = [`Reason for the waiver: ${verdict?.proofWaived}`];
    if (verdict?.proofWaived) return { ...found('waived', 'waived by the reviewer'), exceptions };
    if (candidate.baseIsRed) return found('base_red', 'the gates fail on the base and pass on the new code');

    const testSide = await testSideIn(session, candidate);
    if (testSide.length > 0) {
      const commit = await session.workspace.store.graft(base, testSide, (file) => file.asInChange);
      const proofDir = path.join(logDir, 'proof');
      const gates = await runGatesOnce(session.workspace, { base, commit }, proofDir, ['build', 'test']);
      if (failedGate(gates))
        return found('held', "the change's tests fail on the base's code and pass on the new code");
    }
    if (change.some(({ path }) => path.endsWith('.rs') && !testSide.some((file) => file.path === path)))
      return found('unavailable', 'unavailable, as the tests live inside source files');
    if (testSide.length === 0)
      return missing('no_tests', 'none, as no test changes', 'Behavior changes, but no test does.');
    const passes = "tests also pass on the base's code";
    return missing('failed', `none, as the change's ${passes}`, `The change's ${passes}, so they prove nothing.`);
  },
};
