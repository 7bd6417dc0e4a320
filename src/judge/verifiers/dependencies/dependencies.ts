// What a change adds to the project's packages. It is read before anything of the change is installed.
import { compact, sortBy } from 'es-toolkit';
import { type Arrival, Arrivals } from '../../../project/packages/arrivals.ts';
import { Catalog } from '../../../project/packages/catalog.ts';
import { readListings } from '../../../project/packages/listings.ts';
import { describeEntries, type Move, movesIn } from '../../../project/packages/moves.ts';
import type { Session } from '../../../session/session.ts';
import { count, listSome } from '../../../support/text.ts';
import { acceptanceOf, doubtForAuthor, doubtSchema, type Raised } from '../../doubts.ts';
import type { Candidate, Found, Verifier } from '../../verifier.ts';
import { doubtAboutUnread, doubtsAbout } from './doubts.ts';

const MOST_ROWS = 30;
const MOST_NAMED = 5;

export const dependencies: Verifier = { name: 'Dependencies', run: examineDependencies };

/** Where no reviewer takes part, only what is beyond one counts. */
export const graveDependencies: Verifier = {
  name: 'Dependencies',
  async run(session, candidate) {
    const found = await examineDependencies(session, candidate);
    return { ...found, doubts: found.doubts?.filter(({ beyondReviewer }) => beyondReviewer) ?? [] };
  },
};

export async function examineDependencies(
  { workspace }: Session,
  { base, change, acceptances = [] }: Pick<Candidate, 'base' | 'change' | 'acceptances'>,
): Promise<Found> {
  const { sides, unread } = await readListings(workspace, base, change);
  const [moves, arrivals, doubts]: [Move[], Arrival[], Raised[]] = [[], [], unread.map(doubtAboutUnread)];
  for (const both of sides) {
    const moved = movesIn(both);
    const arriving = await new Arrivals(both, new Catalog(workspace, base, both)).of(moved);
    moves.push(...moved);
    arrivals.push(...arriving);
    doubts.push(...doubtsAbout(both, arriving));
  }
  const found = { ...tabulate(moves, doubts), gaps: gapsIn(arrivals) };
  const invented = arrivals.flatMap(describeIfInvented);
  if (invented.length > 0) return { ...found, outcome: 'guard_failed', reasons: invented };
  const barring = doubts
    .map((doubt) => doubtSchema.parse(doubt))
    .filter((doubt) => doubt.barsRunning && !acceptanceOf(doubt, acceptances, false));
  return { ...found, doubts, ...(barring.length > 0 && { outcome: 'vetoed', reasons: barring.map(doubtForAuthor) }) };
}

function tabulate(moves: Move[], doubts: Raised[]): Found {
  const all = moves.map(({ name, before, after, isNewlyDirect }) => ({
    name,
    before: describeEntries(before),
    after: describeEntries(after),
    isDirect: (after.length > 0 ? after : before).some(({ isDirect }) => isDirect),
    isNewlyDirect,
  }));
  const rows = sortBy(
    all.filter(({ before, after, isNewlyDirect }) => before !== after || isNewlyDirect),
    [({ isNewlyDirect, isDirect }) => (isNewlyDirect ? 0 : isDirect ? 1 : 2), 'name'],
  );
  if (rows.length === 0) return { summary: doubts.length > 0 ? count(doubts.length, 'doubt') : '' };
  const [added, removed] = [rows.filter(({ before }) => !before), rows.filter(({ after }) => !after)];
  const tally = { added: added.length, changed: rows.length - added.length - removed.length, removed: removed.length };
  return {
    summary: compact(Object.entries(tally).map(([word, times]) => times > 0 && `${times} ${word}`)).join(', '),
    table: {
      columns: ['Package', 'Before', 'After', 'Use'],
      rows: rows
        .slice(0, MOST_ROWS)
        .map(({ name, before, after, isDirect }) => [name, before, after, isDirect ? 'direct' : 'indirect']),
      more: Math.max(0, rows.length - MOST_ROWS),
    },
    facts: { dependencies: rows.map(({ name, before, after, isDirect }) => ({ name, before, after, isDirect })) },
  };
}

/** A registry may hide an old package from us, as when it wants a login that we lack. */
function describeIfInvented({ name, file, answer, isNew }: Arrival): string[] {
  if (!isNew || !('missingFrom' in answer)) return [];
  return [
    `${file} names the package ${name}, which does not exist at ${answer.missingFrom.join(' or ')}. Look up the real name, or do without it.`,
  ];
}

/** Those that are new are doubts instead. */
function gapsIn(arrivals: Arrival[]): string[] {
  const moved = arrivals.filter(
    ({ isNew, isNewlyDirect, newAddresses }) => !isNew && !isNewlyDirect && newAddresses.length === 0,
  );
  const unknown = moved.filter(
    ({ answer, versions }) =>
      !('releases' in answer) ||
      versions.some((version) => !answer.releases.some((one) => one.version === version && one.published)),
  );
  const [why] = unknown.flatMap(({ answer }) => ('unasked' in answer ? ` (${answer.unasked})` : []));
  const names = listSome(
    unknown.map(({ name }) => name),
    MOST_NAMED,
  );
  return names ? [`The age of the new versions of ${names} is unknown, since no registry told it${why ?? ''}.`] : [];
}
