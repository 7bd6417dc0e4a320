import type { VNode } from 'preact';
import { LeftOut } from './parts.tsx';

const MOST_LINES = 3000;
const HUNK = /^@@ -\S+ \+(\d+)/;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', ' ': 'context' };

/** A unified diff with the new file's line numbers, which findings refer to. It may have been cut anywhere. */
export function Diff({ text }: { text: string }): VNode {
  const lines = text.trimEnd().split('\n');
  let next: number | undefined;
  const rows = lines.slice(0, MOST_LINES).map((line) => {
    const start = HUNK.exec(line)?.[1];
    if (start) next = Number(start);
    if (line.startsWith('diff --git ') || line.startsWith('[…')) {
      next = undefined;
      return <span class="heading">{line.replace(/^diff --git a\/(.+) b\/\1$/, '$1')}</span>;
    }
    const isHeader = next === undefined && /^(?:index|---|\+\+\+) /.test(line);
    if (isHeader) return null;
    const kind = KINDS[line.charAt(0)] ?? 'meta';
    const number = next !== undefined && (kind === 'added' || kind === 'context') ? next++ : undefined;
    return (
      <span class={kind} data-line={number}>
        {line}
      </span>
    );
  });
  return (
    <>
      <pre class="diff">{rows}</pre>
      <LeftOut of={lines} limit={MOST_LINES} noun="lines" />
    </>
  );
}
