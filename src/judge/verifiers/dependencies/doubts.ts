// The doubts about what a change does to the packages of one ecosystem.
import { compact, difference, uniq } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import prettyMs from 'pretty-ms';
import type { Arrival } from '../../../project/packages/arrivals.ts';
import { shown } from '../../../project/packages/catalog.ts';
import type { Sides, Unread } from '../../../project/packages/listings.ts';
import { groupedBy } from '../../../support/groups.ts';
import { count, listSome, oneLine } from '../../../support/text.ts';
import { LEAST_AGE_DAYS } from '../../../toolchains/ecosystem.ts';
import { covering, type Raised } from '../../doubts.ts';

const MOST_NAMED = 5;
const COMMON = {
  kind: 'dependency',
  acceptIf:
    'the issue needs the package, it is the very one that is meant, and what the project already has would not do. For a file that could not be read, you have read what it adds and the same holds.',
};
const FROM_ELSEWHERE = {
  ...COMMON,
  beyondReviewer: 'Nothing is known of what is served there.',
  remedy: "Take it from the project's usual registry.",
  barsRunning: true,
};
const WITH_SCRIPT = {
  beyondReviewer: 'Installing it runs its code on every machine.',
  remedy: 'Choose a package or a version without an install script.',
  barsRunning: true,
};

export function doubtsAbout(sides: Sides, arrivals: Arrival[]): Raised[] {
  const [elsewhere, usual] = [true, false].map((wanted) =>
    arrivals.filter(({ newAddresses }) => newAddresses.length > 0 === wanted),
  );
  return [
    ...aboutSettings(sides),
    ...[...groupedBy(elsewhere ?? [], ({ newAddresses }) => newAddresses.join(' and '))].map(aboutAddress),
    ...(usual ?? []).flatMap((arrival) => aboutPackage(arrival, sides)),
    ...aboutUnasked((usual ?? []).filter((one) => one.isNew && !one.isNewlyDirect && 'unasked' in one.answer)),
  ];
}

export function doubtAboutUnread({ file, why }: Unread): Raised {
  return {
    ...COMMON,
    text: `${file.path} changed and could not be read (${why}), so the packages that it brings in are unknown.`,
    remedy: 'If it is malformed, have the package manager write it again.',
    covers: covering('unread', [file.path, file.after?.blob]),
    place: { file: file.path },
  };
}

function aboutSettings({ before, after }: Sides): Raised[] {
  const gained = (key: 'registries' | 'mayRunScripts'): [string, string[]][] => {
    const old = before.flatMap((listing) => listing[key] ?? []);
    return after.flatMap(({ file, [key]: now = [] }) => {
      const news = uniq(difference(now, old)).map(shown);
      return news.length > 0 ? [[file, news]] : [];
    });
  };
  return [
    ...gained('registries').map(([file, urls]) => ({
      ...FROM_ELSEWHERE,
      text: `${file} has packages looked for at a new address, ${urls.join(' and ')}.`,
      covers: covering('registry', urls),
      place: { file },
    })),
    ...gained('mayRunScripts').map(([file, names]) => ({
      ...COMMON,
      ...WITH_SCRIPT,
      text: `${file} switches on the install scripts of ${listSome(names, MOST_NAMED)}.`,
      covers: covering('scripts', names),
      place: { file },
    })),
  ];
}

function aboutAddress([address, arrivals]: [string, Arrival[]]): Raised {
  const [{ file }, names] = [arrivals[0] as Arrival, arrivals.map(({ name }) => name)];
  return {
    ...FROM_ELSEWHERE,
    text: `${file} takes ${listSome(names, MOST_NAMED)} from a new address: ${address}.`,
    covers: covering('address', [address, names]),
    place: { file },
  };
}

