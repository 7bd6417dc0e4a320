// What a change would have installed that the base would not, and what is known against each.
import { compact, difference, memoize, once, uniq, uniqBy } from 'es-toolkit';
import { type Ecosystem, LEAST_AGE_DAYS, type Release } from '../../toolchains/ecosystem.ts';
import { type Answer, type Catalog, shown } from './catalog.ts';
import type { Sides } from './listings.ts';
import { byName, isSettled, type Listed, type Move } from './moves.ts';

const UNREAD_SCRIPT = 'the lockfile says that it has one';

export interface Arrival {
  name: string;
  /** The file that brings it in. */
  file: string;
  /** Where no lockfile lists it, the package that needs it. */
  neededBy?: string | undefined;
  isNewlyDirect: boolean;
  /** The base has no version of it. */
  isNew: boolean;
  /** Those that would be installed. */
  versions: string[];
  newAddresses: string[];
  newScripts: string[];
  /** Those that are too young, where no older one would do. */
  young: Release[];
  answer: Answer;
}

export class Arrivals {
  private readonly ecosystem: Ecosystem;
  private readonly onBase: Map<string, Listed[]>;
  /** The base's names for its packages, and the places that it takes them from. */
  private readonly known: { aliases: Map<string, string[]>; places: Set<string> };
  private readonly askOnce: (entry: Listed) => Promise<Answer>;
  /** With no lockfile, only the registry can say what the base installs. */
  private readonly baseTree: () => Promise<Map<string, Release[]>>;

  constructor(
    sides: Sides,
    private readonly catalog: Catalog,
  ) {
    this.ecosystem = sides.ecosystem;
    this.onBase = byName(sides.before);
    const entries = [...this.onBase.values()].flat();
    const aliases = new Map<string, string[]>();
    for (const { name, alias = name } of entries) aliases.set(alias, [...(aliases.get(alias) ?? []), name]);
    const listed = sides.before.flatMap(({ registries = [] }) => registries);
    this.known = { aliases, places: new Set([...listed, ...entries.map(placeOf)].map(shown)) };
    this.askOnce = memoize((entry: Listed) => catalog.ask(entry, [], false), { getCacheKey: ({ name }) => name });
    const unlocked = entries.filter(
      (entry) => isRange(entry) && !isSettled(entry, this.onBase.get(entry.name) ?? [], this.ecosystem),
    );
    this.baseTree = once(async () => {
      const tree = new Map<string, Release[]>();
      await this.walk(unlocked, ({ name }, release) => tree.set(name, compact([...(tree.get(name) ?? []), release])));
      return tree;
    });
  }

  async of(moves: Move[]): Promise<Arrival[]> {
    const arriving = moves.filter(({ added, isNewlyDirect }) => added.length > 0 || isNewlyDirect);
    const listed = await Promise.all(arriving.map((move) => this.examine(move)));
    const isVouchedFor = (_: Move, index: number): boolean => listed[index]?.newAddresses.length === 0;
    const ranges = arriving.filter(isVouchedFor).flatMap(({ added }) => added.filter(isRange));
    return [...listed, ...(await this.below(ranges))];
  }

  private async examine({ name, before, after, added, isNewlyDirect }: Move): Promise<Arrival> {
    const entries = added.length > 0 ? added : after.filter((entry) => !isSettled(entry, after, this.ecosystem));
    const file = (after.find(({ isDirect }) => isDirect && isNewlyDirect) ?? (entries[0] as Listed)).file;
    const newAddresses = uniq(compact(await Promise.all(added.map((entry) => this.newAddressOf(entry, before)))));
    const wanted = entries.find(({ address }) => !address);
    const pinned = uniq(compact(entries.map(({ version }) => version)));
    const answer: Answer =
      wanted && newAddresses.length === 0
        ? await this.catalog.ask(wanted, pinned, isNewlyDirect)
        : { unasked: 'it comes from an address of its own' };
    const releases = 'releases' in answer ? answer.releases : [];
    const choices = entries.filter(({ address }) => !address).map((entry) => this.fitting(entry, releases));
    const chosen = uniq(compact(choices.map((fitting) => fitting.at(-1))));
    const former = before.flatMap((entry) =>
      isSettled(entry, before, this.ecosystem) ? [] : this.fitting(entry, releases).slice(-1),
    );
    const isOld = (release: Release): boolean => before.some(({ version }) => version === release.version);
    return {
      name,
      file,
      isNewlyDirect,
      isNew: before.length === 0,
      versions: uniq([...pinned, ...chosen.map(({ version }) => version)]),
      newAddresses,
      newScripts: added.length > 0 ? newAmong(scriptsOf(chosen, entries), scriptsOf(former, before)) : [],
      young: uniq(choices.flatMap((fitting) => (fitting.every(isYoung) ? fitting.slice(-1) : []))).filter(
        (one) => !isOld(one),
      ),
      answer,
    };
  }

