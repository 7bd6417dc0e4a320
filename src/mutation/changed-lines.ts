// Finds the change's own lines by comparing tokens, so that layout, comments and the order of functions do not count.

import { diffArrays } from 'diff';
import { compact } from 'es-toolkit';
import { TOP_LEVEL, type Token, type Unit } from './units.ts';

/** A diff takes quadratic time. Past this many edits the code is as good as rewritten. */
const LIMIT = { maxEditLength: 2000 };

export interface ChangedUnit {
  unit: Unit;
  /** Added, edited, or beside a gap in their line. Empty where lines were only deleted. */
  tokens: Token[];
}

export function changedUnits(before: Unit[], after: Unit[]): ChangedUnit[] {
  const originals = pair(before, after);
  return after.flatMap((unit) => {
    const original = originals.get(unit);
    if (unit.isEmpty && (original?.isEmpty ?? true)) return [];
    const old = original?.tokens ?? [];
    if (textOf(old) !== textOf(unit.tokens)) return { unit, tokens: editedTokens(old, unit.tokens) };
    // The same words in another structure: parentheses or a brace moved, or Python was indented differently.
    const regrouped = unit.tokens.filter(({ depth }, index) => depth !== old[index]?.depth);
    return regrouped.length > 0 ? { unit, tokens: regrouped } : [];
  });
}

/** Finds each unit's earlier self. Overloads share a name, and a renamed function keeps most of its lines. */
function pair(before: Unit[], after: Unit[]): Map<Unit, Unit> {
  const originals = new Map<Unit, Unit>();
  const unclaimed = new Map(before.map((unit) => [unit, new Set(linesOf(unit.tokens).map(textOf))]));
  const claim = (fits: (old: Unit, unit: Unit) => boolean, leastShare: number): void => {
    for (const unit of after.filter((each) => !originals.has(each))) {
      const lines = linesOf(unit.tokens).map(textOf);
      const [best] = [...unclaimed]
        .filter(([old]) => fits(old, unit))
        .map(([old, known]) => ({
          old,
          share: lines.filter((line) => known.has(line)).length / Math.max(lines.length, known.size, 1),
        }))
        .sort((a, b) => b.share - a.share);
      if (!best || best.share < leastShare) continue;
      originals.set(unit, best.old);
      unclaimed.delete(best.old);
    }
  };
  claim((old, unit) => old.name === unit.name && textOf(old.tokens) === textOf(unit.tokens), 0);
  claim((old, unit) => old.name === unit.name, 0);
  claim((old) => old.name !== TOP_LEVEL, 0.5);
  return originals;
}

/** Whole lines are compared first: a diff of tokens alone would let an insertion slide into its neighbor. */
function editedTokens(before: Token[], after: Token[]): Token[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(oldLines.map(textOf), newLines.map(textOf), LIMIT);
  if (!parts) {
    const known = new Set(oldLines.map(textOf));
    return newLines.flatMap((tokens) => (known.has(textOf(tokens)) ? [] : tokens));
  }
  const hunks: { removed: Token[]; added: Token[] }[] = [];
  let hunk: (typeof hunks)[number] | undefined;
  for (const { added, removed, count } of parts) {
    const gone = added ? [] : oldLines.splice(0, count).flat();
    const come = removed ? [] : newLines.splice(0, count).flat();
    if (!added && !removed) hunk = undefined;
    else if (hunk) Object.assign(hunk, added ? { added: come } : { removed: gone });
    else {
      hunk = { removed: gone, added: come };
      hunks.push(hunk);
    }
  }
  return hunks.flatMap(({ removed, added }) => editedInHunk(removed, added));
}

function editedInHunk(before: Token[], after: Token[]): Token[] {
  const words = (tokens: Token[]): string[] => tokens.map(({ text }) => text);
  const parts = before.length > 0 && diffArrays(words(before), words(after), LIMIT);
  if (!parts) return after;
  const edited: (Token | undefined)[][] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (added) edited.push(after.slice(newAt, newAt + count));
    // A line that lost some of its tokens was edited.
    if (removed && before[oldAt - 1]?.line === before[oldAt]?.line) edited.push([after[newAt - 1]]);
    else if (removed && before[oldAt + count]?.line === before[oldAt + count - 1]?.line) edited.push([after[newAt]]);
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  return compact(edited.flat());
}

function linesOf(tokens: Token[]): Token[][] {
  const lines: Token[][] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.line === tokens[index - 1]?.line) lines.at(-1)?.push(token);
    else lines.push([token]);
  }
  return lines;
}

function textOf(tokens: Token[]): string {
  return tokens.map(({ text }) => text).join('\0');
}
