// The files of an archive, quoted in a page.
import fs from 'node:fs';
import path from 'node:path';
import type { VNode } from 'preact';
import { filesIn, readExcerpt } from './catalog.ts';
import { Diff } from './diff.tsx';
import { excerptOfDiff, type Mark } from './diff-excerpt.ts';
import { shown } from './parts.tsx';

const LONGEST = { diff: 100_000, prompt: 10_000, other: 40_000 };
/** Less than this would show nothing of use. */
const SHORTEST = 1000;
const MOST_DIFF_LINES = 3000;
/** A diff is read whole, up to this size, so that we can choose what to show of it. */
const LARGEST_DIFF = 30_000_000;

const TITLES: Record<string, string> = {
  'change.diff': 'The whole change',
  'since-last-round.diff': 'What this round changed',
};

export interface Quoted {
  name: string;
  size: number;
  content: VNode;
}

/** Gives a function that reads folder after folder, until `allowance` bytes are spent. `marks` are shown in diffs. */
export function quoter(allowance: number): (dir: string, marks?: Mark[]) => Quoted[] {
  let left = allowance;
  return (dir, marks = []) => {
    // The page shows the verdict and the pictures in its own way. The diff is read first, as it matters most.
    const names = filesIn(dir).filter((name) => name !== 'verdict.json' && !name.endsWith('.png'));
    return names
      .sort((a, b) => Number(isDiff(b)) - Number(isDiff(a)))
      .map((name) => {
        const file = path.join(dir, name);
        const { size } = fs.statSync(file);
        const limit = Math.min(left, LONGEST[isDiff(name) ? 'diff' : name.endsWith('.prompt.md') ? 'prompt' : 'other']);
        if (limit < Math.min(size, SHORTEST))
          return {
            name,
            size,
            content: <p class="remark">Cut, to keep the report small. The archive has this file.</p>,
          };
        left -= Math.min(size, limit);
        return { name, size, content: contentOf(file, limit, marks) };
      });
  };
}

/** `open` names the file that is shown without a click. */
export function Files({ files, open }: { files: Quoted[]; open?: string }): VNode[] {
  return files.map(({ name, size, content }) => (
    <details class="file" key={name} open={name === open}>
      <summary>
        {TITLES[name] && `${TITLES[name]}, `}
        <code>{name}</code> <span class="remark">{formatSize(size)}</span>
      </summary>
      {content}
    </details>
  ));
}

function contentOf(file: string, limit: number, marks: Mark[]): VNode {
  const text = shown(readExcerpt(file, isDiff(file) ? LARGEST_DIFF : limit), Number.POSITIVE_INFINITY);
  if (text.trim() === '') return <p class="remark">Empty.</p>;
  if (!isDiff(file)) return <pre>{text}</pre>;
  return <Diff files={excerptOfDiff(text, marks, { lines: MOST_DIFF_LINES, characters: limit })} marks={marks} />;
}

export function isDiff(name: string): boolean {
  return name.endsWith('.diff');
}

function formatSize(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${Math.round(bytes / 1000).toLocaleString('en')} kB`;
}
