// A Gemfile is a program. What its lines do not spell out shows in Gemfile.lock.
import { compact, uniqBy } from 'es-toolkit';
import semver from 'semver';
import * as z from 'zod';
import { atPath, type Ecosystem, type Listing, type Package, timestamp, withoutSlash } from '../ecosystem.ts';
import { YAML } from '../formats.ts';

const PUBLIC = 'https://rubygems.org';
const DECLARATION =
  /(?:^[ \t]*|[;{|][ \t]*|\w\.(?=add_))(gem|add_(?:runtime_|development_)?dependency|source|git|github|path)[\s(]+(?=["'%\w])((?:.*,\s*\n)*.*)/gm;
const versionsSchema = z.array(z.object({ number: z.string(), created_at: timestamp }));
const byVersion = new Intl.Collator('en', { numeric: true }).compare;

export const ecosystem: Ecosystem = {
  readers: {
    '**/{Gemfile,gems.rb,*.gemspec,*.gemfile}': readGemfile,
    '**/{Gemfile.lock,gems.locked,*.gemfile.lock}': readLockfile,
  },
  async registriesFor({ registry }, { env, read, listed }) {
    const settings = { ...Object(YAML.parse(await read(env.BUNDLE_USER_CONFIG || '~/.bundle/config'))), ...env };
    const mirror = Object.entries(settings).find(([key]) =>
      /^BUNDLE_MIRROR__(?:ALL|.*RUBYGEMS__ORG\/?)$/.test(key),
    )?.[1];
    return (registry ? [registry] : [String(mirror ?? PUBLIC), ...listed]).map((url) => ({ url: withoutSlash(url) }));
  },
  async releasesOf(name, get) {
    const text = await get(`api/v1/versions/${encodeURIComponent(name)}.json`);
    if (text !== undefined) {
      const releases = versionsSchema
        .parse(JSON.parse(text))
        .map((one) => ({ version: one.number, published: one.created_at }));
      return uniqBy(releases.reverse(), ({ version }) => version).sort((a, b) => byVersion(a.version, b.version));
    }
    // Most private servers have only the index that Bundler reads.
    return (await get(`info/${encodeURIComponent(name)}`))?.match(/^\d[^\s-]*/gm)?.map((version) => ({ version }));
  },
  satisfies(version, range) {
    const bounds = range.split(',').flatMap((bound) => {
      const [, operator = '=', least = ''] = /(~>|[<>!]?=|[<>])?\s*(\d\S*)/.exec(bound) ?? [];
      if (!least || operator === '!=') return [];
      const stem = least.includes('.') ? least.replace(/\.[^.]*$/, '') : least;
      const lowest = `${semver.coerce(least)}`;
      return operator === '~>' ? [`>=${lowest}`, stem.split('.').slice(0, 3).join('.')] : operator + lowest;
    });
    return (
      (!/[a-z]/i.test(version) || /[a-z]/i.test(range)) &&
      semver.satisfies(semver.coerce(version) ?? '', bounds.join(' '))
    );
  },
};

function readGemfile(text: string, file: string): Listing {
  const code = text.replace(/(?:^|\s)#(?!\{).*/gm, '').replace(/%q<([^>]*)>/g, '"$1"');
  const listing = {
    name: /\.name\s*=\s*["']([^"']+)/.exec(code)?.[1],
    packages: [] as Package[],
    registries: [] as string[],
  };
  for (const [, verb = '', rest = ''] of code.matchAll(DECLARATION)) {
    const [name, ...others] = [
      ...rest.replace(/[\s,](?::?\w+\s*=>|\w+:\s|(?:if|unless)\s).*/s, '').matchAll(/["']([^"']*)["']/g),
    ].map(([, value = '']) => value);
    const option = (key: string): string | undefined =>
      new RegExp(`\\b${key}(?::|\\s*=>)\\s*["']([^"']+)`).exec(rest)?.[1];
    const isSpeltOut = name && /^["']/.test(rest) && !name.includes('#{');
    if (!isSpeltOut && verb === 'gem') throw new Error("a gem's name is computed");
    if (!isSpeltOut) continue;
    if (verb === 'source') listing.registries.push(...compact([unlessPublic(name)]));
    else if (verb === 'git' || verb === 'github') listing.registries.push(name);
    else if (verb !== 'path') {
      const [repository, folder, source] = [option('git') ?? option('github'), option('path'), option('source')];
      const listed = { name, isDirect: true, range: others.filter((one) => !one.includes('#')).join(', ') };
      const address = repository && compact([repository, option('ref') ?? option('tag') ?? option('branch')]).join('#');
      if (folder) listing.packages.push(...atPath(file, folder, listed));
      else listing.packages.push({ ...listed, address, registry: source && unlessPublic(source) });
    }
  }
  return listing;
}

function readLockfile(text: string, file: string): Listing {
  if (!/^DEPENDENCIES$/m.test(text) || /^<{7}/m.test(text)) throw new Error('it is not as Bundler writes it');
  const direct = new Set(/^DEPENDENCIES\n((?: .*\n?)*)/m.exec(text)?.[1]?.match(/(?<=^ {2})[^\s!]+/gm));
  const packages = [...text.matchAll(/^(GEM|GIT|PATH)\n((?: .*\n?)*)/gm)].flatMap(([, kind, body = '']) => {
    const remotes = [...body.matchAll(/^ {2}remote: (.*)/gm)].map(([, remote = '']) => remote);
    const revision = /^ {2}revision: (.*)/m.exec(body)?.[1];
    // What follows a dash in the version is the platform.
    return [...body.matchAll(/^ {4}(\S+) \(([^)-]+)/gm)].flatMap(([, name = '', version]): Package[] => {
      const listed = { name, version, isDirect: direct.has(name) };
      if (kind === 'PATH') return atPath(file, remotes[0] ?? '.', listed);
      if (kind === 'GIT') return [{ ...listed, address: `${remotes[0]}#${revision}` }];
      return remotes.map((remote) => ({ ...listed, registry: unlessPublic(remote) }));
    });
  });
  return { packages };
}

function unlessPublic(source: string): string | undefined {
  return withoutSlash(source) === PUBLIC ? undefined : withoutSlash(source);
}
