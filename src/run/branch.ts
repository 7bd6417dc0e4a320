// The two ways that commits move during a run: the base comes in, and our branch goes out.
import type { OkOrReason } from '../support/errors.ts';
import type { Feedback, Position } from './events.ts';
import { commitMessage } from './pull/commits.ts';
import { positionOf, type Run } from './run.ts';

const PUSH_REMEDIES: [RegExp, string][] = [
  [/No space left|quota exceeded/i, 'Free some space on the disk'],
  [/cannot lock ref.* exists/, 'Rename the branch that is in its way'],
  [/workflow/i, 'Use a token that may write workflows'],
  [/checked out/, 'Switch your checkout to another branch'],
  [/stale info/, 'Somebody else has just pushed to it. Leave their commit there'],
];

/** Merges a new base into the work. With `feedback`, an implementer must look at the result. */
export async function bringIn(run: Run, base: string): Promise<{ position: Position; feedback?: Feedback }> {
  const { store } = run.workspace;
  const old = positionOf(run);
  const message = commitMessage(run, `Merge ${run.repository.baseBranch}.`);
  const { commit, conflicts } = await store.merge(old.work, base, message);
  const position = { base, work: commit, parents: [...old.parents.filter((parent) => parent !== old.base), base] };
  if (conflicts.length > 0)
    return { position, feedback: { cause: 'base', text: `The base moved. ${describeConflicts(conflicts)}` } };
  if (await store.contains(base, old.base)) return { position };
  const text =
    "The base's history was rewritten. Take out of the change whatever `git diff base` shows that the issue does not need.";
  return { position, feedback: { cause: 'base', text } };
}

/** Pushes, unless that would overwrite somebody else's commit. */
export async function push(run: Run, commit: string): Promise<OkOrReason> {
  const { origin } = run.workspace;
  const head = await origin.head(run.branch);
  if (head === commit) return { ok: true };
  if (head && !run.state.replaceable.includes(head)) {
    const reason = `Somebody else pushed to ${run.branch}, and their commit is left as it is. Run again to continue from it.`;
    return { ok: false, reason };
  }
  const pushed = await origin.push(run.branch, commit, head);
  if (pushed.ok) {
    await run.record({ type: 'pushed', commit });
    return pushed;
  }
  const [, remedy = 'Lift the rule that it names'] = PUSH_REMEDIES.find(([cause]) => cause.test(pushed.reason)) ?? [];
  return { ok: false, reason: `The push to ${run.branch} was refused. ${remedy}, and run again.\n${pushed.reason}` };
}

export function describeConflicts(files: string[]): string {
  return `These files conflict: ${files.join(', ')}. Resolve each, keeping the intent of both sides and removing the conflict markers.`;
}
