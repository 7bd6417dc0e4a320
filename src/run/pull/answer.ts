import { uniq } from 'es-toolkit';
import type { Pull } from '../../forge/forge.ts';
import { inline, paragraphs, quoted } from '../../support/markdown.ts';
import { count, digest, firstLine } from '../../support/text.ts';
import type { HeardRemark } from '../events.ts';
import { partsOf } from '../reply.ts';
import type { Run } from '../run.ts';
import type { Round } from '../state.ts';

/** Tells the maintainers, in one comment, what the last round did about their remarks. */
export async function answerRemarks(run: Run, pull: Pull | undefined): Promise<void> {
  const { state, forge } = run;
  const round = state.rounds.findLast(({ decision }) => decision);
  const due = state.unanswered.filter(({ afterRound }) => round && (afterRound < round.number || state.approved));
  if (!round || due.length === 0) return;
  const ids = uniq(due.map(({ id }) => id));
  const written = state.remarks.filter(({ id, place }) => ids.includes(id) && place !== 'say');
  const number = (written.every(({ place }) => place === 'issue') && forge.numberOf(run.issue.id)) || pull?.number;
  if (number && written.length > 0) {
    const wasImplemented = due.some(({ afterRound }) => afterRound < round.number);
    const key = `answer-${digest(JSON.stringify([round.commit, written.map((remark) => remark.digest)])).slice(0, 16)}`;
    await forge.comment(number, key, describeAnswer(round, wasImplemented, written));
  }
  await run.record({ type: 'answered', ids });
}

function describeAnswer(round: Round, wasImplemented: boolean, remarks: HeardRemark[]): string {
  const { number, decision, verdicts, reply } = round;
  const subject = `${count(remarks.length, 'remark')} by ${inline(uniq(remarks.map(({ author }) => author)).join(', '))}`;
  const summary = verdicts.at(-1)?.summary;
  return paragraphs(
    wasImplemented
      ? `autoresearch read ${subject}. Round ${number} reports:`
      : `autoresearch read ${subject}, and the reviewer found nothing there that the change does not do already.`,
    wasImplemented && reply && quoted(partsOf(reply).answers || reply),
    summary && `The reviewer: ${inline(summary)}`,
    decision?.outcome !== 'passed' && `That round did not pass: ${inline(firstLine(decision?.reasons[0] ?? ''))}`,
  );
}
