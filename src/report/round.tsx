import path from 'node:path';
import { partition } from 'es-toolkit';
import type { VNode } from 'preact';
import { resultsOf } from '../judge/dossier.ts';
import { gatesIn } from '../judge/result.ts';
import { findingsOf, formatScore } from '../judge/score.ts';
import type { Finding, Verdict } from '../judge/verdict.ts';
import type { Round } from '../run/state.ts';
import { summaryOf } from '../run/views/round-story.ts';
import type { Setback } from '../run/views/rounds.ts';
import { short } from '../support/text.ts';
import type { Mark } from './diff-excerpt.ts';
import { Files, isDiff, type Quoted } from './files.tsx';
import type { Overview } from './overview.ts';
import { Badge, formatSeconds, LeftOut, shown } from './parts.tsx';
import { Summary } from './summary.tsx';

const MOST_ITEMS = 30;
const LONGEST_ITEM = 1500;

interface RoundProps {
  round: Round;
  setback: Setback | undefined;
  files: Quoted[];
  pictures: VNode[];
}

export function addressOf({ name }: Overview, round: number): string {
  return `${name}/round-${round}`;
}

/** The reviewer's findings, and what the verifiers found at a line. */
export function marksOf(round: Round): Mark[] {
  const findings = round.verdicts.at(-1)?.findings ?? [];
  return [
    ...findings.flatMap(({ file, line, severity, problem }) =>
      file ? { file: path.posix.normalize(file), line, label: severity, text: problem } : [],
    ),
    ...resultsOf(round).flatMap(({ marks }) => marks),
  ];
}

export function Outcome({ round, setback }: Partial<Pick<RoundProps, 'round' | 'setback'>>): VNode {
  return (
    <>
      <Badge word={round?.decision?.outcome ?? 'unfinished'} />{' '}
      {setback && <Badge word="sent_back">{`sent back by ${setback.by}`}</Badge>}
    </>
  );
}

export function Byline({ round: { implementer, reviewer, commit, decision } }: { round: Round }): VNode {
  return (
    <span class="remark">
      {decision?.score !== undefined && `${formatScore(decision.score)} · `}
      by {implementer}
      {reviewer && `, reviewed by ${reviewer}`} · <code>{short(commit)}</code>
    </span>
  );
}

export function RoundDetails({ round, setback, files, pictures }: RoundProps): VNode {
  const { implementer, reply, screening, decision } = round;
  const verdict = round.verdicts.at(-1);
  const [diffs, others] = partition(files, ({ name }) => isDiff(name));
  return (
    <>
      <List heading={`Then sent back by ${setback?.by}`} items={setback ? [setback.text] : []}>
        {(text) => <Reason text={text} />}
      </List>
      <List heading={decision?.outcome === 'vetoed' ? 'Vetoes' : 'Why it did not pass'} items={decision?.reasons ?? []}>
        {(reason) => <Reason text={reason} />}
      </List>
      {reply && <h4>What {implementer} said</h4>}
      {reply && <p class="note">{shown(reply)}</p>}
      <List heading="Gates" items={gatesIn(screening)}>
        {({ name, status, command, seconds }) => (
          <>
            <Badge word={status} /> {name}: <code>{shown(command, LONGEST_ITEM)}</code>{' '}
            <span class="remark">{formatSeconds(seconds)}</span>
          </>
        )}
      </List>
      {verdict && <Review verdict={verdict} />}
      <Summary groups={summaryOf(round)} />
      {pictures}
      <Files files={diffs} open="change.diff" />
      {others.length > 0 && <h4>Output and transcripts</h4>}
      <Files files={others} />
    </>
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
