// For a merge that turned the base red: tells of it, and has it taken back. Every step is safe to repeat.

import path from 'node:path';
import type { Pull } from '../../forge/forge.ts';
import { describeFailure, failedGate } from '../../project/gate-result.ts';
import { runGates } from '../../project/gates.ts';
import { readProject } from '../../project/read.ts';
import type { OkOrReason } from '../../support/errors.ts';
import { inline, paragraphs, quoted, withoutCommands } from '../../support/markdown.ts';
import { firstLine, listSome, short } from '../../support/text.ts';
import { deleteBranch } from '../branch.ts';
import { awaitChecks } from '../ci/checks.ts';
import type { Ending, Watch } from '../events.ts';
import { holdsByLabel } from '../listen.ts';
import { implementedBy, lastTitle, titleOf } from '../pull/commits.ts';
import type { Run } from '../run.ts';
import { commandFor } from '../views/command.ts';
import { settleMerge } from './last-merge.ts';
import { commitBeforeMerge } from './watch.ts';

const MOST_BASE_MOVES = 3;

export function revertBranchOf({ branch }: Pick<Run, 'branch'>): string {
  return branch.replace('issue-', 'revert-');
}

export async function revert(run: Run): Promise<Ending> {
  const { state, forge, issue } = run;
  const { text, failure = '' } = state.watch as Watch;
  const key = `red-${short(state.mergeCommit as string)}`;
  const news = paragraphs(`autoresearch merged ${state.mergeCommit}. ${inline(text)}`, quoted(failure));
  const number = forge.numberOf(issue.id);
  if (state.pull?.number) await forge.comment(state.pull.number, key, news);
  if (number) await forge.comment(number, key, news);
  if (number && run.repository.fork?.mayMerge !== false) await forge.setState(issue.id, 'open');
  await deleteBranch(run);

  const taken = await takeBack(run);
  settleMerge(run, { isRed: !taken.ok });
  const standing = taken.ok ? `The merge is reverted: ${state.revert?.url}` : taken.reason;
  const again = `Run \`${commandFor(run.options.target)}\` to have the failure mended.`;
  return { outcome: 'needs_human', note: `${text}\n${standing}`, nextStep: again };
}

async function takeBack(run: Run): Promise<OkOrReason> {
  const { forge, state, settings, repository } = run;
  for (let moves = 0; moves <= MOST_BASE_MOVES; moves += 1) {
    const known = state.revert && (await forge.pull(state.revert.number));
    if (known?.state === 'merged') return noteReverted(run, known.mergeCommit ?? known.head);
    if (known?.state === 'closed') return { ok: false, reason: `Somebody closed the revert, ${known.url}.` };
    const base = await run.workspace.origin.upstream.fetch(repository.baseBranch);
    const before = await commitBeforeMerge(run);
    const pull = await propose(run, base, before, known);
    if ('reason' in pull) return { ok: false, reason: pull.reason };
    const leftOpen = (why: string): OkOrReason => ({
      ok: false,
      reason: `This pull request reverts it${why}: ${pull.url}`,
    });
    if (settings.afterMerge !== 'revert') return leftOpen('');
    const obstacle = await obstacleTo(run, pull, base, before);
    if (obstacle) return leftOpen(`, but has not merged. ${obstacle}\nIt is at`);
    if ((await run.workspace.origin.upstream.head(repository.baseBranch)) !== base) continue;
    const merge = await forge.merge(pull, pull.head, { title: `${pull.title} (#${pull.number})`, body: bodyOf(run) });
    if (merge.state === 'blocked') return leftOpen(`, but has not merged. ${merge.reason}\nIt is at`);
    if (merge.state === 'merged') return noteReverted(run, merge.commit);
  }
  return {
    ok: false,
    reason: `${repository.baseBranch} kept moving, so merge the revert yourself: ${state.revert?.url}`,
  };
}

/** Opens the pull request, or brings it up to this base. */
async function propose(
  run: Run,
  base: string,
  before: string,
  known: Pull | undefined,
): Promise<Pull | { reason: string }> {
  const { store, origin } = run.workspace;
  const { state, repository } = run;
  const [merged, branch] = [state.mergeCommit as string, revertBranchOf(run)];
  const { tree, conflicts } = await store.apply(base, merged, before);
  if (conflicts.length > 0)
    return { reason: `We cannot revert it, since later commits have changed ${listSome(conflicts, 5)}.` };
  if (tree === (await store.treeOf(base))) return { reason: 'Somebody has reverted it already.' };
  const head = await origin.head(branch);
  const ours = state.revert?.commit;
  if (known && head !== ours) return { reason: `Somebody has taken over the revert, ${known.url}.` };
  const title = `Revert "${titleOf(run, lastTitle(state.rounds))}"`;
  const isCurrent = ours && (await store.has(ours)) && (await store.contains(ours, base));
  const commit = isCurrent
    ? ours
    : await store.commit(tree, [base], paragraphs(title, bodyOf(run), implementedBy('autoresearch')));
  const pushed = await origin.push(branch, commit, head);
  if (!pushed.ok) return { reason: `We could not push its revert. ${pushed.reason}` };
  const { text, failure = '' } = state.watch as Watch;
  const body = withoutCommands(paragraphs(bodyOf(run), state.pull?.url, inline(text), quoted(failure)));
  const pull =
    known ?? (await run.forge.savePull({ branch, baseBranch: repository.baseBranch, title, body, draft: false }));
  if (commit !== ours) await run.record({ type: 'revert_saved', number: pull.number, url: pull.url, commit });
  return { ...pull, head: commit };
}

/** The gates, the checks and a maintainer's word hold for a revert too. */
async function obstacleTo(run: Run, pull: Pull, base: string, before: string): Promise<string | undefined> {
  const logDir = path.join(run.journal.dir, 'revert');
  await run.record({ type: 'waiting', what: 'the gates of the revert' });
  const { workspace } = await readProject(run.workspace, before, logDir);
  const failed = failedGate((await runGates(workspace, { base: before, commit: pull.head }, logDir)).gates);
  if (failed) return firstLine(describeFailure(failed));
  const checks = await awaitChecks({ ...run, branch: pull.branch }, { base, commit: pull.head });
  if (checks.state !== 'green') return checks.state === 'red' ? firstLine(checks.feedback.text) : checks.reason;
  const heard = await run.forge.hearPull(pull.number);
  const [speaker] = [
    ...heard.changesRequestedBy,
    ...(heard.approvals.length > 0 ? [] : heard.remarks.map(({ author }) => author)),
  ];
  return speaker ? `${speaker} has written on it.` : holdsByLabel(run, heard.pull.labels, 'It')[0];
}

async function noteReverted(run: Run, commit: string): Promise<OkOrReason> {
  const { origin } = run.workspace;
  const { revert } = run.state;
  if (!revert?.mergeCommit) await run.record({ type: 'reverted', commit });
  if ((await origin.head(revertBranchOf(run))) === revert?.commit)
    await origin.push(revertBranchOf(run), undefined, revert?.commit);
  return { ok: true };
}

function bodyOf({ state, repository }: Run): string {
  return `This reverts commit ${state.mergeCommit}, which turned ${repository.baseBranch} red.`;
}
