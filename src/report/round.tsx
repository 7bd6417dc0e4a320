import type { VNode } from 'preact';
import type { Round } from '../pipeline/state.ts';
import { evidenceOf } from '../pipeline/views/round-story.ts';
import { short } from '../support/text.ts';
import { gatesIn } from '../verify/result.ts';
import { findingsOf, formatScore } from '../verify/score.ts';
import type { Finding, Verdict } from '../verify/verdict.ts';
import { Files, type Quoted } from './files.tsx';
import { Badge, duration, LeftOut, shown } from './parts.tsx';

const MOST_ITEMS = 30;
const LONGEST_ITEM = 1500;

export function RoundDetails({ round, files, isOpen }: { round: Round; files: Quoted[]; isOpen: boolean }): VNode {
  const { number, implementer, reviewer, commit, reply, screening, decision } = round;
  const verdict = round.verdicts.at(-1);
  return (
    <details class="round" open={isOpen}>
      <summary>
        <strong>Round {number}</strong> <Badge word={decision?.outcome ?? 'unfinished'} />{' '}
        <span class="remark">
          {decision?.score !== undefined && `${formatScore(decision.score)} · `}
          by {implementer}
          {reviewer && `, reviewed by ${reviewer}`} · <code>{short(commit)}</code>
        </span>
      </summary>
      <List heading={decision?.outcome === 'vetoed' ? 'Vetoes' : 'Why it did not pass'} items={decision?.reasons ?? []}>
        {(reason) => <Reason text={reason} />}
      </List>
      {reply && <h4>What {implementer} said</h4>}
      {reply && <p class="note">{shown(reply)}</p>}
      <List heading="Gates" items={gatesIn(screening)}>
        {({ name, status, command, seconds }) => (
          <>
            <Badge word={status} /> {name}: <code>{shown(command, LONGEST_ITEM)}</code>{' '}
            <span class="remark">{duration(seconds)}</span>
          </>
        )}
      </List>
      {verdict && <Review verdict={verdict} />}
      <List heading="Evidence" items={evidenceOf(round)}>
        {(line) => <>{shown(line, LONGEST_ITEM)}</>}
      </List>
      {files.length > 0 && <h4>Diff, output and transcripts</h4>}
      <Files files={files} />
    </details>
  );
}

/** A reason's first line stands alone; what follows it is a command's output or a remedy. */
function Reason({ text }: { text: string }): VNode {
  const [first, ...rest] = shown(text, 2 * LONGEST_ITEM).split('\n');
  return (
    <>
      {first}
      {rest.join('').trim() && <pre>{rest.join('\n')}</pre>}
    </>
  );
}

function Review({ verdict }: { verdict: Verdict }): VNode {
  const findings = findingsOf({ ...verdict, requirements: [] });
  return (
    <>
      <h4>Review</h4>
      <p class="note">{shown(verdict.summary)}</p>
      <List heading="Requirements" items={verdict.requirements}>
        {({ text, met }) => (
          <>
            <Badge word={met ? 'passed' : 'failed'}>{met ? 'met' : 'not met'}</Badge> {shown(text, LONGEST_ITEM)}
          </>
        )}
      </List>
      <List heading="Findings" items={findings}>
        {(finding) => <FindingItem {...finding} />}
      </List>
    </>
  );
}

function FindingItem({ severity, dimension, file, line, problem, fix }: Finding): VNode {
  return (
    <>
      <Badge word={severity} /> <span class="remark">{dimension}</span>{' '}
      {file && <code>{shown(line ? `${file}:${line}` : file, LONGEST_ITEM)}</code>}
      <p class="note">{shown(problem, LONGEST_ITEM)}</p>
      {fix && <p class="note remark">Fix: {shown(fix, LONGEST_ITEM)}</p>}
    </>
  );
}

function List<Item>(props: { heading: string; items: Item[]; children: (item: Item) => VNode }): VNode | null {
  const { heading, items, children } = props;
  if (items.length === 0) return null;
  return (
    <>
      <h4>{heading}</h4>
      <ul class="items">
        {items.slice(0, MOST_ITEMS).map((item) => (
          <li>{children(item)}</li>
        ))}
      </ul>
      <LeftOut of={items} limit={MOST_ITEMS} noun="items" />
    </>
  );
}
