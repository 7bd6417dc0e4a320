import { notFound } from './replies.ts';

const SIGNATURE = 'signed';
const file = (body) => ({ status: 200, headers: { 'content-type': 'application/octet-stream' }, body });

/** As reported of GitHub: a private repository's files take a person's token, and its images a signed address too. */
export function serveAttachment(github, { path, query, login }) {
  const isAllowed = !github.private || query.jwt === SIGNATURE || (login && !login.endsWith('[bot]'));
  const content = github.attachments[path];
  if (!content || !isAllowed) return notFound;
  return Buffer.isBuffer(content) ? file(content) : content;
}

/** For the media type that asks for it. */
export function asHtml({ headers }, text) {
  if (!/\.(?:full|html)\b/.test(headers.accept)) return undefined;
  return (text ?? '').replace(/!\[\]\((.*?)\)/g, (_, url) => `<img src="${url}?jwt=${SIGNATURE}">`);
}
