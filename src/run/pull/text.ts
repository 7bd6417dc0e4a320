// Which words of a pull request are ours to rewrite. A hidden marker holds digests of what we last wrote, so that a
// machine without the journal can tell too.

import type { PullContent } from '../../forge/forge.ts';
import { PREFIX } from '../../forge/markers.ts';
import { paragraphs } from '../../support/markdown.ts';
import { digest, short } from '../../support/text.ts';

const END = `${PREFIX}end -->`;
const MARKED =
  /^([\s\S]*?)<!-- autoresearch:evidence title=(\w+) description=(\w+) evidence=(\w+) draft=(\w+) -->([\s\S]*?)(?:<!-- autoresearch:end -->([\s\S]*))?$/;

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

/** With no marker, the words are all somebody else's. */
export function readPullText({ title, body }: Pick<PullContent, 'title' | 'body'>): PullText {
  const text = body.replace(/\r\n?/g, '\n').trim();
  const marked = MARKED.exec(text);
  if (!marked)
    return { ...NO_TEXT, title, description: text, edited: { title: true, description: text !== '', evidence: false } };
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

/** Servers and browsers change white space. */
function fingerprint(text: string): string {
  return short(digest(text.replace(/\s+/g, ' ').trim()));
}
