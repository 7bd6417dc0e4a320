// The two ways that commits move during a run: the base comes in, and our branch goes out.
import { WORKFLOW_FOLDERS } from '../config/special-files.ts';
import { readChange } from '../git/diff.ts';
import { matcher } from '../support/globs.ts';
import type { Feedback, Position } from './events.ts';
import { commitMessage, implementedBy } from './pull/commits.ts';
import { positionOf, type Run } from './run.ts';

const BOT = /\[bot\]|<(?:actions?@github\.com|github-actions@github\.com|teabot@gitea\.io)>/;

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

/** `head` is what the branch is then at. */
export type Pushed = { ok: true; head: string } | { ok: false; reason: string };

/** Pushes, unless that would overwrite somebody else's commit. A bot's commits are merged in. */
export async function push(run: Run, commit: string): Promise<Pushed> {
  const { origin, store } = run.workspace;
  const old = await origin.head(run.branch);
  if (old === commit) return { ok: true, head: commit };
  const isForeign = old !== undefined && !run.state.replaceable.includes(old);
  let head = isForeign ? await withBotCommits(run, commit, old) : commit;
  if (!head) {
    const reason = `Somebody else pushed to ${run.branch}, and their commit is left as it is. Run again to continue from it.`;
    return { ok: false, reason };
  }
  let pushed = await origin.push(run.branch, head, old);
  if (!pushed.ok && /workflow/i.test(pushed.reason)) {
    const base = await origin.upstream.fetch(run.repository.baseBranch);
    if (!(await store.contains(head, base))) {
      head = await withWorkflowsOf(run, head, base);
      if (!isForeign) await run.record({ type: 'cleared', commit: head });
      pushed = await origin.push(run.branch, head, old);
    }
  }
  if (pushed.ok) {
    await run.record({ type: 'pushed', commit, head: head === commit ? undefined : head });
    return { ok: true, head };
  }
  const { reason } = pushed;
  const [, remedy = 'Lift the rule that it names'] = PUSH_REMEDIES.find(([cause]) => cause.test(reason)) ?? [];
  return { ok: false, reason: `The push to ${run.branch} was refused. ${remedy}, and run again.\n${reason}` };
}

/** A hand-off leaves it in the user's repository too. */
export async function deleteBranch({ workspace, branch, state, note }: Run): Promise<void> {
  for (const place of await workspace.places()) {
    const head = await place.head(branch);
    if (!head || (state.replaceable.includes(head) && (await place.push(branch, undefined, head)).ok)) continue;
    await note(`${branch} was not deleted: it is protected, checked out or has someone else's commits.`);
  }
}

/** Whether this head of the branch has commits that are not ours, and bots made them all. */
export async function isByBots(run: Run, head: string): Promise<boolean> {
  const { origin, store } = run.workspace;
  if (run.state.replaceable.includes(head) || (await origin.fetch(run.branch)) !== head) return false;
  const ours = ['--ignore-missing', `^${positionOf(run).base}`, ...run.state.replaceable.map((commit) => `^${commit}`)];
  const makers = await store.git.list(['log', '-z', '--no-merges', '--format=%an <%ae> %cn <%ce>', head, ...ours]);
  return makers.length > 0 && makers.every((maker) => BOT.test(maker));
}

async function withBotCommits(run: Run, commit: string, head: string): Promise<string | undefined> {
  if (!(await isByBots(run, head))) return undefined;
  const merged = await run.workspace.store.merge(commit, head, commitMessage(run, `Merge ${run.branch}.`));
  return merged.conflicts.length === 0 ? merged.commit : undefined;
}

/** To GitHub, a branch whose workflows are older than the base's changes them, which few tokens may. */
async function withWorkflowsOf(run: Run, commit: string, base: string): Promise<string> {
  const { store } = run.workspace;
  const message = commitMessage(run, `Merge ${run.repository.baseBranch}.`);
  const merged = await store.merge(commit, base, message);
  if (merged.conflicts.length === 0) return merged.commit;
  const isWorkflow = matcher(WORKFLOW_FOLDERS);
  const workflows = (await readChange(store.git, commit, base)).filter(({ path }) => isWorkflow(path));
  const tree = await store.treeOf(await store.graft(commit, workflows, (file) => file.after));
  return store.commit(tree, [commit], commitMessage(run, implementedBy('autoresearch')));
}

export function describeConflicts(files: string[]): string {
  return `These files conflict: ${files.join(', ')}. Resolve each, keeping the intent of both sides and removing the conflict markers.`;
}
