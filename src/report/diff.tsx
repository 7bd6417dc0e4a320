import type { VNode } from 'preact';
import type { LineState, Result } from '../judge/result.ts';
import { count } from '../support/text.ts';
import type { DiffLine, FileDiff, Mark } from './diff-excerpt.ts';
import { Badge, LeftOut, Prose } from './parts.tsx';

const MOST_FILES = 300;

/** A sign for each, since a color alone says nothing to some readers. */
const STATES: Partial<Record<LineState, { sign: string; word: string; meaning: string }>> = {
  held: { sign: '✓', word: 'held', meaning: 'a test fails when its branch is made wrong' },
  run: { sign: '~', word: 'only run', meaning: 'a test runs it, and did not notice a fault' },
  not_examined: { sign: '?', word: 'unknown', meaning: 'it was not examined' },
  not_run: { sign: '✗', word: 'not run', meaning: 'no test runs it' },
};

/** What is known of the lines of the new code. */
export interface Annotations {
  marks: Mark[];
  states: Result['lines'];
}

/** With the new file's line numbers. A mark whose line is not shown stands under its file's name. */
export function Diff({ files, marks, states }: { files: FileDiff[] } & Annotations): VNode {
  const isWorthNaming = ({ lines }: FileDiff, index: number): boolean =>
    index < MOST_FILES || lines.some((line) => typeof line !== 'number');
  const named = files.filter(isWorthNaming);
  const used = Object.entries(STATES).filter(([state]) => states.some((run) => run.state === state));
  return (
    <>
      <p class="line remark">
        {used.map(([state, { sign, word, meaning }]) => (
          <span>
            <b class={state}>
              {sign} {word}
            </b>
            : {meaning}
          </span>
        ))}
      </p>
      <pre class={used.length > 0 ? 'diff stated' : 'diff'}>
        {named.map((file) => (
          <File
            {...file}
            marks={marks.filter((mark) => mark.file === file.path)}
            states={states.filter((run) => run.file === file.path)}
          />
        ))}
      </pre>
      <LeftOut of={files} limit={named.length} noun="files" />
    </>
  );
}

function File({ path, lines, marks, states }: FileDiff & Annotations): VNode {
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
            <Line
              {...line}
              state={states.find(({ from, to }) => from <= (line.number ?? 0) && (line.number ?? 0) <= to)?.state}
            />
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

function Line({ kind, number, text, state }: DiffLine & { state: LineState | undefined }): VNode {
  const { sign, word } = (state && STATES[state]) ?? {};
  return (
    <span class={kind} data-line={number} data-state={word && state}>
      {word && (
        <b class={state}>
          {sign} <span>{word}</span>
        </b>
      )}
      {text}
    </span>
  );
}

function Remark({ label, text }: Mark): VNode {
  return (
    <span class="mark">
      <Badge word={label} /> <Prose text={text} />
    </span>
  );
}
