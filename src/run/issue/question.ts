// A question from an agent to a person: posting it, and telling whether it is still open.

import type { Issue } from '../../forge/forge.ts';
import { paragraphs, quoted } from '../../support/markdown.ts';
import { digest } from '../../support/text.ts';
import type { Run } from '../run.ts';
import type { AskedQuestion, RunState } from '../state.ts';

/** Of all that a run reads once, as it starts. Maintainers' comments are followed one by one. */
export function issueDigestOf({ title, body, comments }: Issue): string {
  const others = comments.filter(({ isMaintainer }) => !isMaintainer).map((comment) => comment.body);
  return digest(JSON.stringify([title, body, others]));
}

/** Any edit to the issue, and any comment that counts, is an answer. */
export function awaitsAnswer({ question, remarks }: RunState, issue: Issue): boolean {
  const isNew = ({ id, isMaintainer }: Issue['comments'][number]): boolean =>
    isMaintainer && !remarks.some((remark) => remark.id === id);
  return question?.issueDigest === issueDigestOf(issue) && !issue.comments.some(isNew);
}

export async function postQuestion(run: Run, { role, text }: AskedQuestion): Promise<void> {
  const { forge, issue } = run;
  const number = forge.numberOf(issue.id);
  if (!number) return;
  const body = paragraphs(
    `The ${role} working on this issue has a question:`,
    quoted(text),
    'Answer in a comment here, or edit the issue. The next run of autoresearch goes on from the work so far.',
  );
  await forge.comment(number, `question-${digest(text).slice(0, 16)}`, body);
}
