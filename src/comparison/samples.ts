// A few differences that stand for the rest. They are sorted into kinds, so that a stray one is shown beside thousands.
import { partition, sumBy } from 'es-toolkit';
import { groupedBy } from '../support/groups.ts';
import { count } from '../support/text.ts';
import type { Difference } from './steady-output.ts';
import { editOf, wordsOf } from './words.ts';

const MOST_SHOWN = 12;
/** More rare values than this are data, and no kinds. */
const MOST_RARE = 4;
const LONGEST_LINE = 240;
const NO_VALUE = /\b(?:NaN|Infinity|undefined|null|nil|None|\w*(?:Error|Exception)|panic|true|false)\b/gi;

/** A difference, with the words that are not on both sides. */
interface Edit extends Difference {
  removed: string;
  added: string;
}

/** From the most telling. A value makes a kind of its own if at least `share` of the differences have it. */
const TRAITS: { of(edit: Edit): unknown; share: number }[] = [
  { of: ({ before, after }) => `${before === undefined} ${after === undefined}`, share: 0 },
  { of: ({ before, after }) => /^[\p{L}_.]*/u.exec(before ?? after ?? '')?.[0], share: 0.1 },
  { of: ({ removed, added }) => `${sortOf(removed)} ${sortOf(added)}`, share: 0.1 },
  { of: ({ removed, added }) => `${lookOf(removed)} ${lookOf(added)}`, share: 0.2 },
  { of: ({ added }) => added, share: 0.9 },
  { of: ({ removed }) => removed, share: 0.9 },
  { of: ({ removed, added }) => (Number(added) / Number(removed)).toPrecision(6), share: 0.9 },
  { of: ({ removed, added }) => (Number(added) - Number(removed)).toPrecision(6), share: 0.9 },
  {
    of: ({ removed, added }) => Math.sign(Number(added) - Number(removed) || added.length - removed.length),
    share: 0.9,
  },
];

/** As a diff, the base's lines first. */
export function describeDifferences(differences: Difference[]): string {
  if (differences.length <= MOST_SHOWN) return differences.map(asDiff).join('\n');
  const kinds = kindsAmong(differences.map(withEdit));
  const each = Math.min(3, Math.floor(MOST_SHOWN / kinds.length));
  return kinds
    .flatMap((kind) => {
      const step = Math.ceil(kind.length / each);
      const shown = kind.filter((_, index) => index % step === 0);
      const heading = `@@ ${count(kind.length, 'line')} of one kind${shown.length < kind.length ? ', such as' : ''}`;
      return [heading, ...shown.map(asDiff)];
    })
    .join('\n');
}

/** The rarest first, since whoever shows these may cut them short. */
function kindsAmong(edits: Edit[]): Edit[][] {
  const kinds = [edits];
  for (const trait of TRAITS) {
    for (const kind of [...kinds]) {
      const parts = split(kind, trait);
      if (kinds.length + parts.length - 1 <= MOST_SHOWN) kinds.splice(kinds.indexOf(kind), 1, ...parts);
    }
  }
  return kinds.sort((a, b) => a.length - b.length);
}

function split(kind: Edit[], { of, share }: (typeof TRAITS)[number]): Edit[][] {
  const [common, rare] = partition([...groupedBy(kind, of).values()], ({ length }) => length >= share * kind.length);
  if (kind.length < MOST_RARE || sumBy(common, ({ length }) => length) < kind.length / 2) return [kind];
  return [...common, ...(rare.length > MOST_RARE ? [rare.flat()] : rare)];
}

function withEdit({ before, after }: Difference): Edit {
  const [words, others] = [wordsOf(before ?? ''), wordsOf(after ?? '')];
  const { start, end } = editOf(words, others);
  const [removed = '', added = ''] = [words, others].map((all) => all.slice(start, all.length - end).join(''));
  return { before, after, removed, added };
}

/** A number, an error, nothing, or other text. */
function sortOf(text: string): string {
  if (text.trim() === '') return 'nothing';
  return /^-?[\d.]+$/.test(text) ? text.replace(/\d+/g, '0') : (text.match(NO_VALUE)?.[0] ?? 'text');
}

/** Which signs it holds. */
function lookOf(text: string): string {
  return [...new Set(text.replace(/\p{L}+/gu, 'a').replace(/\d+/g, '0'))].sort().join('');
}

/** A long line is shown from a little before the place at which the two part. */
function asDiff({ before, after }: Difference): string {
  let common = 0;
  while (before && after && common < before.length && before[common] === after[common]) common += 1;
  const from = common > LONGEST_LINE / 2 ? common - LONGEST_LINE / 4 : 0;
  const shown = (sign: string, line: string | undefined): string[] => {
    if (line === undefined) return [];
    const start = from > 0 ? `${line.slice(0, LONGEST_LINE / 4)}[…]` : '';
    const end = line.length > from + LONGEST_LINE ? '[…]' : '';
    return [`${sign} ${start}${line.slice(from, from + LONGEST_LINE)}${end}`];
  };
  return [...shown('-', before), ...shown('+', after)].join('\n');
}
