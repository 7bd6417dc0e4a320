import path from 'node:path';
import { partition } from 'es-toolkit';
import type { VNode } from 'preact';
import { resultsOf } from '../judge/dossier.ts';
import { describeAcceptance } from '../judge/doubts.ts';
import { doubtsIn, gatesIn, openDoubts } from '../judge/result.ts';
import { findingsOf } from '../judge/score.ts';
import type { Finding, Verdict } from '../judge/verdict.ts';
import type { Round } from '../run/state.ts';
import { summaryOf } from '../run/views/round-story.ts';
import type { Setback } from '../run/views/rounds.ts';
import { short } from '../support/text.ts';
import type { Annotations } from './diff.tsx';
import { Files, isDiff, type Quoted } from './files.tsx';
import type { Overview } from './overview.ts';
import { Badge, formatSeconds, LeftOut, Prose, shown } from './parts.tsx';
import { Arithmetic, type Scale } from './score.tsx';
import { Summary } from './summary.tsx';

const MOST_ITEMS = 30;
const LONGEST_ITEM = 1500;
const LONGEST_REPLY = 6000;

interface RoundProps {
  round: Round;
  scale: Scale | undefined;
  setback: Setback | undefined;
  files: Quoted[];
  pictures: VNode[];
}

export function addressOf({ name }: Overview, round: number): string {
  return `${name}/round-${round}`;
}

/** The weightiest marks come first, since a diff that is cut keeps the lines around them in this order. */
export function annotationsOf(round: Round): Annotations {
  const [findings, results] = [round.verdicts.at(-1)?.findings ?? [], resultsOf(round)];
  const marks = [
    ...findings.flatMap(({ file, line, severity, problem }) =>
      file ? { file: path.posix.normalize(file), line, label: severity, text: problem } : [],
    ),
    ...doubtsIn(results).flatMap(({ place, text, accepted }) => {
      const [label, standing] = accepted ? ['accepted doubt', describeAcceptance(accepted)] : ['open doubt', ''];
      return place ? { file: place.file, line: place.lines?.[0], label, text: `${text} ${standing}`.trim() } : [];
    }),
    ...results.flatMap((result) => result.marks),
  ];
  return { marks, states: results.flatMap(({ lines }) => lines) };
}

export function RoundDetails({ round, scale, setback, files, pictures }: RoundProps): VNode {
  const { number, implementer, reviewer, commit, reply, screening, decision } = round;
  const verdict = round.verdicts.at(-1);
  const [diffs, others] = partition(files, ({ name }) => isDiff(name));
  const doubts = openDoubts(resultsOf(round));
  // An open doubt stands among the evidence.
  const reasons = decision?.reasons.filter((reason) => !doubts.some(({ text }) => reason.startsWith(text))) ?? [];
  return (
    <>
      <h2 class="byline">
        Round {number}{' '}
        <span class="remark">
          by {implementer}
          {reviewer && `, reviewed by ${reviewer}`} · <code>{short(commit)}</code>
        </span>
      </h2>
      <List heading={`Then sent back by ${setback?.by}`} items={setback ? [setback.text] : []}>
        {(text) => <Reason text={text} />}
      </List>
      <List heading={decision?.outcome === 'vetoed' ? 'Vetoes' : 'Why it did not pass'} items={reasons}>
        {(reason) => <Reason text={reason} />}
      </List>
      <div class="beside">
        <aside aria-label="The evidence">
          <Summary groups={summaryOf(round)} />
          {pictures}
        </aside>
        <div>
          <Files files={diffs} open="change.diff" />
          {reply && <h4>What {implementer} said</h4>}
          {reply && <Note text={reply} limit={LONGEST_REPLY} />}
          {verdict && <Review verdict={verdict} />}
          {scale && <Arithmetic round={round} scale={scale} />}
          <List heading="Gates" items={gatesIn(screening)}>
            {({ name, status, command, seconds }) => (
              <>
                <Badge word={status} /> {name}: <code>{shown(command, LONGEST_ITEM)}</code>{' '}
                <span class="remark">{formatSeconds(seconds)}</span>
              </>
            )}
          </List>
          {others.length > 0 && <h4>Prompts, transcripts and output</h4>}
          <Files files={others} />
        </div>
      </div>
    </>
  );
}

function Note({ text, limit = LONGEST_ITEM }: { text: string; limit?: number }): VNode {
  return (
    <p class="note">
      <Prose text={text} limit={limit} />
    </p>
  );
}

/** A reason's first line stands alone; what follows it is a command's output or a remedy. */
function Reason({ text }: { text: string }): VNode {
  const [first = '', ...rest] = shown(text, 2 * LONGEST_ITEM).split('\n');
  return (
    <>
      <Prose text={first} />
      {rest.join('').trim() && <pre>{rest.join('\n')}</pre>}
    </>
  );
}

function Review({ verdict }: { verdict: Verdict }): VNode {
  const findings = findingsOf({ ...verdict, requirements: [] });
  return (
    <>
      <h4>Review</h4>
      <Note text={verdict.summary} limit={LONGEST_REPLY} />
      <List heading="Requirements" items={verdict.requirements}>
        {({ text, met }) => (
          <>
            <Badge word={met ? 'passed' : 'failed'}>{met ? 'met' : 'not met'}</Badge> <Prose text={text} />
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
      <Note text={problem} />
      {fix && <Note text={`Fix: ${fix}`} />}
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