function aboutPackage(arrival: Arrival, sides: Sides): Raised[] {
  const { name, file, versions, isNewlyDirect, neededBy, newScripts, young } = arrival;
  const faults = compact([
    newScripts.length > 0 && 'has a new install script',
    young.length > 0 && `was published in the last ${LEAST_AGE_DAYS} days`,
  ]);
  if (!isNewlyDirect && faults.length === 0) return [];
  const what = [name, versions.join(' and ')].join(' ').trim();
  const how = isNewlyDirect
    ? `adds the dependency ${what}`
    : `brings in ${what}${neededBy ? `, through ${neededBy}` : ''}`;
  const doubt = {
    ...COMMON,
    text: `${file} ${how}${faults.length > 0 ? `, which ${faults.join(' and ')}` : ''}.`,
    detail: compact([...factsAbout(arrival), isNewlyDirect && lookAlike(name, sides)]).join('\n'),
    remedy: 'Do without it, or say why the issue needs it.',
    covers: covering('package', name),
    place: { file },
  };
  if (faults.length === 0) return [doubt];
  const tooYoung = {
    beyondReviewer: 'A malicious version is mostly withdrawn within days.',
    remedy: 'Choose an older version.',
  };
  return [
    { ...doubt, ...(newScripts.length > 0 ? WITH_SCRIPT : tooYoung), covers: covering('package', name, versions) },
  ];
}

function factsAbout({ answer, versions, newScripts }: Arrival): (string | false | undefined)[] {
  const scripts = newScripts.map((script) => `Install script: ${oneLine(script, 200)}`);
  if (!('releases' in answer))
    return [
      `Its registry could not be asked (${'unasked' in answer ? answer.unasked : 'it has no such package'}).`,
      ...scripts,
    ];
  const ago = (time: number): string =>
    `${prettyMs(Math.max(0, Date.now() - time), { unitCount: 1, verbose: true })} ago`;
  const times = compact(answer.releases.map(({ published }) => published));
  const chosen = answer.releases.filter(({ version }) => versions.includes(version));
  const isKnown = chosen.length > 0 && chosen.every(({ installScripts }) => installScripts);
  const deprecated = chosen.find((release) => release.deprecated)?.deprecated;
  return [
    times.length > 0 ? `First published ${ago(Math.min(...times))}.` : 'Its registry gives no dates.',
    ...chosen.map(
      ({ version, published }) => published !== undefined && `Version ${version} was published ${ago(published)}.`,
    ),
    chosen.length === 0 && 'Its registry has no version that fits.',
    ...scripts,
    scripts.length === 0 &&
      (isKnown ? 'It has no new install script.' : 'Its registry does not say what installing it runs.'),
    deprecated && `It is deprecated: ${oneLine(deprecated, 200)}`,
  ];
}

/** Among the many indirect dependencies, only a closer likeness means something. */
function lookAlike(name: string, { before }: Sides): string | undefined {
  const known = before.flatMap(({ packages }) => packages);
  const bare = (text: string): string => text.toLowerCase().replace(/\/v\d+$|[-_.@/]/g, '');
  const isAlike = (other: string, most: number): boolean =>
    distance(bare(name), bare(other)) <= Math.min(most, bare(name).length / 3);
  if (known.some((other) => other.name.replace(/\/v\d+$/, '') === name.replace(/\/v\d+$/, ''))) return undefined;
  const alike = uniq(known.filter((other) => isAlike(other.name, other.isDirect ? 2 : 1)).map((other) => other.name));
  return alike.length > 0
    ? `Its name nearly matches ${listSome(alike, MOST_NAMED)}, which the project has.`
    : undefined;
}

function aboutUnasked(arrivals: Arrival[]): Raised[] {
  const [first] = arrivals;
  if (!first || !('unasked' in first.answer)) return [];
  const names = arrivals.map(({ name }) => name);
  const what = count(names.length, 'new indirect dependency', 'new indirect dependencies');
  return [
    {
      ...COMMON,
      text: `${first.file} brings in ${what} that the registry could not be asked about: ${listSome(names, MOST_NAMED)}.`,
      detail: first.answer.unasked,
      covers: covering('unasked', names),
      place: { file: first.file },
    },
  ];
}
