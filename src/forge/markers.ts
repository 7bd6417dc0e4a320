// A hidden marker tells our texts from a person's, which the account cannot: a personal token has a person's name.

export const PREFIX = '<!-- autoresearch:';

export function marker(key: string): string {
  return `${PREFIX}${key.replace(/[%>\r\n]/g, encodeURIComponent)} -->`;
}

/** Only at the very start, so that a reply which quotes one of our comments is an ordinary comment. */
export function isMarked(body: string): boolean {
  return body.startsWith(PREFIX);
}
