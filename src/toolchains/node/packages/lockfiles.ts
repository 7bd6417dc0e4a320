import { uniqBy } from 'es-toolkit';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import { atPath, type Listing, type Package, table } from '../../ecosystem.ts';
import { fromLock, fromSpec, splitAt } from './specs.ts';

const text = z.string().optional();
const npmEntrySchema = z.object({
  name: text,
  version: text,
  resolved: z.union([text, z.literal(false).transform(() => undefined)]).optional(),
  link: z.boolean().optional(),
  hasInstallScript: z.boolean().optional(),
});
const oldNpmSchema = table(npmEntrySchema.extend({ dependencies: z.unknown().optional() }));
const npmSchema = z.object({
  packages: z.record(z.string(), npmEntrySchema).optional(),
  dependencies: z.unknown().optional(),
});

export function readNpmLock(source: string, file: string): Listing {
  const { packages, dependencies } = npmSchema.parse(JSON.parse(source));
  if (!packages) return { packages: fromOldNpmLock(dependencies, file) };
  const listed = Object.entries(packages).flatMap(([place, { version, resolved, link, ...entry }]): Package[] => {
    const folder = /.*node_modules\/(.+)/.exec(place)?.[1];
    if (!folder) return [];
    const { name = folder, hasInstallScript } = entry;
    if (link) return atPath(file, resolved ?? '', { name });
    if (resolved?.startsWith('file:')) return fromSpec(name, resolved, file);
    return [{ ...fromLock(name, version, resolved), hasInstallScript, alias: name === folder ? undefined : folder }];
  });
  return { packages: listed };
}

/** Before npm 7, the version also held aliases and addresses. */
function fromOldNpmLock(dependencies: unknown, file: string): Package[] {
  return Object.entries(oldNpmSchema.parse(dependencies)).flatMap(([name, entry]) => [
    ...pinned(name, entry.version ?? '', file, entry.resolved),
    ...fromOldNpmLock(entry.dependencies, file),
  ]);
}

const pnpmSchema = z.object({
  packages: table(
    z.object({
      name: text,
      version: text,
      requiresBuild: text,
      resolution: z.object({ tarball: text, repo: text, commit: text, directory: text }).default({}),
    }),
  ),
});

export function readPnpmLock(source: string, file: string): Listing {
  // pnpm 11 may put a document about itself first.
  const entries = source.split(/^---$/m).flatMap((part) => Object.entries(pnpmSchema.parse(loadYaml(part)).packages));
  const packages = entries.flatMap(([key, { resolution, requiresBuild, ...own }]): Package[] => {
    // Version 5 has `/name/1.0.0_peers`, 6 has `/name@1.0.0(peers)`, and 9 has `name@1.0.0`.
    const [, keyName = key, keyVersion] = /^\/?((?:@[^/]+\/)?[^/@]+)[/@]([^_(]+)/.exec(key) ?? [];
    const { name = keyName, version = keyVersion } = own;
    const { tarball, repo, commit, directory } = resolution;
    if (directory !== undefined) return atPath(file, directory, { name });
    if (tarball?.startsWith('file:')) return fromSpec(name, tarball, file);
    const listed = fromLock(name, version, repo ? `${repo}#${commit}` : tarball);
    return [{ ...listed, hasInstallScript: requiresBuild === 'true' || undefined }];
  });
  return { packages };
}

const yarnSchema = table(z.object({ version: text, resolved: text, resolution: text }));

export function readYarnLock(source: string, file: string): Listing {
  if (/^__metadata:/m.test(source)) {
    const packages = Object.entries(yarnSchema.parse(loadYaml(source))).flatMap(([key, { resolution = '' }]) => {
      const [name, reference] = splitAt(resolution);
      if (key === '__metadata' || /^(?:workspace|patch):/.test(reference)) return [];
      const [spec = '', parameters] = reference.split('::');
      const archive = new URLSearchParams(parameters).get('__archiveUrl') ?? undefined;
      return pinned(name, spec.replace(/^(file:[^#]*)#.*/, '$1'), file, archive).map(installedAs(splitAt(key)[0]));
    });
    return { packages };
  }
  // Yarn 1's own parser takes seconds over a large file, and its format lacks only some colons and quotes to be YAML.
  const yaml = source
    .replace(/^ {2}(?: {2}|"?(?:integrity|\w*ependencies)\b).*\n/gm, '')
    .replace(/^([^\s#].*):$/gm, (_, key) => `${JSON.stringify(key.replaceAll('"', ''))}:`)
    .replace(/^ {2}"?(\w+)"? /gm, '  $1: ');
  const packages = Object.entries(yarnSchema.parse(loadYaml(yaml))).flatMap(([keys, { version, resolved }]) =>
    uniqBy(keys.split(', ').map(splitAt), ([folder]) => folder).flatMap(([folder, spec]) =>
      fromSpec(folder, spec, file).map(({ name, address }) =>
        installedAs(folder)(fromLock(name, version, resolved ?? address)),
      ),
    ),
  );
  return { packages };
}

const bunSchema = z.object({ packages: table(z.tuple([z.string()], z.unknown())) });

export function readBunLock(source: string, file: string): Listing {
  const errors: ParseError[] = [];
  const { packages } = bunSchema.parse(parseJsonc(source, errors, { allowTrailingComma: true }));
  if (errors.length > 0) throw new Error('it is not JSON');
  return {
    packages: Object.entries(packages).flatMap(([place, [id, archive]]) => {
      const [name, spec] = splitAt(id);
      if (spec.startsWith('root:')) return [];
      const folder = /(?:@[^/]+\/)?[^/]+$/.exec(place)?.[0] ?? name;
      return pinned(name, spec, file, typeof archive === 'string' ? archive : undefined).map(installedAs(folder));
    }),
  };
}

/** `spec` is an exact version, or whatever else a manifest could say. */
function pinned(name: string, spec: string, file: string, archive: string | undefined): Package[] {
  const [, version] = /^(?:npm:)?(\d[\w.+-]*)$/.exec(spec) ?? [];
  if (version) return [fromLock(name, version, archive)];
  return fromSpec(name, spec, file).map((listed) =>
    listed.address ? listed : { ...fromLock(listed.name, listed.range, archive), alias: listed.alias },
  );
}

function installedAs(folder: string): (listed: Package) => Package {
  return (listed) => (listed.name === folder ? listed : { ...listed, alias: folder });
}

/** Not with the library that reads our settings, which takes many seconds over a large lockfile. */
function loadYaml(source: string): unknown {
  return load(source, { schema: FAILSAFE_SCHEMA, json: true }) ?? {};
}
