// Commits on the branch that this journal did not make become part of the work, and are never overwritten.

import type { Pull } from '../../forge/forge.ts';
import type { Origin } from '../../git/origin.ts';
import type { Store } from '../../git/store.ts';
import { violationsIn } from '../../judge/verifiers/guards.ts';
import { Refusal } from '../../support/errors.ts';
import { short } from '../../support/text.ts';
import { describeConflicts } from '../branch.ts';
import type { Feedback } from '../events.ts';
import { commitMessage, implementedBy, peopleIn } from '../pull/commits.ts';
import type { Run } from '../run.ts';
import { positionOf } from '../run.ts';

/** `by_hand` and `passed_elsewhere` are ready to be judged. `unfinished` needs an implementer. */
export type Adoption =
  { state: 'none' | 'unfinished' | 'by_hand' | 'passed_elsewhere' } | { state: 'refused'; reason: string };

/** Looks at the pushed branch, and then at the one in the user's clone. */
export async function adoptBranch(run: Run, pull: Pull | undefined): Promise<Adoption> {
  const [, home] = await run.workspace.places();
  const pushed = await adoptFrom(run, run.workspace.origin, pull);
  if (!home || run.options.restart || pushed.state === 'refused') return pushed;
  const local = await adoptFrom(run, home, pull);
  return local.state === 'none' ? pushed : local;
}

/** Makes the adopted work a round of its own, with no implementer's turn. */
export async function judgeAsItIs(run: Run, { startsCi = false } = {}): Promise<void> {
  const { store } = run.workspace;
  const { base, work, parents } = positionOf(run);
  const tree = await store.treeOf(work);
  // A new commit would void an approval and start CI again.
  const [head = base] = parents;
  const isWhole = !startsCi && (await store.treeOf(head)) === tree && (await store.contains(head, base));
  const commit = isWhole ? head : await store.commit(tree, parents, commitMessage(run, implementedBy('autoresearch')));
  const names = (await peopleIn(store, { base, commit })).map(({ name }) => name);
  const agent = names.join(' and ') || 'an earlier run';
  await run.record({ type: 'implemented', round: run.state.rounds.length + 1, agent, commit, tree, reply: '' });
}

export async function adoptFrom(run: Run, place: Origin, pull: Pull | undefined): Promise<Adoption> {
  const { store, origin } = run.workspace;
  const { replaceable, rounds, roundsAtHandOff, approved } = run.state;
  const old = positionOf(run);
  const tip = await place.head(run.branch);
  const lostItsWork = rounds.length > 0 && old.work === old.base;
  if (!tip || (replaceable.includes(tip) && !lostItsWork)) return { state: 'none' };
  const head = await place.fetch(run.branch, { wholeHistory: true });
  if ((pull?.state === 'merged' && pull.head === head) || (await store.contains(old.base, head))) {
    if (place === origin) await run.record({ type: 'inherited', commits: [head] });
    return { state: 'none' };
  }
  if (place !== origin && (await store.contains(old.work, head))) return { state: 'none' };
  if (run.options.restart) {
    throw new Refusal(
      `${run.branch} has commits that this machine did not make.`,
      'Rename or delete that branch, or run without --restart to continue from it.',
    );
  }

  // After a hand-off a person builds on the best round, and the worse ones after it must not come back.
  const wasHandedOver =
    rounds.length > 0 &&
    rounds.length === roundsAtHandOff &&
    run.state.roundsAtAdoption < rounds.length &&
    !approved &&
    !run.state.question;
  const isOnOurs =
    wasHandedOver &&
    (await store.git.text(['rev-list', `${old.base}..${head}`])).split('\n').some((id) => replaceable.includes(id));
  const { commit, conflicts } = await store.merge(
    isOnOurs ? old.base : old.work,
    head,
    commitMessage(run, `Merge ${run.branch}.`),
  );
  const known = await violationsIn(run, { base: old.base, commit: old.work });
  const added = (await violationsIn(run, { base: old.base, commit })).filter(
    (text) => !known.includes(text) && !/conflict markers/.test(text),
  );
  // An implementer would be told to undo these.
  if (added.length > 0)
    return {
      state: 'refused',
      reason: `${run.branch} has commits that a guard refuses, so a person must merge it.\n${added.join('\n')}`,
    };

  const { carriedOver } = run.options;
  const isByHand = await endsByHand(store, old.base, head);
  const hasPassed = !carriedOver?.text && (rounds.at(-1)?.decision?.outcome ?? 'passed') === 'passed';
  const lines = [
    `The work so far includes commits from the ${place === origin ? 'pushed' : 'local'} branch, up to ${short(head)}. Keep their intent, and finish the job.`,
    ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : []),
    carriedOver?.text ?? '',
  ];
  const feedback: Feedback = { ...carriedOver, cause: 'earlier_run', text: lines.join('\n').trim() };
  const parents = [head, ...(isOnOurs ? [old.base] : old.parents)];
  const acceptances = run.options.offer?.acceptances;
  await run.record({ type: 'adopted', head, position: { ...old, work: commit, parents }, feedback, acceptances });
  return {
    state: conflicts.length > 0 ? 'unfinished' : isByHand ? 'by_hand' : hasPassed ? 'passed_elsewhere' : 'unfinished',
  };
}

async function endsByHand(store: Store, base: string, head: string): Promise<boolean> {
  const last = await store.git.text(['rev-list', '-1', '--no-merges', '--first-parent', `${base}..${head}`]);
  return last !== '' && (await peopleIn(store, { base: `${last}^`, commit: last })).length > 0;
}
