import { uniq } from 'es-toolkit';
import type { IssueSummary } from '../../forge/forge.ts';
import { visibleText } from './text.ts';

/** Numbers right after the words, or in a list below them. */
const DEPENDS_ON =
  /\b(?:depends on|(?<!not |no longer )blocked[ -]by)\b[:*_]*((?:[ ,&]*(?:and )?#\d+\b)+|\s*?(?:\n *[-*+] (?:\[.\] )?#\d+.*)+)/gi;

/** The issues that must merge before this one. */
export function prerequisitesOf({ body }: Pick<IssueSummary, 'body'>): string[] {
  const numbers = [...visibleText(body).matchAll(DEPENDS_ON)].flatMap(([, list]) => list?.match(/(?<=#)\d+/g) ?? []);
  return uniq(numbers.map((number) => number.replace(/^0+(?=\d)/, '')));
}
