// pyproject.toml and Pipfile, and the lockfiles of uv, Poetry, PDM and Pipenv.
import { compact } from 'es-toolkit';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { atPath, type Listing, type Package, table } from '../../ecosystem.ts';
import { fromRequirement, normalized, unlessPublic } from './requirements.ts';

const text = z.string().optional();
const list = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> => z.array(item).default([]);
/** A group may also include another, by a table. */
const requirements = list(z.unknown()).transform((items) => items.filter((item) => typeof item === 'string'));
const sourceSchema = z.object({
  version: text,
  git: text,
  url: text,
  file: text,
  path: text,
  index: text,
  source: text,
  rev: text,
  ref: text,
  tag: text,
  branch: text,
});
type Source = z.infer<typeof sourceSchema>;
const sources = table(
  z.union([
    z.string().transform((version): Source[] => [{ version }]),
    z.array(sourceSchema),
    sourceSchema.transform((one) => [one]),
  ]),
);
const indexes = list(z.object({ name: text, url: text }));

const uvSchema = z.object({
  sources,
  index: indexes,
  'index-url': text,
  'extra-index-url': list(z.string()),
  'find-links': list(z.string()),
  'dev-dependencies': requirements,
  'override-dependencies': requirements,
  'constraint-dependencies': requirements,
});
const poetrySchema = z.object({
  name: text,
  dependencies: sources,
  'dev-dependencies': sources,
  group: table(z.object({ dependencies: sources })),
  source: indexes,
});
const pyprojectSchema = z.object({
  project: z
    .object({ name: text, dependencies: requirements, 'optional-dependencies': table(requirements) })
    .prefault({}),
  'dependency-groups': table(requirements),
  'build-system': z.object({ requires: requirements }).prefault({}),
  tool: z
    .object({
      uv: uvSchema.prefault({}),
      poetry: poetrySchema.prefault({}),
      pdm: z.object({ 'dev-dependencies': table(requirements), source: indexes }).prefault({}),
    })
    .prefault({}),
});

export function readPyproject(source: string, file: string): Listing {
  const { project, tool, 'dependency-groups': groups, 'build-system': build } = pyprojectSchema.parse(parse(source));
  const { uv, poetry, pdm } = tool;
  const direct = [project.dependencies, build.requires, uv['dev-dependencies']].concat(
    [project['optional-dependencies'], groups, pdm['dev-dependencies']].flatMap(Object.values),
  );
  const bounds = [...uv['override-dependencies'], ...uv['constraint-dependencies']];
  const redirected = fromTables([uv.sources], uv.index, file);
  const isRedirected = ({ name }: Package): boolean => Object.keys(uv.sources).map(normalized).includes(name);
  const listed = [
    ...direct.flat().flatMap((requirement) => fromRequirement(requirement, file)),
    ...bounds.flatMap((requirement) => fromRequirement(requirement, file, false)),
  ];
  const ofPoetry = [
    poetry.dependencies,
    poetry['dev-dependencies'],
    ...Object.values(poetry.group).map((group) => group.dependencies),
  ];
  const name = project.name ?? poetry.name;
  return {
    name: name && normalized(name),
    packages: [
      ...listed.filter((one) => !isRedirected(one)),
      ...redirected,
      ...fromTables(ofPoetry, poetry.source, file),
    ],
    registries: [...registriesOfUv(uv), ...addressesOf([...poetry.source, ...pdm.source])],
  };
}

export function readUvToml(source: string): Listing {
  return { packages: [], registries: registriesOfUv(uvSchema.parse(parse(source))) };
}

const pipfileSchema = z.object({ packages: sources, 'dev-packages': sources, source: indexes });

export function readPipfile(source: string, file: string): Listing {
  const pipfile = pipfileSchema.parse(parse(source));
  return {
    packages: fromTables([pipfile.packages, pipfile['dev-packages']], pipfile.source, file),
    registries: addressesOf(pipfile.source),
  };
}

const pipfileLockSchema = z.object({ default: sources, develop: sources, _meta: z.object({ sources: indexes }) });

