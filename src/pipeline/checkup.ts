import { maskAgain, saveRecord } from '../archive/layout.ts';
import type { Round } from '../archive/state.ts';
import { runGates } from '../workspace/gates.ts';
import type { Run } from './run.ts';

/** The guards and then the gates, on the whole change so far. */
export async function checkUp(run: Run, round: Round): Promise<void> {
  const { archive, state, workspace } = run;
  const change = await run.change(round);
  const unchanged =
    change.length === 0 || state.rounds.slice(state.roundsAtRerun, -1).some(({ tree }) => tree === round.tree);
  const violations = unchanged ? [] : await run.violations(round);
  saveRecord(archive.roundFile(round.number, 'change.diff'), change.map((file) => file.patch).join(''));
  if (violations.length > 0) await maskAgain(archive.roundFile(round.number));

  const deservesGates = !unchanged && violations.length === 0;
  if (deservesGates) await run.record({ type: 'waiting', what: `the gates of round ${round.number}` });
  const gates = deservesGates ? await runGates(workspace, round, archive.roundFile(round.number)) : [];
  await run.record({ type: 'checked', round: round.number, checkup: { unchanged, violations, gates } });
}
