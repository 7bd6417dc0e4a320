import { maxBy } from 'es-toolkit';
import { push } from '../branch.ts';
import type { Ending } from '../events.ts';
import { standing } from '../next.ts';
import { savePull } from '../pull.ts';
import { handOff, positionOf, type Run } from '../run.ts';
import { isPushable } from '../state.ts';

/** Leaves the best round as a draft pull request: the highest score, and the latest on ties. */
export async function leaveForPerson(run: Run, reason: string): Promise<Ending> {
  const candidates = run.state.rounds.slice(run.state.roundsAtAdoption).filter(isPushable);
  const best = maxBy(candidates.toReversed(), standing);
  if (!best) return handOffWith(run, positionOf(run).parents[0] as string, reason);
  const pushed = await push(run, best.commit);
  if (!pushed.ok) return handOffWith(run, best.commit, `${reason}\n${pushed.reason}`);
  const pull = await savePull(run, best, reason);
  return handOffWith(run, best.commit, `${reason}\nRound ${best.number} is the best so far: ${pull.url}`);
}

/** Also puts the branch in the user's repository, unless they have commits of their own on it. */
export async function handOffWith(run: Run, commit: string, note: string): Promise<Ending> {
  const { store, home } = run.workspace;
  const head = await home.head(run.branch);
  const mayMove = head === undefined || run.state.replaceable.includes(head) || (await store.contains(commit, head));
  if (head !== commit && mayMove && !(await home.push(run.branch, commit, head)).ok) {
    await run.note(`Your local ${run.branch} was left as it is, since git would not move it.`);
  }
  return handOff(note);
}