  /** The packages that unlocked ones need, as far as something is known against them. */
  private async below(ranges: Listed[]): Promise<Arrival[]> {
    const suspects: [Needed, Release | undefined, Answer][] = [];
    await this.walk(ranges, (entry, release, answer) => {
      const isSuspect = entry.address || release?.installScripts?.length || 'unasked' in answer;
      if (entry.neededBy && isSuspect) suspects.push([entry, release, answer]);
    });
    const baseTree = suspects.length > 0 ? await this.baseTree() : new Map<string, Release[]>();
    const arrivals = suspects.map(([{ name, file, neededBy, address }, release, answer]): Arrival => {
      const before = this.onBase.get(name) ?? [];
      const locked =
        'releases' in answer ? before.flatMap((entry) => this.fitting(entry, answer.releases).slice(-1)) : [];
      const isNew = !baseTree.has(name) && before.length === 0;
      const old = scriptsOf([...(baseTree.get(name) ?? []), ...locked], before);
      const found = {
        newAddresses: address && isNew ? [address] : [],
        newScripts: newAmong(scriptsOf(compact([release]), []), old),
      };
      return {
        name,
        file,
        neededBy,
        isNewlyDirect: false,
        isNew,
        versions: compact([release?.version]),
        young: [],
        answer,
        ...found,
      };
    });
    return uniqBy(arrivals, ({ name, versions }) => `${name} ${versions}`);
  }

  /** Resolves each range as a fresh install would, and then those of what it needs. */
  private async walk(
    ranges: Needed[],
    visit: (entry: Needed, release: Release | undefined, answer: Answer) => unknown,
    seen: Set<string> = new Set(),
  ): Promise<void> {
    const step = async (entry: Needed): Promise<void> => {
      const key = [entry.name, entry.range, entry.address].join();
      if (seen.has(key)) return;
      seen.add(key);
      const answer = entry.address ? { releases: [] } : await this.askOnce(entry);
      const release = 'releases' in answer ? this.fitting(entry, answer.releases).at(-1) : undefined;
      visit(entry, release, answer);
      const needs = (release?.needs ?? []).map((one) => ({
        ...one,
        file: entry.file,
        neededBy: entry.neededBy ?? entry.name,
      }));
      await this.walk(needs, visit, seen);
    };
    await Promise.all(ranges.map(step));
  }

  private fitting({ version, range = '' }: Listed, releases: Release[]): Release[] {
    return releases.filter((one) => (version ? one.version === version : this.ecosystem.satisfies(one.version, range)));
  }

  /** A package that the base has may come only from where it did, or from where the settings say. */
  private async newAddressOf(entry: Listed, before: Listed[]): Promise<string | undefined> {
    const { name, alias, registry, address } = entry;
    const namesakes = alias && this.known.aliases.get(alias);
    if (namesakes && !namesakes.includes(name)) return `the package ${name}, in the place of ${alias}`;
    const place = shown(placeOf(entry));
    if (before.some((old) => shown(placeOf(old)) === place)) return undefined;
    if (address) return before.length === 0 && this.known.places.has(place) ? undefined : place;
    const usual = await this.catalog.registriesFor({ ...entry, registry: undefined });
    if (!registry || usual.some(({ url }) => shown(url) === place)) return undefined;
    return before.length === 0 && this.known.places.has(place) ? undefined : place;
  }
}

type Needed = Listed & { neededBy?: string };

function placeOf({ address, registry }: Listed): string {
  return address ?? registry ?? '';
}

function isRange({ version, address }: Listed): boolean {
  return !version && !address;
}

function isYoung({ published = 0 }: Release): boolean {
  return Date.now() - published < LEAST_AGE_DAYS * 86_400_000;
}

function scriptsOf(releases: Release[], entries: Listed[]): string[] {
  const told = uniq(releases.flatMap(({ installScripts = [] }) => installScripts));
  return told.length === 0 && entries.some(({ hasInstallScript }) => hasInstallScript) ? [UNREAD_SCRIPT] : told;
}

/** Scripts that cannot be read cannot be told apart. */
function newAmong(scripts: string[], old: string[]): string[] {
  const isComparable = ![...scripts, ...old].includes(UNREAD_SCRIPT);
  return isComparable || old.length === 0 ? difference(scripts, old) : [];
}
