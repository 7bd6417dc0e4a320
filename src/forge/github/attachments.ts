import { escapeRegExp } from 'es-toolkit';
import { DomUtils, parseDocument } from 'htmlparser2';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { fetchFile, NOT_AN_ATTACHMENT, Refused, resolveLink } from '../common/download.ts';
import { readRepository } from '../common/repository.ts';
import type { HostedForge } from '../forge.ts';
import { webOrigin } from '../server.ts';

/** Where github.com keeps older images, and signed copies of private ones. Neither takes a token. */
const IMAGE_HOSTS = ['https://user-images.githubusercontent.com', 'https://private-user-images.githubusercontent.com'];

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

  /** The token of an App or a workflow cannot download a private image, but can have its address signed. */
  async function signed(url: URL): Promise<string> {
    const request = { text: `![](${url})`, mode: 'gfm', context: repository } as const;
    const rendered = await optional(api.rest.markdown.render(request), 403);
    const page = parseDocument(z.string().catch('').parse(rendered?.data));
    return DomUtils.getElementsByTagName('img', page)[0]?.attribs.src ?? '';
  }

  return {
    isAttachment,
    async download(link, mostBytes, signal) {
      if (!isAttachment(link)) throw new Error(NOT_AN_ATTACHMENT);
      const url = resolveLink(link, site);
      const limits = { mostBytes, signal };
      // In a public repository a stranger could link to a private one's file, for our token to fetch.
      if (url.origin !== site || (await readRepository(api)).private === false) return fetchFile(api, url, '', limits);
      try {
        return await fetchFile(api, url, await api.credentials.token(), limits);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        const copy = await signed(url);
        if (!isAttachment(copy)) throw error;
        return fetchFile(api, resolveLink(copy, site), '', limits);
      }
    },
  };
}
