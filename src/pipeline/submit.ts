// Phase 3: what merges is the reviewed change, tested on the latest base seen.
import path from 'node:path';
import type { Ending } from '../archive/events.ts';
import type { Round } from '../archive/state.ts';
import { describeGates, short } from '../archive/story.ts';
import { describeFailure, failedGate } from '../judge/decision.ts';
import { lock, waitForLock } from '../support/lock.ts';
import { runGates } from '../workspace/gates.ts';
import { bringIn, push } from './branch.ts';
import { awaitChecks } from './checks.ts';
import { handOffWith } from './hand-off.ts';
import { isHostedIssue, mergeMessage, savePull } from './pull.ts';
import { positionOf, type Run } from './run.ts';

const MOST_BASE_MOVES = 3;

/** Gives an ending if the run stops short of a merge. Otherwise the change has merged, or was sent back for a round. */
export async function submit(run: Run): Promise<Ending | undefined> {
  const { state, forge, workspace, repository } = run;
  const round = state.rounds.at(-1) as Round;
  const stop = (reason: string): Promise<Ending> => handOffWith(run, positionOf(run).work, reason);
  using _ = await takeTurnToMerge(run);

  for (let moves = 0, tries = 0; tries <= MOST_BASE_MOVES; tries += 1) {
    const base = await workspace.origin.fetch(repository.baseBranch);
    if (base !== positionOf(run).base) {
      if (++moves > MOST_BASE_MOVES) break;
      await retestOn(run, base, round);
      if (!state.approved || state.mergeCommit) return undefined;
    }
    const commit = positionOf(run).work;
    const refusal = await push(run, commit);
    if (refusal) return stop(refusal);
    const pull = await savePull(run, round);
    if (!run.options.merge) return { outcome: 'pr_open', note: pull.url };
    if (run.settings.tests.acceptedChanges === 'person' && round.evidence?.accepted.length) {
      return stop(
        `The change alters existing tests, and tests.acceptedChanges leaves that merge to a person: ${pull.url}`,
      );
    }

    const checks = await awaitChecks(run, { base, commit });
    if (checks.state === 'stuck') return stop(`${checks.reason}\n${pull.url}`);
    if (checks.state === 'red') return run.record({ type: 'sent_back', feedback: checks.feedback });
    // A forge guards the head of a merge, but not its base.
    if ((await workspace.origin.head(repository.baseBranch)) !== base) continue;
    const result = await forge.merge(pull, commit, mergeMessage(run, round, pull));
    if (result.state === 'blocked') return stop(`${result.reason}\n${pull.url}`);
    if (result.state === 'merged') return run.record({ type: 'merged', commit: result.commit });
  }
  return stop(`${repository.baseBranch} kept moving while the change was tested on it. Run again when it is quieter.`);
}

/** After the merge. Every step is safe to repeat. */
export async function closeUp(run: Run): Promise<Ending> {
  const { state, forge, branch, workspace } = run;
  if (isHostedIssue(run)) await forge.closeIssue(run.issue.id);
  // A hand-off leaves the branch in the user's repository too.
  for (const place of forge.kind === 'local' ? [workspace.origin] : [workspace.origin, workspace.home]) {
    const head = await place.head(branch);
    if (!head || (state.replaceable.includes(head) && !(await place.push(branch, undefined, head)))) continue;
    await run.record({
      type: 'noted',
      text: `${branch} was not deleted: it is protected, checked out or has someone else's commits.`,
    });
  }
  const where = forge.kind !== 'local' && state.pull ? `, ${state.pull.url}` : '';
  return { outcome: 'merged', note: `${short(state.mergeCommit as string)} on ${run.repository.baseBranch}${where}` };
}

/** Runs on one project merge one at a time, so that each is tested on the base that the last one left. */
async function takeTurnToMerge(run: Run): Promise<Disposable> {
  const file = path.join(run.workspace.project.stateDir, 'merge.lock');
  const held = lock(file);
  if (held) return held;
  await run.record({ type: 'waiting', what: 'another run to finish its merge' });
  return waitForLock(file, run.workspace.signal);
}

async function retestOn(run: Run, base: string, round: Round): Promise<void> {
  const { position, feedback } = await bringIn(run, base);
  if (feedback) return run.record({ type: 'sent_back', position, feedback });
  const wasMergedByHand = (await run.change({ base, commit: position.work })).length === 0;
  if (wasMergedByHand) return run.record({ type: 'merged', commit: base });
  await run.record({ type: 'waiting', what: `the gates on the moved base ${short(base)}` });
  const logDir = run.archive.roundFile(round.number, `base-${short(base)}`);
  const gates = await runGates(run.workspace, { base, commit: position.work }, logDir);
  const failed = failedGate(gates);
  if (failed) {
    const text = `The base moved, and with it brought in the change no longer passes.\n${describeFailure(failed)}`;
    return run.record({ type: 'sent_back', position, feedback: { cause: 'base', text } });
  }
  await run.record({ type: 'noted', text: `Tested again on the moved base ${short(base)}: ${describeGates(gates)}.` });
  await run.record({ type: 'based', position: { ...position, parents: [position.work] } });
}
