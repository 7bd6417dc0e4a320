import { partition } from 'es-toolkit';
import type { VNode } from 'preact';
import type { Table as Found } from '../judge/result.ts';
import type { SummaryGroup, SummaryLine } from '../judge/summary.ts';
import { someOf } from '../support/text.ts';
import { Fold, LeftOut, Prose, shown, Table } from './parts.tsx';

const MOST_LINES = 30;
const LONGEST_LINE = 1500;

/** What went wrong or unchecked comes first, and only the details of what went well are folded. */
export function Summary({ groups }: { groups: SummaryGroup[] }): VNode[] {
  return partition(groups, ({ kind }) => kind === 'against' || kind === 'gaps')
    .flat()
    .map(({ kind, heading, lines }) => (
      <section class={`summary ${kind}`}>
        <h4>{heading}</h4>
        <ul>
          {lines.slice(0, MOST_LINES).map((line, index) => (
            <li>
              {kind === 'measured' && line.details.length > 0 ? (
                <Fold name={`checked-${index + 1}`} title={<Prose text={line.text} />}>
                  <Details {...line} />
                </Fold>
              ) : (
                <>
                  <Prose text={line.text} />
                  <Details {...line} />
                </>
              )}
            </li>
          ))}
        </ul>
        <LeftOut of={lines} limit={MOST_LINES} noun="lines" />
      </section>
    ));
}

function Details({ details, code, table }: SummaryLine): VNode {
  return (
    <>
      {someOf(details, MOST_LINES).map((detail) => (
        <p class="note remark">
          <Prose text={detail} />
        </p>
      ))}
      {code && <pre tabindex={0}>{shown(code, LONGEST_LINE)}</pre>}
      {table && <FoundTable {...table} />}
    </>
  );
}

function FoundTable({ columns, rows, more }: Found): VNode {
  const cells = rows.map((row) => row.map((cell) => <span class="wraps">{shown(cell, LONGEST_LINE)}</span>));
  return (
    <>
      <Table label="What it brings in" columns={columns} rows={cells} />
      {more > 0 && <p class="remark">And {more} more.</p>}
    </>
  );
}
