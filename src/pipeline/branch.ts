// Keeps the work in step with what other people do: to the base, to our branch, and on our pull request.
import type { Ending, Feedback, Position } from '../archive/events.ts';
import { short } from '../archive/story.ts';
import type { Pull } from '../forge/forge.ts';
import { Refusal } from '../support/errors.ts';
import { clip } from '../support/text.ts';
import { visibleText } from './issue-text.ts';
import { handOff, positionOf, type Run } from './run.ts';

const PUSH_REMEDIES: [RegExp, string][] = [
  [/workflow/i, 'Use a token that may write workflows'],
  [/checked out/, 'Switch your checkout to another branch'],
  [/stale info/, 'Somebody else has just pushed to it. Leave their commit there'],
];

/** Starts on the latest base, or brings it in between rounds. A round that is under way finishes on its own base. */
export async function catchUp(run: Run, base: string): Promise<void> {
  const { position, approved, rounds } = run.state;
  const isKept = position && (await run.workspace.store.has(position.work));
  if (!isKept || position.work === position.base) {
    const fresh = { base, work: base, parents: [base] };
    const lost: Feedback = {
      cause: 'earlier_run',
      text: 'The workspace was removed, so what was not pushed must be done again.',
    };
    if (position && !isKept) await run.record({ type: 'adopted', head: base, position: fresh, feedback: lost });
    else if (position?.base !== base) await run.record({ type: 'based', position: fresh });
    return;
  }
  if (position.base === base || approved || (rounds.length > 0 && !rounds.at(-1)?.decision)) return;
  const moved = await bringIn(run, base);
  await run.record(
    moved.feedback ? { type: 'sent_back', ...moved, feedback: moved.feedback } : { type: 'based', ...moved },
  );
}

/** Merges a new base into the work. With `feedback`, an implementer must look at the result. */
export async function bringIn(run: Run, base: string): Promise<{ position: Position; feedback?: Feedback }> {
  const { store } = run.workspace;
  const old = positionOf(run);
  const { commit, conflicts } = await store.merge(old.work, base, `Merge ${run.repository.baseBranch}`);
  const position = { base, work: commit, parents: [...old.parents.filter((parent) => parent !== old.base), base] };
  if (conflicts.length > 0)
    return { position, feedback: { cause: 'base', text: `The base moved. ${describeConflicts(conflicts)}` } };
  if (await store.contains(base, old.base)) return { position };
  const text =
    "The base's history was rewritten. Take out of the change whatever `git diff base` shows that the issue does not need.";
  return { position, feedback: { cause: 'base', text } };
}

/** Makes commits on the pushed branch that are not from this journal part of the work, to be reviewed with the rest. */
export async function adoptBranch(run: Run, pull: Pull | undefined): Promise<Ending | undefined> {
  const { origin, store } = run.workspace;
  const pushed = await origin.head(run.branch);
  const { replaceable, rounds, position } = run.state;
  const lostItsWork = rounds.length > 0 && position?.work === position?.base;
  if (!pushed || (replaceable.includes(pushed) && !lostItsWork)) return undefined;
  const head = await origin.fetch(run.branch, { wholeHistory: true });
  const old = positionOf(run);
  const isSpent = (pull?.state === 'merged' && pull.head === head) || (await store.contains(old.base, head));
  if (isSpent) return run.record({ type: 'inherited', commits: [head] });
  if (run.options.restart) {
    throw new Refusal(
      `${run.branch} has commits that this machine did not make.`,
      'Rename or delete that branch, or run without --restart to continue from it.',
    );
  }

  const { commit, conflicts } = await store.merge(old.work, head, `Merge ${run.branch}`);
  const known = await run.violations({ base: old.base, commit: old.work });
  const added = (await run.violations({ base: old.base, commit })).filter(
    (text) => !known.includes(text) && !/conflict markers/.test(text),
  );
  // An implementer would be told to undo these, and a person's commit is never overwritten.
  if (added.length > 0)
    return handOff(`${run.branch} has commits that a guard refuses, so a person must merge it.\n${added.join('\n')}`);
  const text = [
    `The work so far includes commits from the pushed branch, up to ${short(head)}. Keep their intent, and finish the job.`,
    ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : []),
    run.options.carriedOver?.text ?? '',
  ];
  const feedback: Feedback = {
    cause: 'earlier_run',
    text: text.join('\n').trim(),
    commentIds: run.options.carriedOver?.commentIds,
  };
  await run.record({
    type: 'adopted',
    head,
    position: { ...old, work: commit, parents: [head, ...old.parents] },
    feedback,
  });
  return undefined;
}

export async function takeMaintainerFeedback(run: Run, pull: Pull): Promise<void> {
  const comments = await run.forge.reviewComments(pull);
  if (comments.every(({ id }) => run.state.answeredComments.includes(id))) return;
  const lines = comments.map(
    ({ author, file, line, body }) =>
      `${author}${file ? ` on ${file}${line ? `:${line}` : ''}` : ''}: ${visibleText(body)}`,
  );
  const text = clip(`A maintainer reviewed the pull request.\n${lines.join('\n')}`, 30_000);
  await run.record({
    type: 'sent_back',
    feedback: { cause: 'maintainer', text, commentIds: comments.map(({ id }) => id) },
  });
}

export async function takeProposal(run: Run): Promise<void> {
  const { proposal } = run.options;
  if (!proposal) return;
  const { store, home } = run.workspace;
  const { work, parents } = positionOf(run);
  const merged = await store.merge(work, await home.fetch(proposal.branch), `Merge ${proposal.branch}`);
  const tree = await store.treeOf(merged.commit);
  const commit = await store.commit(tree, parents, `Round 1: the changes of ${proposal.branch}`);
  await run.record({ type: 'implemented', round: 1, agent: proposal.author, commit, tree, reply: proposal.reply });
}

/** Pushes, unless that would overwrite somebody else's commit. Gives the reason if it did not. */
export async function push(run: Run, commit: string): Promise<string | undefined> {
  const { origin } = run.workspace;
  const pushed = await origin.head(run.branch);
  if (pushed === commit) return undefined;
  if (pushed && !run.state.replaceable.includes(pushed)) {
    return `Somebody else pushed to ${run.branch}, and their commit is left as it is. Run again to continue from it.`;
  }
  const refusal = await origin.push(run.branch, commit, pushed);
  if (!refusal) return run.record({ type: 'pushed', commit });
  const [, remedy] = PUSH_REMEDIES.find(([cause]) => cause.test(refusal)) ?? [];
  return `The push to ${run.branch} was refused. ${remedy ?? 'Lift the rule that it names'}, and run again.\n${refusal}`;
}

function describeConflicts(files: string[]): string {
  return `These files conflict: ${files.join(', ')}. Resolve each, keeping the intent of both sides and removing the conflict markers.`;
}
