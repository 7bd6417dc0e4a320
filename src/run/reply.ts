// An implementer's final message: a title, a description of the whole change, and its answers to what was raised.

import { readable } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';

const TITLE = /^[ \t*_`>#]*(?:\d\. )?TITLE[*_`]*:(?:\*\*|__)?(.*)$/m;
const ANSWERS = /^[ \t*_`>#]*(?:\d\. )?ANSWERS[*_`]*:(?:\*\*|__)?/m;
const LONGEST_TITLE = 200;
const LONGEST_PART = 6000;

export interface Reply {
  title?: string | undefined;
  description: string;
  /** Empty if the implementer did not set them apart. */
  answers: string;
}

export function partsOf(reply: string): Reply {
  const [wording, rest] = splitAtAnswers(reply);
  const [line = '', title = ''] = TITLE.exec(readable(reply)) ?? [];
  // The whole line may be set in bold or as code.
  const [, opening = ''] = /^\s*([*_`]+)TITLE:/.exec(line) ?? [];
  const bare = opening && title.trimEnd().endsWith(opening) ? title.trimEnd().slice(0, -opening.length) : title;
  return {
    title: oneLine(bare, LONGEST_TITLE) || undefined,
    description: wording.replace(TITLE, '').trim(),
    answers: rest.replace(ANSWERS, '').replace(TITLE, '').trim(),
  };
}

/** The reply as the journal keeps it. Each part is cut by itself, so that the line between them survives. */
export function keptOf(reply: string): string {
  return splitAtAnswers(reply)
    .map((part) => clip(part, LONGEST_PART))
    .join('');
}

function splitAtAnswers(reply: string): [string, string] {
  const text = readable(reply);
  const at = ANSWERS.exec(text)?.index ?? text.length;
  return [text.slice(0, at), text.slice(at)];
}
