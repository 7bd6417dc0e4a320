import type { Api } from '../api/api.ts';
import { fetchFile, NOT_AN_ATTACHMENT, resolveLink } from '../common/download.ts';
import type { HostedForge } from '../forge.ts';

/** It may stand after the server's sub-path, or after a repository's. */
const ATTACHMENT = /\/attachments\/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

export function attachments(api: Api): Pick<HostedForge, 'isAttachment' | 'download'> {
  const site = api.server.apiUrl.replace(/\/api\/v1$/, '');

  function isAttachment(link: string): boolean {
    const { origin, pathname } = resolveLink(link, site);
    return origin === new URL(site).origin && ATTACHMENT.test(pathname);
  }

  return {
    isAttachment,
    async download(link, mostBytes, signal) {
      if (!isAttachment(link)) throw new Error(NOT_AN_ATTACHMENT);
      // Only this form of the address takes a token, and building it keeps the token from any other path.
      const url = new URL(`${site}${ATTACHMENT.exec(resolveLink(link, site).pathname)?.[0]}`);
      return fetchFile(api, url, await api.credentials.token(), { mostBytes, signal });
    },
  };
}
