// Each run is a page of the one file, which its script shows when the address names it or something in it.
import { createHash } from 'node:crypto';
import { partition } from 'es-toolkit';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { readBundled } from '../support/package.ts';
import { CampaignPage } from './campaign.tsx';
import { shortNameOf } from './catalog.ts';
import { Home } from './home.tsx';
import { type Archive, describeCondition, needsPerson } from './overview.ts';
import { headingOf, IssueLink, StateBadge, Time, WebLink } from './parts.tsx';
import { RunPage } from './run.tsx';
import { WhatToDo } from './what-to-do.tsx';

const MOST_PAGES = 100;
/** No page is begun once the pages hold this many characters. */
const ROOM_FOR_PAGES = 8_000_000;
/** The bytes of diffs, logs and transcripts that a page may quote: an equal share of the room, within these limits. */
const QUOTED = { least: 300_000, most: 3_000_000 };

export function renderDocument(archives: Archive[], { opensOnRun }: { opensOnRun: boolean }): string {
  const pages = renderPages(archives, opensOnRun);
  const [style, script] = [readBundled('config/report/style.css'), readBundled('config/report/address.js')];
  const policy = [
    "default-src 'none'",
    'img-src data:',
    `style-src ${hashOf(style)}`,
    `script-src ${hashOf(script)}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  const head = (
    <head>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={policy} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="referrer" content="no-referrer" />
      <title>autoresearch report</title>
      <style dangerouslySetInnerHTML={{ __html: style }} />
    </head>
  );
  const body = (
    <body>
      <header class="masthead">
        <a href={opensOnRun ? undefined : '#top'}>autoresearch</a>
        <span>
          Report of <Time at={new Date().toISOString()} />
        </span>
      </header>
      <main>
        <p class="unknown" role="alert" hidden>
          This report has nothing at that address. For a newer or an older run, write its own report with{' '}
          <code>autoresearch report 21</code>, where 21 is its number.
        </p>
        {!opensOnRun && <Home archives={archives} paged={new Set(pages.keys())} />}
        <div dangerouslySetInnerHTML={{ __html: [...pages.values()].join('') }} />
      </main>
      <script type="module" dangerouslySetInnerHTML={{ __html: script }} />
    </body>
  );
  return `<!doctype html><html lang="en">${renderToString(head)}${renderToString(body)}</html>\n`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

/** By archive name. Those that need a person come first, and then the newest, for as long as there is room. */
function renderPages(archives: Archive[], isAlone: boolean): Map<string, string> {
  const chosen = partition(archives, ({ overview }) => needsPerson(overview))
    .flat()
    .slice(0, MOST_PAGES);
  const allowance = Math.min(QUOTED.most, Math.max(QUOTED.least, ROOM_FOR_PAGES / chosen.length));
  const pages = new Map<string, string>();
  let room = ROOM_FOR_PAGES;
  for (const archive of chosen) {
    if (room <= 0) break;
    const page = renderToString(pageOf(archive, allowance, isAlone));
    pages.set(archive.overview.name, page);
    room -= page.length;
  }
  return pages;
}

function pageOf(archive: Archive, allowance: number, isAlone: boolean): VNode {
  const { overview, run, campaign } = archive;
  const title = `${shortNameOf(overview)} ${headingOf(overview)} · ${describeCondition(overview)}`;
  return (
    <article id={overview.name} class="page" data-title={`${title} · autoresearch`} tabindex={-1}>
      <p class="remark">
        {!isAlone && <a href="#top">All runs</a>}
        {!isAlone && ' / '}
        {overview.kind === 'issue' && 'Issue '}
        {shortNameOf(overview)}
        {overview.shelved && ', set aside'}
      </p>
      <h1>{headingOf(overview)}</h1>
      <p class="line">
        <StateBadge overview={overview} />
        <Time at={overview.updatedAt} />
        <IssueLink overview={overview} />
        <WebLink url={overview.pullRequest}>Pull request</WebLink>
      </p>
      <WhatToDo archive={archive} />
      {run && <RunPage {...run} overview={overview} allowance={allowance} />}
      {campaign && <CampaignPage campaign={campaign.state} overview={overview} allowance={allowance} />}
    </article>
  );
}
