import { isPlainObject } from 'es-toolkit';
import { load } from 'js-yaml';
import * as z from 'zod';
import { type Listing, type Package, table } from '../../ecosystem.ts';
import { registriesIn, settingsOfPnpm } from './settings.ts';
import { fromSpec, splitAt } from './specs.ts';

const specs = table(z.coerce.string());
const names = z.array(z.string()).default([]);
const pnpmSchema = z.object({
  packages: names,
  overrides: specs,
  catalog: specs,
  catalogs: table(specs),
  configDependencies: specs,
  onlyBuiltDependencies: names,
  allowBuilds: table(z.unknown()),
  dangerouslyAllowAllBuilds: z.unknown().optional(),
});
const packageSchema = z.object({
  name: z.string().optional(),
  workspaces: z.union([names, z.object({ packages: names }).transform(({ packages }) => packages)]).default([]),
  dependencies: specs,
  devDependencies: specs,
  optionalDependencies: specs,
  peerDependencies: specs,
  overrides: table(z.unknown()),
  resolutions: specs,
  pnpm: pnpmSchema.prefault({}),
  trustedDependencies: names,
  allowScripts: table(z.unknown()),
  dependenciesMeta: table(z.object({ built: z.boolean().optional() })),
});

export function readPackageJson(text: string, file: string): Listing {
  const manifest = packageSchema.parse(JSON.parse(text));
  const { dependencies, devDependencies, optionalDependencies, peerDependencies, dependenciesMeta } = manifest;
  const direct = [dependencies, devDependencies, optionalDependencies, peerDependencies].flatMap((section) =>
    Object.entries(section).flatMap(([name, spec]) => fromSpec(name, spec, file)),
  );
  const pnpm = fromPnpm(manifest.pnpm, file);
  return {
    name: manifest.name,
    members: manifest.workspaces,
    packages: [
      ...direct.map((listed) => ({ ...listed, isDirect: true })),
      ...overriding({ ...manifest.overrides, ...manifest.resolutions }, file),
      ...pnpm.packages,
    ],
    mayRunScripts: [
      ...pnpm.mayRunScripts,
      ...manifest.trustedDependencies,
      ...switchedOn(manifest.allowScripts),
      ...Object.keys(dependenciesMeta).filter((name) => dependenciesMeta[name]?.built),
    ],
  };
}

export function readPnpmWorkspace(text: string, file: string): Listing {
  const pnpm = pnpmSchema.parse(load(text) ?? {});
  return { ...fromPnpm(pnpm, file), members: pnpm.packages, registries: registriesIn(settingsOfPnpm(text)) };
}

function fromPnpm(pnpm: z.infer<typeof pnpmSchema>, file: string): { packages: Package[]; mayRunScripts: string[] } {
  const sections = [pnpm.overrides, pnpm.catalog, ...Object.values(pnpm.catalogs)];
  return {
    packages: [
      ...sections.flatMap((section) => overriding(section, file)),
      ...Object.entries(pnpm.configDependencies).map(([name, pin]) => ({
        name,
        range: pin.split('+')[0],
        isDirect: true,
      })),
    ],
    mayRunScripts: [
      ...pnpm.onlyBuiltDependencies.map((name) => splitAt(name)[0]),
      ...switchedOn(pnpm.allowBuilds),
      ...(pnpm.dangerouslyAllowAllBuilds ? ['every package'] : []),
    ],
  };
}

function switchedOn(switches: Record<string, unknown>): string[] {
  return Object.entries(switches).flatMap(([id, isOn]) => (isOn === true ? splitAt(id)[0] : []));
}

/** A key may be a path through the tree, as in `a>b@1` or `a/@c/b`, and npm nests them. */
function overriding(overrides: Record<string, unknown>, file: string, parent: string = ''): Package[] {
  return Object.entries(overrides).flatMap(([key, value]) => {
    const last = key.split(/(?<![@\s|])>/).at(-1) ?? '';
    const name = key === '.' ? parent : (/(?:^|\/)((?:@[^/@]+\/)?[^/@]+)(?:@[^/]*)?$/.exec(last)?.[1] ?? key);
    return isPlainObject(value) ? overriding(value, file, name) : fromSpec(name, String(value), file);
  });
}
