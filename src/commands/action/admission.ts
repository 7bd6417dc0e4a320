// A label is not approval: people with triage access add labels, issue forms add them for anybody, and authors can edit.

import type { HostedForge, Issue } from '../../forge/forge.ts';
import { branchNamesOf } from '../../run/start/route.ts';
import { readCarryOver } from './carry-over.ts';
import { type Approval, digestOf, readStanding } from './standing.ts';
import { isSameLabel, type Job, type Labelling, type Remarking, stateLabels, type Trigger } from './trigger.ts';

const CLOSED = 'The issue is closed.';
const EDITED = 'The issue was edited after it was labelled. Read it as it is now before you approve it.';

export interface Admitted {
  issue: Issue;
  approval: Approval;
}

/** An ignored request leaves no trace on the issue. A refused one came from a writer, who is told why. */
export type Admission = Admitted | { ignored: string } | { issue: Issue; refused: string };

export function admit(
  forge: HostedForge,
  trigger: Exclude<Trigger, { kind: 'ignored' }>,
  job: Job,
): Promise<Admission> {
  switch (trigger.kind) {
    case 'label':
      return admitLabelled(forge, trigger);
    case 'remark':
      return admitRemarked(forge, trigger, job);
    case 'input':
      return admitNamed(forge, trigger.issueId);
  }
}

async function admitLabelled(forge: HostedForge, labelling: Labelling): Promise<Admission> {
  const { sender, label, issue: approved, isRerun } = labelling;
  if (!(await forge.canWrite(sender.login))) {
    return { ignored: `${sender.login} has no write access. Someone who has can remove the label and add it again.` };
  }
  const issue = await forge.issue(String(approved.number), approved.updated_at);
  if (!issue.open) return { ignored: CLOSED };
  // A job takes the label off as it starts, so a second event for the same labelling finds none.
  if (!isRerun && !hasLabel(issue, label.name))
    return { ignored: 'The label is gone: another job has answered it, or it was taken back.' };
  if (issue.title !== approved.title || issue.body !== (approved.body ?? '')) return { issue, refused: EDITED };
  return admitted(issue, approved.updated_at);
}

/** A remark resumes what a label began. It approves no text: its writer may not have seen an edit. */
async function admitRemarked(forge: HostedForge, remark: Remarking, job: Job): Promise<Admission> {
  const { sender, number, isOnPull, isApproval, isRerun } = remark;
  if (!(await forge.canWrite(sender.login))) return { ignored: `${sender.login} has no write access.` };
  const [issueId] = isOnPull ? await issuesBehind(forge, number) : [String(number)];
  if (!issueId) return { ignored: 'This is no open pull request of autoresearch for an issue.' };

  const comment = (await forge.statusComment(issueId)) ?? '';
  if (!comment) return { ignored: 'No job has run this issue yet. The label starts one.' };
  const { approval, outcome } = readStanding(comment);
  const approvedAt = approval?.at ?? new Date();
  const issue = await forge.issue(issueId, approvedAt);
  if (!issue.open) return { ignored: CLOSED };
  const waits = outcome === 'pr_open' ? isOnPull : hasLabel(issue, stateLabels(job.label).needsHuman);
  if (!waits && !isRerun) return { ignored: 'No run waits for a person here. The label starts one.' };
  if (isApproval && outcome === 'pr_open' && !job.merge) return { ignored: 'The merge is left to a person.' };
  // A remark that is made during a run has a job of its own, which waits for its turn.
  if (!isApproval && !isRerun && readCarryOver(comment).commentIds?.includes(remark.id))
    return { ignored: 'The last job has dealt with this already.' };

  if (approval?.digest === digestOf(issue) || (await forge.canWrite(issue.author))) return admitted(issue, approvedAt);
  const unknown =
    'There is no record of which text of this issue was approved, and a comment approves none. Read it as it is now.';
  return { issue, refused: approval ? EDITED : unknown };
}

/** Nobody vouches for an issue that a workflow picked, so its text must come from someone with write access. */
async function admitNamed(forge: HostedForge, issueId: string): Promise<Admission> {
  const now = new Date();
  const issue = await forge.issue(issueId, now);
  if (!issue.open) return { ignored: CLOSED };
  if (await forge.canWrite(issue.author)) return admitted(issue, now);
  return { ignored: 'The author has no write access, so the issue runs only when someone who has adds the label.' };
}

/** One or none. The forge gives a fork's branch a name that none of ours has. */
async function issuesBehind(forge: HostedForge, number: number): Promise<string[]> {
  const pull = await forge.pull(number);
  const id = /[1-9]\d*$/.exec(pull?.branch ?? '')?.[0] ?? '';
  return id && pull?.state === 'open' && branchNamesOf(id).includes(pull.branch) ? [id] : [];
}

function admitted(issue: Issue, at: Date): Admitted {
  return { issue, approval: { digest: digestOf(issue), at } };
}

function hasLabel({ labels }: Issue, label: string): boolean {
  return labels.some((name) => isSameLabel(name, label));
}
