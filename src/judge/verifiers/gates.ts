// The project's own build, lint and tests.

import { editsOf } from '../../git/change.ts';
import { describeFailure, describeGates, failedGate } from '../../project/gate-result.ts';
import { runGates } from '../../project/gates.ts';
import { failuresIn, labelOf } from '../../project/names.ts';
import { listSome } from '../../support/text.ts';
import { isSourceOf, type Suite } from '../../workspace/suite.ts';
import { covering, type Raised } from '../doubts.ts';
import type { Candidate, Verifier } from '../verifier.ts';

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
    const doubts = session.workspace.suites.flatMap((suite) => doubtsAboutLeftOut(suite, candidate));
    const unread =
      record.tests.length === 0 ? ['Only the exit code of the tests is known, so a lost test would go unnoticed.'] : [];
    return { ...found, gaps: [...tolerated.slice(0, MOST_LISTED), ...more, ...unread], doubts };
  },
};

function doubtsAboutLeftOut(suite: Suite, { change }: Candidate): Raised[] {
  const files = change.filter((file) => suite.isLeftOut && isSourceOf(suite, file.path));
  const names = listSome(
    files.map((file) => file.path),
    5,
  );
  const text = `The change touches ${names}, but the suite ${suite.name} cannot run here, so its tests may be broken.`;
  const acceptIf = "you have read that suite's tests, and the change cannot break them.";
  return files.length > 0
    ? [{ kind: 'suite', text, acceptIf, covers: covering('suite', suite.name, files.map(editsOf)) }]
    : [];
}
