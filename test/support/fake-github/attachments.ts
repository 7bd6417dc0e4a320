import { failure, notFound } from './replies.ts';

const SIGNATURE = 'signed';
const file = (body) => ({ status: 200, headers: { 'content-type': 'application/octet-stream' }, body });

/** As reported of GitHub: a private repository's files take a person's token, and its images a signed address too. */
export function serveAttachment(github, { path, query, login }) {
  const isAllowed = !github.private || query.jwt === SIGNATURE || (login && !login.endsWith('[bot]'));
  const content = github.attachments[path];
  if (!content || !isAllowed) return notFound;
  return Buffer.isBuffer(content) ? file(content) : content;
}

export const attachmentRoutes = {
  'markdown/render': (github, { body: { text, mode, context } }) => {
    if (mode !== 'gfm' || context !== github.repository) return failure(422, 'Validation Failed');
    const html = text.replace(
      /!\[\]\((.*?)\)/,
      (_, url) => `<img src="${url}${url.includes('/assets/') ? `?jwt=${SIGNATURE}` : ''}">`,
    );
    return { status: 200, headers: { 'content-type': 'text/html;charset=utf-8' }, body: Buffer.from(html) };
  },
};
