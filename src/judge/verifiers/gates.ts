// The project's own build, lint and tests.

import { describeFailure, describeGates, failedGate } from '../../project/gate-result.ts';
import { runGates } from '../../project/gates.ts';
import { failuresIn, labelOf } from '../../project/names.ts';
import type { Verifier } from '../verifier.ts';

const MOST_LISTED = 50;

export const gates: Verifier = {
  name: 'Gates',
  async run(session, candidate) {
    await session.record({ type: 'waiting', what: `the gates of ${candidate.label}` });
    const record = await runGates(session.workspace, candidate, candidate.logDir);
    const failed = failedGate(record.gates);
    const found = { summary: describeGates(record.gates), gates: record.gates };
    if (failed) return { ...found, outcome: 'gate_failed', reasons: [describeFailure(failed)] };
    const tolerated = failuresIn(record).map((test) => `Fails on the base too, and is tolerated: ${labelOf(test)}.`);
    const more = tolerated.length > MOST_LISTED ? [`So are ${tolerated.length - MOST_LISTED} more.`] : [];
    const unread =
      record.tests.length === 0 ? ['Only the exit code of the tests is known, so a lost test would go unnoticed.'] : [];
    return { ...found, gaps: [...tolerated.slice(0, MOST_LISTED), ...more, ...unread] };
  },
};
