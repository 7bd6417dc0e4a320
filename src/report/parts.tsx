// The small pieces that every page is made of.

import { stripVTControlCharacters } from 'node:util';
import type { ComponentChildren, VNode } from 'preact';
import prettyMs from 'pretty-ms';
import { formatCost, type Spent, total } from '../journal/spending.ts';
import { mask } from '../support/mask.ts';
import { clip, oneLine } from '../support/text.ts';
import { describeCondition, describeNote, type Overview } from './overview.ts';

const LONGEST_TEXT = 6000;
const LONGEST_LINE = 1500;

const TONES: Record<string, string[]> = {
  good: ['merged', 'finished', 'passed', 'keep', 'caught mutant'],
  warn: [
    'needs_human',
    'pr_open',
    'interrupted',
    'below_threshold',
    'flaky',
    'minor',
    'sent_back',
    'question',
    'accepted doubt',
  ],
  live: ['running'],
  quiet: ['no_change', 'discard', 'suggestion', 'unfinished', 'idle', 'dismissed'],
};

/** Borrowed text, masked and bounded. Characters that would reorder it on screen are spelled out. */
export function shown(text: string, limit: number = LONGEST_TEXT): string {
  return clip(mask(stripVTControlCharacters(text)), limit).replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase()}>`,
  );
}

/** Borrowed text, in which what stands between backticks is code. */
export function Prose({ text, limit = LONGEST_LINE }: { text: string; limit?: number }): VNode {
  const pieces = shown(text, limit).split(/(?<!`)`([^`\n]+)`(?!`)/);
  return <>{pieces.map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}

/** While it is not as it started, its name is in the address. */
export function Fold(props: {
  name: string;
  title: ComponentChildren;
  isOpen?: boolean;
  children: ComponentChildren;
}): VNode {
  const { name, title, isOpen = false, children } = props;
  return (
    <details data-name={name} open={isOpen}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

export function Badge({ word, children }: { word: string; children?: string }): VNode {
  const tone = Object.keys(TONES).find((name) => TONES[name]?.includes(word)) ?? 'bad';
  return <span class={`badge ${tone}`}>{children ?? word.replaceAll('_', ' ')}</span>;
}

export function StateBadge({ overview }: { overview: Overview }): VNode {
  return <Badge word={overview.state}>{describeCondition(overview)}</Badge>;
}

/** Only the web is linked, whatever a forge or a file's path gave as the address. */
export function WebLink({ url, children }: { url: string | undefined; children: string }): VNode | null {
  return url && /^https?:\/\//.test(url) ? <a href={mask(url)}>{children}</a> : null;
}

/** A local issue is a file, and is named by its path. */
export function IssueLink({ overview: { url } }: { overview: Overview }): VNode | null {
  if (!url) return null;
  return /^https?:\/\//.test(url) ? <WebLink url={url}>Issue</WebLink> : <code class="path">{shown(url, 500)}</code>;
}

export function Time({ at }: { at: string | undefined }): VNode | null {
  return at ? <time datetime={at}>{at.slice(0, 16).replace('T', ' ')} UTC</time> : null;
}

export function headingOf({ title, name }: Overview): string {
  return shown(oneLine(title, 200)) || name;
}

export function noteOf(overview: Overview): string {
  return shown(describeNote(overview), overview.question ? 8000 : 4000);
}

export function formatSeconds(seconds: number): string {
  return prettyMs(seconds * 1000, { unitCount: 2, secondsDecimalDigits: seconds < 10 ? 1 : 0 });
}

function spendingFigures(spending: Spent[]): Figure[] {
  const spent = total(spending);
  const { seconds, tokens } = spent;
  const caveat = (key: 'tokens' | 'usd'): string | undefined => {
    const known = spending.filter((spent) => spent[key] !== undefined).length;
    if (known === 0) return 'not reported';
    return known < spending.length ? `reported for ${known} of ${spending.length} attempts` : undefined;
  };
  return [
    ['Agent time', formatSeconds(seconds)],
    ['Tokens', tokens?.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 }), caveat('tokens')],
    ['Cost', formatCost(spent), caveat('usd')],
  ];
}

export type Figure = [label: string, value: string | number | undefined, remark?: string];

/** The figures of what was spent come last. */
export function Figures({ figures, spending }: { figures: Figure[]; spending: Spent[] }): VNode {
  return (
    <dl class="figures">
      {[...figures, ...spendingFigures(spending)].map(([label, value, remark]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value === '' ? '–' : (value ?? '–')}</dd>
          {remark && <dd class="remark">{remark}</dd>}
        </div>
      ))}
    </dl>
  );
}

interface TableProps {
  label: string;
  /** A heading that starts with `>` is that of a column of numbers. */
  columns: string[];
  rows: ComponentChildren[][];
}

export function Table({ label, columns, rows }: TableProps): VNode {
  const classOf = (column: number): string | undefined => (columns[column]?.startsWith('>') ? 'number' : undefined);
  return (
    // The keyboard scrolls only what it can focus.
    <section class="scroll" aria-label={label} tabindex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((heading, column) => (
              <th key={heading} scope="col" class={classOf(column)}>
                {heading.replace(/^>/, '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell, column) => (
                <td class={classOf(column)}>{cell === '' ? '–' : (cell ?? '–')}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** Says how many items a list has no room for. */
export function LeftOut({ of, limit, noun }: { of: unknown[]; limit: number; noun: string }): VNode | null {
  const missing = of.length - limit;
  return missing > 0 ? (
    <p class="remark">
      Cut: {missing} of {of.length} {noun} are only in the archive.
    </p>
  ) : null;
}
