// Where the work stands as a run starts: new, under way here, pushed from elsewhere, commented on, or merged already.
import type { Pull, ReviewComment } from '../forge/forge.ts';
import { GO_ON, type StepResult } from '../session/ending.ts';
import { Refusal } from '../support/errors.ts';
import { clip, short } from '../support/text.ts';
import { violationsIn } from '../verify/guards.ts';
import { bringIn, describeConflicts } from './branch.ts';
import type { Ending, Feedback } from './events.ts';
import { visibleText } from './issue-text.ts';
import { checkProject } from './preflight.ts';
import { handOff, positionOf, type Run } from './run.ts';

const WORK_LOST: Feedback = {
  cause: 'earlier_run',
  text: 'The workspace was removed, so what was not pushed must be done again.',
};

/** Gives an ending if a person must act first. */
export async function findStartingPoint(run: Run): Promise<StepResult<Ending>> {
  const { state, workspace, forge } = run;
  const pull = await forge.findPull(run.branch);
  const isOurs = pull && (state.pull?.number === pull.number || state.position?.work === pull.head);
  if (pull?.state === 'merged' && (isOurs || !run.issue.open) && !run.options.restart && !state.mergeCommit) {
    await run.record({ type: 'merged', commit: pull.mergeCommit ?? pull.head });
  }
  if (state.mergeCommit) return GO_ON;

  const base = await workspace.origin.fetch(run.repository.baseBranch);
  await checkProject(run, base);
  await catchUp(run, base);
  const adoption = await adoptBranch(run, pull);
  if (adoption !== GO_ON) return adoption;
  if (pull?.state === 'open' && forge.kind !== 'local')
    await takeMaintainerFeedback(run, await forge.reviewComments(pull));
  if (state.rounds.length === 0) await takeProposal(run);
  return GO_ON;
}

/** Starts on the latest base, or brings it in between rounds. A round that is under way finishes on its own base. */
async function catchUp(run: Run, base: string): Promise<void> {
  const { position, approved, rounds } = run.state;
  const isKept = position && (await run.workspace.store.has(position.work));
  if (!isKept || position.work === position.base) {
    const fresh = { base, work: base, parents: [base] };
    if (position && !isKept) await run.record({ type: 'adopted', head: base, position: fresh, feedback: WORK_LOST });
    else if (position?.base !== base) await run.record({ type: 'based', position: fresh });
    return;
  }
  if (position.base === base || approved || (rounds.length > 0 && !rounds.at(-1)?.decision)) return;
  const { feedback, ...moved } = await bringIn(run, base);
  await run.record(feedback ? { type: 'sent_back', ...moved, feedback } : { type: 'based', ...moved });
}

/** Makes commits on the pushed branch that are not from this journal part of the work, to be reviewed with the rest. */
async function adoptBranch(run: Run, pull: Pull | undefined): Promise<StepResult<Ending>> {
  const { origin, store } = run.workspace;
  const pushed = await origin.head(run.branch);
  const { replaceable, rounds, position } = run.state;
  const lostItsWork = rounds.length > 0 && position?.work === position?.base;
  if (!pushed || (replaceable.includes(pushed) && !lostItsWork)) return GO_ON;
  const head = await origin.fetch(run.branch, { wholeHistory: true });
  const old = positionOf(run);
  const isSpent = (pull?.state === 'merged' && pull.head === head) || (await store.contains(old.base, head));
  if (isSpent) {
    await run.record({ type: 'inherited', commits: [head] });
    return GO_ON;
  }
  if (run.options.restart) {
    throw new Refusal(
      `${run.branch} has commits that this machine did not make.`,
      'Rename or delete that branch, or run without --restart to continue from it.',
    );
  }

  const { commit, conflicts } = await store.merge(old.work, head, `Merge ${run.branch}`);
  const known = await violationsIn(run, { base: old.base, commit: old.work });
  const added = (await violationsIn(run, { base: old.base, commit })).filter(
    (text) => !known.includes(text) && !/conflict markers/.test(text),
  );
  // An implementer would be told to undo these, and a person's commit is never overwritten.
  if (added.length > 0)
    return handOff(`${run.branch} has commits that a guard refuses, so a person must merge it.\n${added.join('\n')}`);
  const { carriedOver } = run.options;
  const lines = [
    `The work so far includes commits from the pushed branch, up to ${short(head)}. Keep their intent, and finish the job.`,
    ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : []),
    carriedOver?.text ?? '',
  ];
  const feedback: Feedback = { ...carriedOver, cause: 'earlier_run', text: lines.join('\n').trim() };
  const adopted = { ...old, work: commit, parents: [head, ...old.parents] };
  await run.record({ type: 'adopted', head, position: adopted, feedback });
  return GO_ON;
}

async function takeMaintainerFeedback(run: Run, comments: ReviewComment[]): Promise<void> {
  if (comments.every(({ id }) => run.state.answeredComments.includes(id))) return;
  const lines = comments.map(
    ({ author, file, line, body }) =>
      `${author}${file ? ` on ${file}${line ? `:${line}` : ''}` : ''}: ${visibleText(body)}`,
  );
  const text = clip(`A maintainer reviewed the pull request.\n${lines.join('\n')}`, 30_000);
  const commentIds = comments.map(({ id }) => id);
  await run.record({ type: 'sent_back', feedback: { cause: 'maintainer', text, commentIds } });
}

async function takeProposal(run: Run): Promise<void> {
  const { proposal } = run.options;
  if (!proposal) return;
  const { store, home } = run.workspace;
  const { work, parents } = positionOf(run);
  const merged = await store.merge(work, await home.fetch(proposal.branch), `Merge ${proposal.branch}`);
  const tree = await store.treeOf(merged.commit);
  const commit = await store.commit(tree, parents, `Round 1: the changes of ${proposal.branch}`);
  await run.record({ type: 'implemented', round: 1, agent: proposal.author, commit, tree, reply: proposal.reply });
}
