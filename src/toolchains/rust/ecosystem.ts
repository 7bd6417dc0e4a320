import { compact } from 'es-toolkit';
import semver from 'semver';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { atPath, type Ecosystem, type Listing, type Package, table, timestamp, withoutSlash } from '../ecosystem.ts';

const PUBLIC = 'https://index.crates.io';
const NAMES_THE_PUBLIC =
  /^(?:registry\+https:\/\/github\.com\/rust-lang\/crates\.io-index|sparse\+https:\/\/index\.crates\.io\/)$/;

const text = z.string().optional();
const dependencySchema = z.object({
  version: text,
  package: text,
  git: text,
  rev: text,
  tag: text,
  branch: text,
  path: text,
  registry: text,
  workspace: z.boolean().optional(),
});
type Dependency = z.infer<typeof dependencySchema>;
const dependencies = table(z.union([z.string().transform((version): Dependency => ({ version })), dependencySchema]));
const sectionsSchema = z.object({
  dependencies,
  'dev-dependencies': dependencies,
  dev_dependencies: dependencies,
  'build-dependencies': dependencies,
  build_dependencies: dependencies,
});
const manifestSchema = z.object({
  workspace: sectionsSchema.prefault({}),
  target: table(sectionsSchema),
  patch: table(dependencies),
  replace: dependencies,
  ...sectionsSchema.shape,
});
const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string(), source: text })).default([]),
});
const configSchema = z.object({
  source: table(z.object({ 'replace-with': text, registry: text, git: text, directory: text })),
  registries: table(z.object({ index: text })),
  patch: table(dependencies),
});
const releaseSchema = z.object({ vers: z.string(), yanked: z.boolean().optional(), pubtime: timestamp });

export const ecosystem: Ecosystem = {
  readers: {
    '**/Cargo.toml': readManifest,
    '**/Cargo.lock': (source) => ({ packages: lockSchema.parse(parse(source)).package.flatMap(fromLock) }),
    '**/.cargo/config?(.toml)'(source, file) {
      const config = configSchema.parse(parse(source));
      const sources = Object.values(config.source).map(({ registry, git, directory }) => registry ?? git ?? directory);
      return {
        packages: fromTables(Object.values(config.patch), file.replace(/\.cargo\//, '')),
        registries: compact([...sources, ...Object.values(config.registries).map(({ index }) => index)]),
      };
    },
  },
  async registriesFor({ registry }, { env, read }) {
    const texts = await Promise.all([`${env.CARGO_HOME || '~/.cargo'}/config.toml`, '.cargo/config.toml'].map(read));
    const configs = texts.map((source) => configSchema.parse(parse(source))).reverse();
    const find = (pick: (config: (typeof configs)[number]) => string | undefined): string | undefined =>
      configs.map(pick).find(Boolean);
    const name = registry ?? find(({ source }) => source['crates-io']?.['replace-with']);
    const index = name && (find(({ source, registries }) => source[name]?.registry ?? registries[name]?.index) ?? name);
    if (index?.startsWith('sparse+')) return [{ url: withoutSlash(index.slice('sparse+'.length)) }];
    // An index in git cannot be asked for one crate, but a copy of crates.io has what crates.io has.
    return registry ? [] : [{ url: PUBLIC }];
  },
  async releasesOf(name, get) {
    const key = encodeURIComponent(name.toLowerCase());
    const folder =
      key.length < 3 ? key.length : key.length === 3 ? `3/${key[0]}` : `${key.slice(0, 2)}/${key.slice(2, 4)}`;
    const lines = (await get(`${folder}/${key}`))?.trim().split('\n');
    return lines
      ?.map((line) => releaseSchema.parse(JSON.parse(line)))
      .sort((a, b) => semver.compare(a.vers, b.vers, true))
      .map(({ vers, yanked, pubtime }) => ({
        version: vers,
        published: pubtime,
        deprecated: yanked ? 'yanked' : undefined,
      }));
  },
  // To Cargo, a bare version allows what a caret does.
  satisfies: (version, range) =>
    range.split(',').every((part) => semver.satisfies(version, part.trim().replace(/^(?=\d[^*]*$)/, '^'))),
};

function readManifest(source: string, file: string): Listing {
  const { workspace, target, patch, replace, ...sections } = manifestSchema.parse(parse(source));
  const direct = fromTables([sections, workspace, ...Object.values(target)].flatMap(Object.values), file);
  return {
    packages: [
      ...direct.map((one) => ({ ...one, isDirect: true })),
      ...fromTables([...Object.values(patch), replace], file),
    ],
  };
}

function fromTables(tables: Record<string, Dependency>[], file: string): Package[] {
  const entries = tables.flatMap((one) => Object.entries(one));
  return entries.flatMap(([key, { version = '*', git, path, registry, workspace, ...more }]): Package[] => {
    const name = more.package ?? key.replace(/[:@].*/, '');
    if (workspace) return [];
    if (path !== undefined) return atPath(file, path, { name });
    if (git) return [{ name, address: compact([git, more.rev ?? more.tag ?? more.branch]).join('#') }];
    return [{ name, range: version, registry }];
  });
}

function fromLock({ name, version, source }: z.infer<typeof lockSchema>['package'][number]): Package[] {
  if (!source) return [];
  if (NAMES_THE_PUBLIC.test(source)) return [{ name, version }];
  return [source.startsWith('git+') ? { name, version, address: source } : { name, version, registry: source }];
}
