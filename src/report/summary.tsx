import type { VNode } from 'preact';
import type { Table } from '../judge/result.ts';
import type { SummaryGroup, SummaryLine } from '../judge/summary.ts';
import { LeftOut, shown } from './parts.tsx';

const MOST_LINES = 30;
const LONGEST_LINE = 1500;

/** Only the headlines show, so that it can be taken in at a glance. */
export function Summary({ groups }: { groups: SummaryGroup[] }): VNode {
  return (
    <div class="summary">
      {groups.map(({ kind, heading, lines }) => (
        <section class={kind}>
          <h4>{heading}</h4>
          <ul>
            {lines.slice(0, MOST_LINES).map((line) => (
              <li>
                <Line {...line} />
              </li>
            ))}
          </ul>
          <LeftOut of={lines} limit={MOST_LINES} noun="lines" />
        </section>
      ))}
    </div>
  );
}

function Line({ text, details, code, table }: SummaryLine): VNode {
  if (details.length === 0 && !table) return <>{shown(text, LONGEST_LINE)}</>;
  return (
    <details>
      <summary>{shown(text, LONGEST_LINE)}</summary>
      {details.slice(0, MOST_LINES).map((detail) => (
        <p class="note remark">{shown(detail, LONGEST_LINE)}</p>
      ))}
      {code && <pre>{shown(code, LONGEST_LINE)}</pre>}
      {table && <FoundTable {...table} />}
    </details>
  );
}

function FoundTable({ columns, rows, more }: Table): VNode {
  return (
    <table>
      {more > 0 && <caption>And {more} more.</caption>}
      <tr>
        {columns.map((column) => (
          <th>{column}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr>
          {row.map((cell) => (
            <td>{shown(cell, LONGEST_LINE)}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}
