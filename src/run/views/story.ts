import { describeEnding, narrateTurn } from '../../journal/story.ts';
import type { Result } from '../../judge/result.ts';
import { doubtsIn, headline } from '../../judge/result.ts';
import { findingsOf, formatScore } from '../../judge/score.ts';
import { describeGates } from '../../project/gate-result.ts';
import { count, firstLine, oneLine, short } from '../../support/text.ts';
import type { RunEvent } from '../events.ts';

const MOST_DOUBTS = 3;

/** One event in a sentence, for the terminal, log.md and `logs`. */
export function narrate(event: RunEvent): string {
  switch (event.type) {
    case 'opened':
      return `Issue ${event.issue.id}: ${oneLine(event.issue.title)} (${event.forge} forge, into ${event.baseBranch})`;
    case 'based':
      return `Working on base ${short(event.position.base)}`;
    case 'baselined':
      return `Gates on the base: ${event.cached ? 'passed before on this tree' : describeGates(event.gates)}`;
    case 'adopted':
      return firstLine(event.feedback.text);
    case 'inherited':
      return 'Starting a new run; the earlier one is set aside';
    case 'reopened':
      return `The issue is open again after ${event.url} merged`;
    case 'heard':
      return describeHearing(event);
    case 'relapsed':
      return firstLine(event.feedback.text);
    case 'claimed':
      return `Review bots make ${count(event.claims.length, 'claim')}${event.asksAgain ? ', which the reviewer is to check' : ''}`;
    case 'reran':
      return event.refusal
        ? `${oneLine(event.checks)} failed, and cannot be run again. ${event.refusal}`
        : `${oneLine(event.checks)} failed, and is run again`;
    case 'watched':
      return event.text || 'No check is expected on the merge commit';
    case 'revert_saved':
      return `Pull request that reverts the merge: ${event.url}`;
    case 'reverted':
      return `Reverted by ${short(event.commit)}`;
    case 'answered':
      return `Answered ${count(event.ids.length, 'remark')}`;
    case 'implemented':
      return `Round ${event.round}: committed ${short(event.commit)}`;
    case 'cut_off':
      return `Kept the unfinished edits of ${event.agent} as ${short(event.commit)}`;
    case 'gave_up':
      return `Round ${event.spent.round}: ${event.spent.agent} has a question for a person`;
    case 'checked':
      return `Round ${event.round}: ${describeScreening(event.results)}`;
    case 'reviewed':
      return `Round ${event.round}: ${count(findingsOf(event.verdict).length, 'finding')}. ${oneLine(event.verdict.summary, 200)}`;
    case 'tested':
      return `Round ${event.round}: ${event.results
        .filter(({ summary }) => summary)
        .map(headline)
        .join(' ')}`;
    case 'decided': {
      const { outcome, score, reasons } = event.decision;
      const why = reasons[0] ? ` ${oneLine(reasons[0].split('\n')[0] ?? '', 200)}` : '';
      return `Round ${event.round}: ${outcome}${score === undefined ? '' : `, score ${formatScore(score)}`}.${why}`;
    }
    case 'offered':
      return `Left ${short(event.offer.commit)} for a maintainer, with ${count(event.offer.doubts.length, 'open doubt')}`;
    case 'accepted':
      return `Round ${event.round}: ${oneLine(event.name)} accepted ${count(event.offer.doubts.length, 'doubt')} of ${short(event.offer.commit)}`;
    case 'sent_back':
      return `Sent back: ${firstLine(event.feedback.text, 200)}`;
    case 'cleared':
      return `The work so far, ${short(event.commit)}, passes the guards`;
    case 'pushed':
      return `Pushed ${short(event.head ?? event.commit)}`;
    case 'pull_saved':
      if (event.number === 0) return `The change is on ${event.url}`;
      return `${event.draft ? 'Draft pull request' : 'Pull request'}: ${event.url}`;
    case 'merged':
      return `Merge commit ${short(event.commit)}`;
    case 'ended':
      return describeEnding(event);
    default:
      return narrateTurn(event);
  }
}

function describeScreening(results: Result[]): string {
  const told = results.filter(({ gates, outcome }) => gates || outcome !== 'passed').map(({ summary }) => summary);
  const more = results
    .filter(({ gates, summary, outcome }) => !gates && summary && outcome === 'passed')
    .map((result) => `${headline(result)} ${firstLine(result.details[0] ?? '', 250)}`.trim());
  const doubts = doubtsIn(results).map(({ id, text }) => `Doubt ${id}: ${oneLine(text, 250)}`);
  const rest = doubts.length > MOST_DOUBTS ? [`${count(doubts.length - MOST_DOUBTS, 'more doubt')}.`] : [];
  return [`${told.join('; ')}${more.length > 0 ? '.' : ''}`, ...more, ...doubts.slice(0, MOST_DOUBTS), ...rest].join(
    '\n  ',
  );
}

function describeHearing({ remarks, gone }: Extract<RunEvent, { type: 'heard' }>): string {
  const last = remarks.at(-1);
  if (!last) return `${count(gone.length, 'remark')} resolved or deleted`;
  const more = remarks.length > 1 ? ` (and ${count(remarks.length - 1, 'other remark')})` : '';
  return `${last.author} says: ${oneLine(last.body, 150)}${more}`;
}
