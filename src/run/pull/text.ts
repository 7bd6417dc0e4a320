// Which words of a pull request are ours to rewrite. A hidden marker holds digests of what we last wrote, so that a
// machine without the journal can tell too.

import type { PullContent } from '../../forge/forge.ts';
import { PREFIX } from '../../forge/markers.ts';
import { paragraphs } from '../../support/markdown.ts';
import { digest, short, withoutInvisibles } from '../../support/text.ts';

const END = `${PREFIX}end -->`;
const MARKED =
  /^([\s\S]*?)<!-- autoresearch:evidence title=(\w+) description=(\w+) evidence=(\w+) draft=(\w+) -->([\s\S]*?)(?:<!-- autoresearch:end -->([\s\S]*))?$/;

/** Earlier versions left no marker. Their text is known by its form, once its code blocks are emptied. */
const OLD_STANDING = String.raw`(?:Score [\d.]+|Not scored) \(threshold [\d.]+\) after \d+ rounds? of autoresearch\.`;
const OLD_BODY = new RegExp(
  [
    String.raw`^(?:Closes #\d+|For issue \S+\.)\n\n${OLD_STANDING}`,
    String.raw`(?:\n\n\*\*(?:Measurements|Why it waits for a person)\*\*\n\nCODE)*`,
    String.raw`\n(?:\n\|.*\|)+\n\n### Round \d+(?:\n\n\*\*Review\.\*\* .*)?(?:\n(?:\n- .*)+)?`,
    String.raw`(?:\n\n\*\*Open findings\*\*\n(?:\n- .*)+)?(?:\n\n\*\*Why it did not pass\*\*\n\nCODE)?`,
    String.raw`(?:\n(?:\n- .*)*\n- .+: \d+ s, .*(?:\d|reported))?$`,
  ].join(''),
);

export interface Wording {
  title: string;
  description: string;
  evidence: string;
}

export interface PullText extends Wording {
  /** What somebody added below our evidence. */
  postscript: string;
  edited: Record<keyof Wording, boolean>;
  /** Whether it was we who last left it as a draft. */
  leftAsDraft: boolean;
}

export const NO_TEXT: PullText = {
  title: '',
  description: '',
  evidence: '',
  postscript: '',
  edited: { title: false, description: false, evidence: false },
  leftAsDraft: false,
};

/** Where there is no marker, a title is ours if it is one of `ourTitles`. */
export function readPullText({ title, body }: Pick<PullContent, 'title' | 'body'>, ourTitles: string[] = []): PullText {
  const text = body.replace(/\r\n?/g, '\n').trim();
  const marked = MARKED.exec(text);
  if (!marked) {
    const isOurs = text === '' || OLD_BODY.test(text.replace(/^(`{3,})\n[\s\S]*?\n\1$/gm, 'CODE'));
    return {
      ...NO_TEXT,
      title,
      description: isOurs ? '' : text,
      edited: { title: !ourTitles.includes(withoutInvisibles(title)), description: !isOurs, evidence: false },
      leftAsDraft: holdsOldReport(text) && text.includes('**Why it waits for a person**'),
    };
  }
  const [, description = '', ofTitle, ofDescription, ofEvidence, draft, evidence = '', postscript = ''] = marked;
  return {
    title,
    description: description.trim(),
    evidence: evidence.trim(),
    postscript: postscript.trim(),
    edited: {
      title: fingerprint(title) !== ofTitle,
      description: fingerprint(description) !== ofDescription,
      evidence: fingerprint(evidence) !== ofEvidence,
    },
    leftAsDraft: draft === 'true',
  };
}

/** Our wording, but for the parts of `found` that somebody edited. */
export function writePullText(wording: Wording, found: PullText, draft: boolean): Pick<PullContent, 'title' | 'body'> {
  // What we quote must not pass for a marker.
  const ours = (part: keyof Wording): string => wording[part].replaceAll(PREFIX, '<!-- autoresearch ');
  const shown = (part: keyof Wording): string => (found.edited[part] ? found[part] : ours(part));
  const stamps = (['title', 'description', 'evidence'] as const).map(
    (part) => `${part}=${found.edited[part] ? 'edited' : fingerprint(ours(part))}`,
  );
  const marker = `${PREFIX}evidence ${stamps.join(' ')} draft=${draft} -->`;
  return {
    title: shown('title'),
    body: paragraphs(shown('description'), marker, shown('evidence'), END, found.postscript),
  };
}

export function holdsOldReport(text: string): boolean {
  return new RegExp(`^${OLD_STANDING}$`, 'm').test(text);
}

/** Servers and browsers change white space. */
function fingerprint(text: string): string {
  return short(digest(text.replace(/\s+/g, ' ').trim()));
}
