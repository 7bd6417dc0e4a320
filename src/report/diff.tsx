import type { VNode } from 'preact';
import { count } from '../support/text.ts';
import type { FileDiff, Mark } from './diff-excerpt.ts';
import { Badge, LeftOut, shown } from './parts.tsx';

const MOST_FILES = 300;
const LONGEST_MARK = 1500;

/** With the new file's line numbers. A mark whose line is not shown stands under its file's name. */
export function Diff({ files, marks }: { files: FileDiff[]; marks: Mark[] }): VNode {
  const isWorthNaming = ({ lines }: FileDiff, index: number): boolean =>
    index < MOST_FILES || lines.some((line) => typeof line !== 'number');
  const named = files.filter(isWorthNaming);
  return (
    <>
      <pre class="diff">
        {named.map((file) => (
          <File {...file} marks={marks.filter((mark) => mark.file === file.path)} />
        ))}
      </pre>
      <LeftOut of={files} limit={named.length} noun="files" />
    </>
  );
}

function File({ path, lines, marks }: FileDiff & { marks: Mark[] }): VNode {
  const numbers = new Set(lines.map((line) => (typeof line === 'number' ? undefined : line.number)));
  const isPlaced = ({ line }: Mark): boolean => line !== undefined && numbers.has(line);
  return (
    <>
      <span class="heading">{path}</span>
      {marks
        .filter((mark) => !isPlaced(mark))
        .map((mark) => (
          <Remark {...mark} text={mark.line ? `Line ${mark.line}: ${mark.text}` : mark.text} />
        ))}
      {lines.map((line) =>
        typeof line === 'number' ? (
          <span class="meta">Cut: {count(line, 'line')}. The archive has the whole diff.</span>
        ) : (
          <>
            <span class={line.kind} data-line={line.number}>
              {line.text}
            </span>
            {marks
              .filter((mark) => isPlaced(mark) && mark.line === line.number)
              .map((mark) => (
                <Remark {...mark} />
              ))}
          </>
        ),
      )}
    </>
  );
}

function Remark({ label, text }: Mark): VNode {
  return (
    <span class="mark">
      <Badge word={label} /> {shown(text, LONGEST_MARK)}
    </span>
  );
}