export function readPipfileLock(source: string, file: string): Listing {
  const lock = pipfileLockSchema.parse(JSON.parse(source));
  const packages = fromTables([lock.default, lock.develop], lock._meta.sources, file);
  return {
    packages: packages.map(({ range, isDirect: _, ...listed }) => ({ ...listed, version: range?.replace('==', '') })),
    registries: addressesOf(lock._meta.sources),
  };
}

const archive = z.object({ url: text });
const uvLockSchema = z.object({
  package: list(
    z.object({
      name: z.string(),
      version: text,
      source: table(z.string()),
      sdist: archive.optional(),
      wheels: list(archive),
    }),
  ),
});

export function readUvLock(source: string, file: string): Listing {
  const packages = uvLockSchema.parse(parse(source)).package.flatMap(({ name, version, source, sdist, wheels }) => {
    const { registry, git, url, ...places } = source;
    if (git ?? url) return [{ name, version, address: git ?? url }];
    if (!registry) return atPath(file, Object.values(places)[0] ?? '.', { name, version });
    // uv downloads these addresses, whatever the registry would say.
    const usual = unlessPublic(registry) ? URL.parse(registry)?.origin : 'https://files.pythonhosted.org';
    const isUsual = (address: string): boolean =>
      address.startsWith(`${usual}/`) && normalized(address.slice(address.lastIndexOf('/') + 1)).startsWith(`${name}-`);
    const stray = compact([sdist, ...wheels].map((one) => one?.url)).find((address) => !isUsual(address));
    const listed = { name, version, registry: unlessPublic(registry), hasInstallScript: wheels.length === 0 };
    return [{ ...listed, address: stray && (stray.startsWith(`${usual}/`) ? stray : URL.parse(stray)?.origin) }];
  });
  return { packages };
}

const files = list(z.object({ file: text, url: text }));
const poetryLockSchema = z.object({
  package: list(
    z.object({
      name: z.string(),
      version: text,
      files,
      git: text,
      revision: text,
      source: z.object({ type: text, url: z.string(), resolved_reference: text }).optional(),
    }),
  ),
  metadata: z.object({ files: table(files) }).prefault({}),
});

/** PDM's has the same form. */
export function readPoetryLock(source: string, file: string): Listing {
  const lock = poetryLockSchema.parse(parse(source));
  const packages = lock.package.flatMap(({ name, version, source, git, revision, ...entry }): Package[] => {
    const archives = [...entry.files, ...(lock.metadata.files[name] ?? [])].map(({ file, url }) => file ?? url ?? '');
    const hasInstallScript = archives.length > 0 && !archives.some((archive) => archive.endsWith('.whl'));
    const listed = { name: normalized(name), version, hasInstallScript };
    if (git) return [{ ...listed, address: `${git}#${revision}` }];
    if (!source || source.type === 'legacy') return [{ ...listed, registry: source && unlessPublic(source.url) }];
    if (source.type === 'directory' || source.type === 'file') return atPath(file, source.url, listed);
    return [{ ...listed, address: compact([source.url, source.resolved_reference]).join('#') }];
  });
  return { packages };
}

function fromTables(tables: Record<string, Source[]>[], known: z.infer<typeof indexes>, file: string): Package[] {
  const entries = tables.flatMap((one) => Object.entries(one)).filter(([name]) => name !== 'python');
  return entries.flatMap(([name, choices]) =>
    choices.flatMap(({ version, git, url, path, ...source }): Package[] => {
      const listed = { name: normalized(name), isDirect: true };
      const address = git
        ? compact([git, source.rev ?? source.ref ?? source.tag ?? source.branch]).join('#')
        : (url ?? source.file);
      if (address) return [{ ...listed, address }];
      if (path !== undefined) return atPath(file, path, listed);
      const index = known.find((one) => one.name && one.name === (source.index ?? source.source));
      // With nothing else to say, it is a member of the workspace.
      return (version ?? index) ? [{ ...listed, range: version, registry: index?.url && unlessPublic(index.url) }] : [];
    }),
  );
}

function registriesOfUv(uv: z.infer<typeof uvSchema>): string[] {
  const urls = [uv['index-url'], ...uv['extra-index-url'], ...uv['find-links']];
  return addressesOf([...uv.index, ...urls.map((url) => ({ url }))]);
}

function addressesOf(known: z.infer<typeof indexes>): string[] {
  return compact(known.map(({ url }) => url && unlessPublic(url)));
}
