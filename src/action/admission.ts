// A label is not approval: people with triage access add labels, issue forms add them for anybody, and authors can edit.
import type { HostedForge, Issue } from '../forge/forge.ts';
import { isSameLabel, type Labelling } from './trigger.ts';

/** An ignored request leaves no trace on the issue. A refused one came from a writer, who is told why. */
export type Admission = { issue: Issue } | { ignored: string } | { refused: string };

export async function admitLabelled(forge: HostedForge, labelling: Labelling): Promise<Admission> {
  const { sender, label, issue: approved, isRerun } = labelling;
  if (!(await forge.canWrite(sender.login))) {
    return { ignored: `${sender.login} has no write access. Someone who has can remove the label and add it again.` };
  }
  const issue = await forge.issue(String(approved.number), approved.updated_at);
  if (!issue.open) return { ignored: 'The issue is closed.' };
  // A job takes the label off as it starts, so a second event for the same labelling finds none.
  if (!isRerun && !issue.labels.some((name) => isSameLabel(name, label.name)))
    return { ignored: 'The label is gone: another job has answered it, or it was taken back.' };
  if (issue.title !== approved.title || issue.body !== (approved.body ?? ''))
    return { refused: 'The issue was edited after it was labelled. Read it as it is now before you approve it.' };
  return { issue };
}

/** Nobody vouches for an issue that a workflow picked, so its text must come from someone with write access. */
export async function admitNamed(forge: HostedForge, issueId: string): Promise<Admission> {
  const issue = await forge.issue(issueId, new Date());
  if (!issue.open) return { ignored: 'The issue is closed.' };
  if (await forge.canWrite(issue.author)) return { issue };
  return { ignored: 'The author has no write access, so the issue runs only when someone who has adds the label.' };
}
