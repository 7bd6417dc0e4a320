// Runners are thrown away. The work survives on the pushed branch, and what is left to fix in our comment.
import { difference, union } from 'es-toolkit';
import MarkdownIt from 'markdown-it';
import { listOpenPoints } from '../pipeline/briefing.ts';
import type { Feedback } from '../pipeline/events.ts';
import { lastReviewed, type RunState } from '../pipeline/state.ts';
import { fenced, paragraphs, readable } from '../support/markdown.ts';
import { clip, withoutInvisibles } from '../support/text.ts';

const LANGUAGE = 'open-findings';
const ANSWERED = /^<!-- answered: ([\w ,-]*) -->/;
/** With these, a comment stays under GitHub's limit even when a run of backticks makes each fence as long as its text. */
const LONGEST_TEXT = 10_000;
const MOST_ANSWERED = 200;

/** What the next machine needs to know about `pushed`, which after a hand-off is the best round and not the last. */
export function toCarryOver(state: RunState, pushed: string | undefined, earlier: Feedback | undefined): Feedback {
  const index = state.rounds.findLastIndex(({ commit }) => commit === pushed);
  const rounds = index < 0 ? state.rounds : state.rounds.slice(0, index + 1);
  // A maintainer's requests that no passed round has met are read from the pull request again.
  const unmet = state.feedback.find(({ cause }) => cause === 'maintainer')?.commentIds ?? [];
  const feedback = state.feedback.filter(({ cause }) => cause !== 'maintainer' && cause !== 'earlier_run');
  const asPushed = { ...state, rounds, feedback };
  const lastDecided = rounds.findLast(({ decision }) => decision);
  return {
    cause: 'earlier_run',
    text: [!lastReviewed(asPushed) && earlier?.text, listOpenPoints(asPushed, lastDecided)].filter(Boolean).join('\n'),
    commentIds: difference(union(earlier?.commentIds ?? [], state.answeredComments), unmet),
  };
}

/** In plain sight, so that people can read all that the next agent will be told. */
export function writeCarryOver({ text, commentIds = [] }: Feedback): string {
  const block = text && fenced(clip(readable(text), LONGEST_TEXT), LANGUAGE);
  return paragraphs(
    block && paragraphs('<details><summary>Left to fix</summary>', block, '</details>'),
    commentIds.length > 0 && `<!-- answered: ${commentIds.slice(-MOST_ANSWERED).join(',')} -->`,
  ).trim();
}

/** Parsed as Markdown, so that a look-alike inside text that the comment quotes is only text. */
export function readCarryOver(comment: string): Feedback {
  const blocks = new MarkdownIt({ html: true }).parse(comment, {}).filter(({ level }) => level === 0);
  const text = blocks.find(({ type, info }) => type === 'fence' && info === LANGUAGE)?.content.trimEnd() ?? '';
  const [ids] = blocks.flatMap(({ type, content }) => (type === 'html_block' && ANSWERED.exec(content)?.[1]) || []);
  return { cause: 'earlier_run', text: clip(withoutInvisibles(text), LONGEST_TEXT), commentIds: ids?.split(',') ?? [] };
}
