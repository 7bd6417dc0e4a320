// The first page: what needs a person and why, what merged, and then the figures.
import { clamp } from 'es-toolkit';
import type { ComponentChildren, VNode } from 'preact';
import { formatCost, type Spent, total } from '../journal/spending.ts';
import { count } from '../support/text.ts';
import { Agents } from './agents.tsx';
import { shortNameOf } from './catalog.ts';
import { formatShare, mergeFigures, spendingSince } from './figures.ts';
import { gistOf } from './gist.ts';
import { type Archive, type Condition, describeResult, needsPerson, type Overview } from './overview.ts';
import { type Figure, Figures, headingOf, LeftOut, Prose, StateBadge, shown, Table, WebLink } from './parts.tsx';
import { commandToCopy } from './what-to-do.tsx';

const MOST_ITEMS = 20;
/** More runs than this do not fit on a phone's first screen. */
const MOST_AT_A_GLANCE = 5;
const FEWEST_DONE = 3;
const DAY = 24 * 3_600_000;
const MOST_ROWS = 2000;

interface ListProps {
  archives: Archive[];
  /** The archives that have a page to link to. */
  paged: Set<string>;
}

export function Home({ archives, paged }: ListProps): VNode {
  const inState = (...states: Condition[]): Archive[] =>
    archives.filter(({ overview }) => states.includes(overview.state));
  const waiting = archives.filter(({ overview }) => needsPerson(overview));
  const [running, merged, optimized] = [inState('running'), inState('merged'), inState('finished', 'idle')];
  const news = merged.filter(isRecent);
  const title = archives.length > 0 ? headline(news.length, waiting.length, running.length) : 'No runs yet';
  return (
    <div id="top" class="page" data-title={`${title} · autoresearch`} tabindex={-1}>
      <h1>{title}</h1>
      {archives.length === 0 ? (
        <p>
          Start one with <code>autoresearch 21</code>, where 21 is an issue's number.
        </p>
      ) : (
        <>
          <Costs archives={archives} />
          {waiting.length + news.length > MOST_AT_A_GLANCE && (
            <nav class="glance" aria-label="At a glance">
              <Names heading="Need you" archives={waiting} paged={paged} />
              <Names heading="Merged" archives={news} paged={paged} />
            </nav>
          )}
          <div class="morning">
            <Group heading="Needs you" archives={waiting} limit={MOST_ITEMS} paged={paged} />
            <div>
              <Group heading="Merged" archives={merged} limit={roomFor(merged)} paged={paged} />
              <Group heading="Running" archives={running} limit={MOST_ITEMS} paged={paged} />
              <Group heading="Optimized" archives={optimized} limit={roomFor(optimized)} paged={paged} />
            </div>
          </div>
          <Totals archives={archives} />
          <Agents archives={archives} />
          <AllRuns archives={archives} paged={paged} />
        </>
      )}
    </div>
  );
}

function isRecent({ overview }: Archive): boolean {
  return Date.now() - Date.parse(overview.updatedAt ?? '') < DAY;
}

/** Of what is done, the last day's is news. */
function roomFor(done: Archive[]): number {
  return clamp(done.filter(isRecent).length, FEWEST_DONE, MOST_ITEMS);
}

function headline(merged: number, waiting: number, running: number): string {
  const needs = waiting === 0 ? 'Nothing needs you.' : `${waiting} ${waiting === 1 ? 'needs' : 'need'} you.`;
  return [merged > 0 && `${merged} merged in the last day.`, needs, running > 0 && `${running} running.`]
    .filter(Boolean)
    .join(' ');
}

function Costs({ archives }: { archives: Archive[] }): VNode {
  const describe = (spending: Spent[]): string =>
    formatCost(total(spending)) || (spending.length > 0 ? 'not reported' : 'nothing');
  return (
    <p class="remark">
      Cost in the last day: <strong>{describe(spendingSince(archives, Date.now() - DAY))}</strong>.
    </p>
  );
}

