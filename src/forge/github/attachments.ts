import { escapeRegExp } from 'es-toolkit';
import { DomUtils, parseDocument } from 'htmlparser2';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { fetchFile, NOT_AN_ATTACHMENT, Refused, resolveLink } from '../common/download.ts';
import { readRepository } from '../common/repository.ts';
import { text } from '../common/shapes.ts';
import type { HostedForge } from '../forge.ts';
import { webOrigin } from '../server.ts';

/** Where github.com keeps older images, and signed copies of private ones. Neither takes a token. */
const IMAGE_HOSTS = ['https://user-images.githubusercontent.com', 'https://private-user-images.githubusercontent.com'];

const AS_HTML = { mediaType: { format: 'full' } };
const renderedShape = z.object({ body_html: text, pull_request: z.unknown().optional() });

export function attachments(api: Api): Pick<HostedForge, 'isAttachment' | 'download'> {
  const site = webOrigin(api.server).origin;
  const repository = `${api.server.owner}/${api.server.name}`;
  const uploads = `(?:user-attachments|${escapeRegExp(repository)})/(?:assets/(?:\\d+/)?[\\da-f-]{36}|files/\\d+/[^/]+)`;
  const paths = new RegExp(`^/(?:${uploads}|storage/user/\\d+/files/[\\da-f-]{36})$`, 'i');

  function isAttachment(link: string): boolean {
    const { origin, pathname } = resolveLink(link, site);
    if (origin === site) return paths.test(pathname) && !/%2f|%5c/i.test(pathname);
    return site === 'https://github.com' && IMAGE_HOSTS.includes(origin);
  }

  /** The token of an App or a workflow cannot download a private image. In a text's `body_html`, its address is signed. */
  async function signed(url: URL, numbers: number[]): Promise<string | undefined> {
    const { issues, pulls } = api.rest;
    const id = url.pathname.slice(url.pathname.lastIndexOf('/') + 1);
    for (const number of numbers) {
      const [ofIssue, ofPull] = [
        { issue_number: number, ...AS_HTML },
        { pull_number: number, ...AS_HTML },
      ];
      const issue = await api.call(issues.get, ofIssue, renderedShape);
      const texts = [issue, ...(await api.list(issues.listComments, ofIssue, renderedShape))];
      if (issue.pull_request)
        texts.push(
          ...(await api.list(pulls.listReviews, ofPull, renderedShape)),
          ...(await api.list(pulls.listReviewComments, ofPull, renderedShape)),
        );
      const images = DomUtils.getElementsByTagName('img', parseDocument(texts.map((one) => one.body_html).join('')));
      const copy = images.map(({ attribs }) => attribs.src ?? '').find((src) => src.includes(id) && isAttachment(src));
      if (copy) return copy;
    }
    return undefined;
  }

  return {
    isAttachment,
    async download(link, mostBytes, signal, shownIn = []) {
      if (!isAttachment(link)) throw new Error(NOT_AN_ATTACHMENT);
      const url = resolveLink(link, site);
      const limits = { mostBytes, signal };
      // In a public repository a stranger could link to a private one's file, for our token to fetch.
      if (url.origin !== site || (await readRepository(api)).private === false) return fetchFile(api, url, '', limits);
      try {
        return await fetchFile(api, url, await api.credentials.token(), limits);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        const copy = await signed(url, shownIn);
        if (!copy) throw error;
        return fetchFile(api, resolveLink(copy, site), '', limits);
      }
    },
  };
}
