// The files of an archive, quoted in a page.
import fs from 'node:fs';
import path from 'node:path';
import type { VNode } from 'preact';
import { filesIn, readExcerpt } from './catalog.ts';
import { type Annotations, Diff } from './diff.tsx';
import { excerptOfDiff } from './diff-excerpt.ts';
import { Fold, shown } from './parts.tsx';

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

/** Gives a function that reads folder after folder, until `allowance` bytes are spent. */
export function quoter(allowance: number): (dir: string, annotations?: Annotations) => Quoted[] {
  let left = allowance;
  return (dir, annotations = { marks: [], states: [] }) => {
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
        return { name, size, content: contentOf(file, limit, annotations) };
      });
  };
}

/** `open` names the file that is shown without a click. */
export function Files({ files, open, folder = '' }: { files: Quoted[]; open?: string; folder?: string }): VNode[] {
  return files.map(({ name, size, content }) => {
    const title = (
      <>
        {TITLES[name] ? <strong>{TITLES[name]}</strong> : <code>{folder + name}</code>}{' '}
        <span class="remark">{formatSize(size)}</span>
      </>
    );
    return (
      <Fold name={folder + name} title={title} isOpen={name === open}>
        {content}
      </Fold>
    );
  });
}

function contentOf(file: string, limit: number, annotations: Annotations): VNode {
  const text = shown(readExcerpt(file, isDiff(file) ? LARGEST_DIFF : limit), Number.POSITIVE_INFINITY);
  if (text.trim() === '') return <p class="remark">Empty.</p>;
  if (!isDiff(file)) return <pre>{text}</pre>;
  const files = excerptOfDiff(text, annotations.marks, { lines: MOST_DIFF_LINES, characters: limit });
  return <Diff files={files} {...annotations} />;
}

export function isDiff(name: string): boolean {
  return name.endsWith('.diff');
}

function formatSize(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${Math.round(bytes / 1000).toLocaleString('en')} kB`;
}
