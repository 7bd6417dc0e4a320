import { deadlineIn } from '../../support/clock.ts';
import type { Api } from '../api/api.ts';

const DEADLINE = 60_000;

export interface DownloadLimits {
  mostBytes: number;
  signal: AbortSignal;
}

/** A forge may redirect to its storage. `fetch` drops the token at a redirect to another origin. */
export async function fetchFile(
  api: Api,
  url: URL,
  token: string,
  { mostBytes, signal }: DownloadLimits,
): Promise<Buffer> {
  const response = await api.fetch(url, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.any([signal, deadlineIn(DEADLINE)]),
  });
  const isPage = response.headers.get('content-type')?.startsWith('text/html');
  if (!response.ok || isPage) {
    await response.body?.cancel();
    throw new Refused(
      response.ok ? 'the server sent a web page, such as its login' : `the server answered ${response.status}`,
    );
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`it is larger than ${mostBytes / 1e6} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The server answered, but not with the file. */
export class Refused extends Error {}

/** An address that matches nothing, for a link that is not one. */
export function resolveLink(link: string, base: string): URL {
  return URL.canParse(link, base) ? new URL(link, base) : new URL('about:blank');
}

export const NOT_AN_ATTACHMENT = 'it is not an attachment on this forge';
