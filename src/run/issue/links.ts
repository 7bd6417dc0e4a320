// What a text links to and refers to, as far as its reader sees it: not in code, and not in a hidden comment.

import { escapeRegExp } from 'es-toolkit';
import { Parser } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { clip, oneLine } from '../../support/text.ts';
import { LONGEST_BODY, visibleText } from './text.ts';

export interface Link {
  address: string;
  /** For agents and caveats: the address, after the link's text if that says more. */
  name: string;
  /** Whether the page shows it in place, as an image or a video. */
  isEmbedded: boolean;
}

export interface Mentions {
  links: Link[];
  /** The numbers of issues and pull requests in the same repository, a parent's first. */
  references: string[];
}

const markdown = new MarkdownIt({ html: true, linkify: true });
const LONGEST_NAME = 300;
const ISSUE_URL = /^(https?:.*\/([^/]+\/[^/]+))\/(?:issues|pulls?)\/\d+$/;

/** `issueUrl` is that of any issue in the repository. */
export function mentionsIn(text: string, issueUrl: string): Mentions {
  const { links, prose } = readPage(markdown.render(visibleText(clip(text, LONGEST_BODY))));
  const [, repositoryUrl = issueUrl, repository = ''] = ISSUE_URL.exec(issueUrl) ?? [];
  const byNumber = new RegExp(
    `(part of )?(?<![\\w/&#-])(?:(?:${escapeRegExp(repository)})?#|GH-)([1-9]\\d{0,8})\\b`,
    'gi',
  );
  const byAddress = new RegExp(`^${escapeRegExp(repositoryUrl)}/(?:issues|pulls?)/(\\d{1,9})(?:$|[/?#])`, 'i');
  const written = [...prose.matchAll(byNumber)];
  const parents = written.filter(([, isParent]) => isParent);
  const linked = links.flatMap(({ address }) => byAddress.exec(address)?.[1] ?? []);
  return { links, references: [...[...parents, ...written].flatMap(([, , id]) => id ?? []), ...linked] };
}

/** `prose` is the text outside links and code. */
function readPage(html: string): { links: Link[]; prose: string } {
  const found: { address: string; label: string; isEmbedded: boolean }[] = [];
  let prose = '';
  let inCode = 0;
  let anchor: { label: string } | undefined;
  new Parser({
    onopentag(name, { href, src }) {
      if (name === 'code' || name === 'pre') inCode += 1;
      if (src && (name === 'img' || name === 'video')) found.push({ address: src, label: '', isEmbedded: true });
      if (href && name === 'a') {
        found.push({ address: href, label: '', isEmbedded: false });
        anchor = found.at(-1);
      }
    },
    ontext(text) {
      if (anchor) anchor.label += text;
      else if (inCode === 0) prose += text;
    },
    onclosetag(name) {
      if (name === 'code' || name === 'pre') inCode -= 1;
      if (name === 'a') anchor = undefined;
      prose += ' ';
    },
  }).end(html);
  const links = found.map(({ address, label, isEmbedded }) => {
    const name = address.includes(label) ? address : `${oneLine(label, 100)} (${address})`;
    return { address, name: oneLine(name, LONGEST_NAME), isEmbedded };
  });
  return { links, prose };
}
