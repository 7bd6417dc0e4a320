// Runners are thrown away. The work survives on the pushed branch, and what is left to fix in our comment.

import { difference, uniq } from 'es-toolkit';
import type { Issue } from '../../forge/forge.ts';
import { listOpenPoints } from '../../run/briefing.ts';
import type { Feedback } from '../../run/events.ts';
import { lastReviewed, type RunState } from '../../run/state.ts';
import { fenced, paragraphs, readable } from '../../support/markdown.ts';
import { clip, withoutInvisibles } from '../../support/text.ts';

import { ownBlocks } from './standing.ts';

const LANGUAGE = 'open-findings';
const QUESTIONS = 'questions';
const ANSWERED = /^<!-- answered: ([\w ,-]*) -->/;
/** With these, a comment stays under GitHub's limit even when a run of backticks makes each fence as long as its text. */
const LONGEST_TEXT = 10_000;
const LONGEST_QUESTIONS = 5000;
const MOST_ANSWERED = 200;

/** Questions are kept to the end, even without a branch: their answers stay on the issue, and mean nothing alone. */
export type CarryOver = Feedback & { questions?: string };

/** What the next machine needs to know about `pushed`, which after a hand-off is the best round and not the last. */
export function toCarryOver(state: RunState, pushed: string | undefined, earlier: CarryOver | undefined): CarryOver {
  const index = state.rounds.findLastIndex(({ commit }) => commit === pushed);
  const rounds = index < 0 ? state.rounds : state.rounds.slice(0, index + 1);
  // A maintainer's requests that no passed round has met are read from the pull request again.
  const unmet = state.feedback.find(({ cause }) => cause === 'maintainer')?.commentIds ?? [];
  const feedback = state.feedback.filter(({ cause }) => cause !== 'maintainer' && cause !== 'earlier_run');
  // Those from before any work were part of the task, and are owed no answer.
  const settled = difference(idsOf(state.remarks), idsOf(state.unanswered));
  const asPushed = { ...state, rounds, feedback };
  const lastDecided = rounds.findLast(({ decision }) => decision);
  return {
    cause: 'earlier_run',
    text: [!lastReviewed(asPushed) && earlier?.text, listOpenPoints(asPushed, lastDecided)].filter(Boolean).join('\n'),
    questions: [earlier?.questions, ...state.questions.map(({ text }) => text)].filter(Boolean).join('\n\n'),
    commentIds: difference(uniq([...(earlier?.commentIds ?? []), ...state.answeredComments, ...settled]), unmet),
  };
}

function idsOf(items: { id: string }[]): string[] {
  return items.map(({ id }) => id);
}

/** In plain sight, so that people can read all that the next agent will be told. */
export function writeCarryOver({ text, questions = '', commentIds = [] }: CarryOver): string {
  const folded = (summary: string, content: string, language: string): string =>
    content && paragraphs(`<details><summary>${summary}</summary>`, fenced(content, language), '</details>');
  return paragraphs(
    folded('Left to fix', clip(readable(text), LONGEST_TEXT), LANGUAGE),
    folded('Asked so far', clip(readable(questions), LONGEST_QUESTIONS), QUESTIONS),
    commentIds.length > 0 && `<!-- answered: ${commentIds.slice(-MOST_ANSWERED).join(',')} -->`,
  ).trim();
}

export function readCarryOver(comment: string): CarryOver {
  const blocks = ownBlocks(comment);
  const textIn = (language: string): string =>
    withoutInvisibles(blocks.find(({ type, info }) => type === 'fence' && info === language)?.content.trimEnd() ?? '');
  const [ids] = blocks.flatMap(({ type, content }) => (type === 'html_block' && ANSWERED.exec(content)?.[1]) || []);
  return {
    cause: 'earlier_run',
    text: clip(textIn(LANGUAGE), LONGEST_TEXT),
    questions: clip(textIn(QUESTIONS), LONGEST_QUESTIONS),
    commentIds: ids?.split(',') ?? [],
  };
}

/** The forge leaves our own comments out of an issue, so the questions are put back for both agents to read. */
export function withQuestions(issue: Issue, earlier: CarryOver | undefined): Issue {
  if (!earlier?.questions) return issue;
  const body = `An agent asked this in an earlier run:\n\n${fenced(earlier.questions)}`;
  return {
    ...issue,
    comments: [{ id: QUESTIONS, author: 'autoresearch', body, isMaintainer: false, isOurs: true }, ...issue.comments],
  };
}
