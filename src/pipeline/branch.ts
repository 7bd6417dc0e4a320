// The two ways that commits move during a run: the base comes in, and our branch goes out.
import type { Feedback, Position } from '../archive/events.ts';
import { positionOf, type Run } from './run.ts';

const PUSH_REMEDIES: [RegExp, string][] = [
  [/workflow/i, 'Use a token that may write workflows'],
  [/checked out/, 'Switch your checkout to another branch'],
  [/stale info/, 'Somebody else has just pushed to it. Leave their commit there'],
];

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

export function describeConflicts(files: string[]): string {
  return `These files conflict: ${files.join(', ')}. Resolve each, keeping the intent of both sides and removing the conflict markers.`;
}
