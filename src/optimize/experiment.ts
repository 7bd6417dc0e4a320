// One experiment, in the steps that the loop and the OpenCode tools share: prepare, propose, assess, conclude.
import path from 'node:path';
import type { Outcome, Proposal } from '../archive/experiment-events.ts';
import { maskAgain, saveRecord } from '../archive/layout.ts';
import type { Spent } from '../archive/spending.ts';
import type { ChangedFile } from '../judge/change.ts';
import { describeFailure, failedGate } from '../judge/decision.ts';
import { guard } from '../judge/guards.ts';
import { defuse } from '../support/markdown.ts';
import { mask } from '../support/mask.ts';
import { clip, oneLine } from '../support/text.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { readChange, readLinks } from '../workspace/diff.ts';
import { runGates } from '../workspace/gates.ts';
import { saveBranch } from './branch.ts';
import { type Lab, segmentOf, withHarness } from './lab.ts';
import { measure } from './measure.ts';
import { NOTES_FILE } from './notes.ts';
import { scopeRule } from './scope.ts';

const LONGEST_DESCRIPTION = 200;
const LONGEST_REASON = 4000;

export function agentCheckout({ workspace }: Lab): Checkout {
  return workspace.checkout('optimizer');
}

/** Puts the agent's checkout back to the best commit. This is all the rolling back there is. */
export async function prepare(lab: Lab): Promise<void> {
  const { commit } = await withHarness(lab, segmentOf(lab).best.commit);
  const logDir = lab.archive.experimentDir(lab.campaign.iterations + 1);
  await lab.workspace.prepare(agentCheckout(lab), { commit, base: commit }, logDir);
}

/** A commit of the best's files with the agent's edits, and without the harness that was laid over them. */
export async function draft(lab: Lab): Promise<string> {
  const { store } = lab.workspace;
  const best = segmentOf(lab).best.commit;
  const given = await withHarness(lab, best);
  const edits = await readChange(store.git, given.commit, await agentCheckout(lab).snapshot());
  const change = edits.filter((file) => file.path !== NOTES_FILE);
  // The guards learn of a secret in the change here, in time to mask it in the description and the notes.
  await violationsIn(lab, change);
  return store.graft(
    best,
    change.map((file) => [file.path, file.after]),
  );
}

export async function propose(
  lab: Lab,
  { message, ...turn }: { agent: string; commit: string; message: string; spent?: Spent },
): Promise<Proposal> {
  const proposal = { ...turn, iteration: lab.campaign.iterations + 1, description: describe(message) };
  await lab.record({ type: 'proposed', ...proposal });
  return proposal;
}

/** The guards, the gates and then the harness, as far as the proposal gets. */
export async function assess(lab: Lab, proposal: Proposal): Promise<Outcome> {
  const { workspace, archive } = lab;
  const { iteration, commit } = proposal;
  const base = segmentOf(lab).best.commit;
  const logDir = archive.experimentDir(iteration);
  const dropped = (status: Outcome['status'], reason: string): Outcome => ({ status, reason, runs: 0 });
  const change = await readChange(workspace.store.git, base, commit);
  if (change.length === 0) return dropped('no_change', 'No file changed.');

  const violations = await violationsIn(lab, change);
  saveRecord(path.join(logDir, 'change.diff'), change.map((file) => file.patch).join(''));
  if (violations.length > 0) {
    await maskAgain(logDir);
    return dropped('out_of_scope', oneLine(violations.join(' ')));
  }
  await lab.record({ type: 'waiting', what: `the gates of experiment ${iteration}` });
  const failed = failedGate(await runGates(workspace, { base, commit }, logDir));
  if (failed) return dropped('checks_failed', clip(describeFailure(failed), LONGEST_REASON));

  await lab.record({ type: 'waiting', what: `the harness on experiment ${iteration}` });
  const outcome = await measure(lab, proposal);
  return { ...outcome, reason: clip(outcome.reason, LONGEST_REASON) };
}

/** Records the outcome. A keep becomes a commit on the branch, with its measurement in the message. */
export async function conclude(lab: Lab, proposal: Proposal, outcome: Outcome): Promise<void> {
  const { store } = lab.workspace;
  const description = describe(proposal.description);
  if (outcome.status !== 'keep') return lab.record({ type: 'judged', ...outcome, description });
  const message = `${defuse(description)}\n\n${outcome.reason}\nExperiment ${proposal.iteration}, by ${proposal.agent}.`;
  const commit = await store.commit(await store.treeOf(proposal.commit), [segmentOf(lab).best.commit], message);
  await lab.record({ type: 'judged', ...outcome, description, commit });
  await saveBranch(lab);
}

async function violationsIn(lab: Lab, change: ChangedFile[]): Promise<string[]> {
  const { baseline, best } = segmentOf(lab);
  const objection = scopeRule(lab.plan, baseline.harnessFiles ?? []);
  const links = await readLinks(lab.workspace.store.git, best.commit);
  const guarded = await guard(change, { ...lab.settings, secrets: lab.rules.secrets }, links);
  return [...change.flatMap((file) => objection(file.path) ?? []), ...guarded];
}

function describe(message: string): string {
  return oneLine(mask(message).trim().split('\n')[0] ?? '', LONGEST_DESCRIPTION) || '(no description)';
}
