import { mapKeys, mapValues } from 'es-toolkit';
import semver from 'semver';
import * as z from 'zod';
import { type Ecosystem, LEAST_AGE_DAYS, type Package, type Release, table, timestamp } from '../../ecosystem.ts';
import { readBunLock, readNpmLock, readPnpmLock, readYarnLock } from './lockfiles.ts';
import { readPackageJson, readPnpmWorkspace } from './manifests.ts';
import { registriesFor, registriesIn, SETTINGS_FILES } from './settings.ts';
import { fromSpec } from './specs.ts';

/** Without the dates and the scripts, and many times smaller. */
const ABRIDGED = 'application/vnd.npm.install-v1+json, application/json;q=0.8';

const strings = table(z.string()).catch({});
const packumentSchema = z.object({
  modified: timestamp,
  time: z.record(z.string(), timestamp).optional(),
  versions: table(
    z.object({
      scripts: strings,
      hasInstallScript: z.boolean().optional(),
      deprecated: z.string().optional().catch(undefined),
      dependencies: strings,
      optionalDependencies: strings,
      peerDependencies: strings,
      peerDependenciesMeta: table(z.object({ optional: z.boolean().optional() })).catch({}),
    }),
  ),
});
type Packument = z.infer<typeof packumentSchema>;

export const ecosystem: Ecosystem = {
  readers: {
    '**/package.json': readPackageJson,
    '**/pnpm-workspace.yaml': readPnpmWorkspace,
    '**/{package-lock,npm-shrinkwrap}.json': readNpmLock,
    '**/pnpm-lock.yaml': readPnpmLock,
    '**/yarn.lock': readYarnLock,
    '**/bun.lock': readBunLock,
    ...mapValues(
      mapKeys(SETTINGS_FILES, (_, file) => `**/${file}`),
      (parse) => (text: string) => ({ packages: [], registries: registriesIn(parse(text)) }),
    ),
  },
  registriesFor,
  async releasesOf(name, get, { withHistory }) {
    const read = async (accept: string): Promise<Packument | undefined> => {
      const text = await get(encodeURIComponent(name).replace(/^%40/, '@'), accept);
      return text === undefined ? undefined : packumentSchema.parse(JSON.parse(text));
    };
    const first = await read(withHistory ? 'application/json' : ABRIDGED);
    const packument = first && !withHistory && lacksSomething(first) ? await read('application/json') : first;
    const versions = Object.keys(packument?.versions ?? {}).filter((version) => semver.valid(version));
    // One that was unpublished still has a page.
    return packument && versions.length > 0 ? semver.sort(versions).map((one) => releaseOf(one, packument)) : undefined;
  },
  // Anything else is a tag, such as `latest`.
  satisfies: (version, range) => semver.satisfies(version, semver.validRange(range, true) ?? '*', true),
};

function lacksSomething({ time, modified = Infinity, versions }: Packument): boolean {
  const isQuiet = Date.now() - modified > LEAST_AGE_DAYS * 86_400_000;
  return !time && (!isQuiet || Object.values(versions).some(({ hasInstallScript }) => hasInstallScript));
}

function releaseOf(version: string, { versions, time, modified }: Packument): Release {
  const { scripts, hasInstallScript, deprecated, peerDependenciesMeta, ...own } = versions[
    version
  ] as Packument['versions'][string];
  const hooks = ['preinstall', 'install', 'postinstall'].flatMap((hook) =>
    scripts[hook] ? `${hook}: ${scripts[hook]}` : [],
  );
  const peers = Object.entries(own.peerDependencies).filter(([name]) => !peerDependenciesMeta[name]?.optional);
  return {
    version,
    published: time ? time[version] : modified,
    installScripts: hooks.length === 0 && hasInstallScript ? ['install: node-gyp rebuild'] : hooks,
    deprecated: deprecated || undefined,
    get needs(): Package[] {
      const all = [...peers, ...Object.entries({ ...own.dependencies, ...own.optionalDependencies })];
      // A path in a published package lies inside it.
      return all.flatMap(([name, spec]) => (/^(?:file|link):/.test(spec) ? [] : fromSpec(name, spec, '.')));
    },
  };
}