function Names({ heading, archives, paged }: ListProps & { heading: string }): VNode | null {
  if (archives.length === 0) return null;
  return (
    <p class="line">
      <strong>{heading}:</strong>
      {archives.slice(0, MOST_ITEMS).map(({ overview }) => (
        <PageLink overview={overview} paged={paged}>
          {shortNameOf(overview)}
        </PageLink>
      ))}
      {archives.length > MOST_ITEMS && `and ${archives.length - MOST_ITEMS} more`}
    </p>
  );
}

function Totals({ archives }: { archives: Archive[] }): VNode {
  const { merged, roundsPerMerge } = mergeFigures(archives);
  const merging: Figure[] = [
    ['Merge rate', formatShare(merged), `${merged.part} of ${count(merged.whole, 'run')}`],
    ['Rounds', roundsPerMerge?.toFixed(1), 'per merge'],
  ];
  return (
    <section>
      <h2>All time</h2>
      <Figures figures={merged.whole > 0 ? merging : []} spending={spendingSince(archives, 0)} />
    </section>
  );
}

function Group({ heading, archives, limit, paged }: ListProps & { heading: string; limit: number }): VNode | null {
  if (archives.length === 0) return null;
  return (
    <section>
      <h2>{heading}</h2>
      <ul class="runs">
        {archives.slice(0, limit).map((archive) => (
          <Item key={archive.overview.name} archive={archive} paged={paged} />
        ))}
      </ul>
      {archives.length > limit && (
        <p class="remark">
          And {archives.length - limit} more, under <a href="#all-runs">All runs</a>.
        </p>
      )}
    </section>
  );
}

function Item({ archive, paged }: { archive: Archive; paged: Set<string> }): VNode {
  const { overview, run } = archive;
  const facts = [
    overview.round && count(overview.round, run ? 'round' : 'experiment'),
    run && describeResult(overview) && `score ${describeResult(overview)}`,
    formatCost(overview),
  ];
  const command = commandToCopy(archive);
  return (
    <li>
      <h3>
        <PageLink overview={overview} paged={paged}>
          <span class="label">{shortNameOf(overview)}</span> {headingOf(overview)}
        </PageLink>
      </h3>
      {needsPerson(overview) && <StateBadge overview={overview} />}
      {gistOf(archive).map(({ text, isWarning }) => (
        <p class={isWarning ? 'gist warn' : 'gist'}>
          <Prose text={text} limit={400} />
        </p>
      ))}
      <p class="line remark facts">
        {command && <code class="command">{shown(command)}</code>}
        {facts.filter(Boolean).map((fact) => (
          <span>{fact}</span>
        ))}
        <WebLink url={overview.pullRequest}>Pull request</WebLink>
      </p>
    </li>
  );
}

function AllRuns({ archives, paged }: ListProps): VNode {
  const rows = archives.slice(0, MOST_ROWS).map(({ overview }) => [
    <span class="label">{shortNameOf(overview)}</span>,
    <span class="wide">
      <PageLink overview={overview} paged={paged}>
        {headingOf(overview)}
      </PageLink>
      {overview.shelved && <span class="remark"> (set aside)</span>}
    </span>,
    <StateBadge overview={overview} />,
    overview.round,
    overview.metric ? <span class="wraps">{describeResult(overview)}</span> : describeResult(overview),
    formatCost(overview),
    <time datetime={overview.updatedAt}>{overview.updatedAt?.slice(0, 16).replace('T', ' ')}</time>,
  ]);
  return (
    <section id="all-runs">
      <h2>All runs</h2>
      {paged.size < archives.length && (
        <p class="remark">
          Cut: {paged.size} of {archives.length} runs have their details here. For another, run{' '}
          <code>autoresearch report</code> with its number.
        </p>
      )}
      <Table
        label="All runs"
        columns={['Run', 'Title', 'State', '>Rounds', '>Result', '>Cost', '>Updated (UTC)']}
        rows={rows}
      />
      <LeftOut of={archives} limit={MOST_ROWS} noun="runs" />
    </section>
  );
}

function PageLink(props: { overview: Overview; paged: Set<string>; children: ComponentChildren }): VNode {
  const { overview, paged, children } = props;
  return paged.has(overview.name) ? <a href={`#${overview.name}`}>{children}</a> : <span>{children}</span>;
}
