// Cuts a diff down to size, so that what a reader is most likely to want is the last to go.

import { sortBy } from 'es-toolkit';
import { hasGeneratedName, isLockfile } from '../toolchains/file-kinds.ts';

const HUNK = /^@@ -\S+ \+(\d+)/;
const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };
/** Lines on each side of a mark that are kept before any others. */
const AROUND_A_MARK = 10;

/** Something to say at a line of the new code, or with no line, about a file. */
export interface Mark {
  file: string;
  line?: number | undefined;
  label: string;
  text: string;
}

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'meta';
  text: string;
  /** In the new file. */
  number?: number | undefined;
}

export interface FileDiff {
  path: string;
  /** A number stands for so many lines that were cut. */
  lines: (DiffLine | number)[];
}

export interface Room {
  lines: number;
  characters: number;
}

/** Keeps the lines near marks, then the rest of their files, then other files, and lockfiles last. */
export function excerptOfDiff(text: string, marks: Mark[], room: Room): FileDiff[] {
  const files = text
    .split(/^(?=diff --git )/m)
    .filter((patch) => patch.trim())
    .map(readPatch);
  const left = { ...room };
  const kept = new Set<DiffLine>();
  const keep = (lines: DiffLine[]): void => {
    for (const line of lines.filter((one) => !kept.has(one))) {
      if (left.lines < 1 || left.characters < line.text.length) return;
      kept.add(line);
      left.lines -= 1;
      left.characters -= line.text.length;
    }
  };
  for (const { file, line } of marks) {
    const lines = files.find(({ path }) => path === file)?.lines ?? [];
    const at = lines.findIndex(({ number }) => line !== undefined && number === line);
    if (at >= 0) for (const reach of [0, AROUND_A_MARK]) keep(lines.slice(Math.max(0, at - reach), at + reach + 1));
  }
  const rankOf = ({ path }: { path: string }): number =>
    marks.some(({ file }) => file === path) ? 0 : isLockfile(path) || hasGeneratedName(path) ? 2 : 1;
  for (const { lines } of sortBy(files, [rankOf, ({ lines }) => lines.length])) keep(lines);
  return files.map(({ path, lines }) => ({ path, lines: withCuts(lines, kept) }));
}

function readPatch(patch: string): { path: string; lines: DiffLine[] } {
  const texts = patch.replace(/\n$/, '').split('\n');
  const names = /^diff --git (?:a\/(.+) b\/\1|"?a\/.+?"? "?b\/(.+?)"?)$/.exec(texts[0] ?? '');
  let next: number | undefined;
  const lines = texts.slice(names ? 1 : 0).flatMap((text): DiffLine[] => {
    const start = HUNK.exec(text)?.[1];
    if (start) next = Number(start);
    if (next === undefined) return /^(?:index|---|\+\+\+) /.test(text) ? [] : [{ kind: 'meta', text }];
    const kind = KINDS[text.charAt(0)] ?? 'meta';
    return [{ kind, text, number: kind === 'added' || kind === 'context' ? next++ : undefined }];
  });
  return { path: names?.[1] ?? names?.[2] ?? '', lines };
}

function withCuts(lines: DiffLine[], kept: Set<DiffLine>): FileDiff['lines'] {
  const shown: FileDiff['lines'] = [];
  for (const line of lines) {
    const last = shown.at(-1);
    if (kept.has(line)) shown.push(line);
    else if (typeof last === 'number') shown[shown.length - 1] = last + 1;
    else shown.push(1);
  }
  return shown;
}
