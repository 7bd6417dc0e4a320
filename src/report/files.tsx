// The files of an archive, quoted in a page.
import fs from 'node:fs';
import path from 'node:path';
import type { VNode } from 'preact';
import { filesIn, readExcerpt } from './catalog.ts';
import { Diff } from './diff.tsx';
import { shown } from './parts.tsx';

const LONGEST = { diff: 100_000, prompt: 10_000, other: 40_000 };
/** Less than this would show nothing of use. */
const SHORTEST = 1000;

export interface Quoted {
  name: string;
  size: number;
  /** Absent once the page's allowance is spent. */
  text: string | undefined;
}

/** Gives a function that reads folder after folder, until `allowance` bytes are spent. */
export function quoter(allowance: number): (dir: string) => Quoted[] {
  let left = allowance;
  return (dir) => {
    // The page shows the verdict itself. The diff is read first, as it matters most.
    const names = filesIn(dir).filter((name) => name !== 'verdict.json');
    return names
      .sort((a, b) => Number(isDiff(b)) - Number(isDiff(a)))
      .map((name) => {
        const file = path.join(dir, name);
        const { size } = fs.statSync(file);
        const limit = Math.min(left, LONGEST[isDiff(name) ? 'diff' : name.endsWith('.prompt.md') ? 'prompt' : 'other']);
        if (limit < Math.min(size, SHORTEST)) return { name, size, text: undefined };
        left -= Math.min(size, limit);
        return { name, size, text: shown(readExcerpt(file, limit), Number.POSITIVE_INFINITY) };
      });
  };
}

export function Files({ files }: { files: Quoted[] }): VNode[] {
  return files.map((file) => (
    <details class="file" key={file.name}>
      <summary>
        <code>{file.name}</code> <span class="remark">{formatSize(file.size)}</span>
      </summary>
      <Content {...file} />
    </details>
  ));
}

function Content({ name, text }: Quoted): VNode {
  if (text === undefined) return <p class="remark">Cut, to keep the report small. The archive has this file.</p>;
  if (text.trim() === '') return <p class="remark">Empty.</p>;
  return isDiff(name) ? <Diff text={text} /> : <pre>{text}</pre>;
}

function isDiff(name: string): boolean {
  return name.endsWith('.diff');
}

function formatSize(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${Math.round(bytes / 1000).toLocaleString('en')} kB`;
}
