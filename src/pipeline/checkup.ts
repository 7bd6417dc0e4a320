import { maskAgain, saveRecord } from '../archive/layout.ts';
import type { Round } from '../archive/state.ts';
import { guard } from '../judge/guards.ts';
import { readLinks } from '../workspace/diff.ts';
import { runGates } from '../workspace/gates.ts';
import type { Revision } from '../workspace/workspace.ts';
import type { Run } from './run.ts';

const MOST_VIOLATIONS = 30;

/** The guards and then the gates, on the whole change so far. */
export async function checkUp(run: Run, round: Round): Promise<void> {
  const { archive, state, workspace } = run;
  const change = await run.change(round);
  const unchanged =
    change.length === 0 || state.rounds.slice(state.roundsAtRerun, -1).some(({ tree }) => tree === round.tree);
  const violations = unchanged ? [] : await violationsIn(run, round);
  saveRecord(archive.roundFile(round.number, 'change.diff'), change.map((file) => file.patch).join(''));
  if (violations.length > 0) await maskAgain(archive.roundFile(round.number));

  const deservesGates = !unchanged && violations.length === 0;
  if (deservesGates) await run.record({ type: 'waiting', what: `the gates of round ${round.number}` });
  const gates = deservesGates ? await runGates(workspace, round, archive.roundFile(round.number)) : [];
  await run.record({ type: 'checked', round: round.number, checkup: { unchanged, violations, gates } });
}

export async function violationsIn(run: Run, revision: Revision): Promise<string[]> {
  const rules = { ...run.settings, secrets: run.rules.secrets };
  const [change, links] = await Promise.all([run.change(revision), readLinks(run.workspace.store.git, revision.base)]);
  const violations = await guard(change, rules, links);
  const more = violations.length - MOST_VIOLATIONS;
  return more > 0 ? [...violations.slice(0, MOST_VIOLATIONS), `${more} more like these.`] : violations;
}
