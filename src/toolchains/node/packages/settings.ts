// Which registry each package manager is set to use. All of their settings are put in the terms of .npmrc.
import { compact, mapKeys, mapValues } from 'es-toolkit';
import * as z from 'zod';
import { type Package, type Registry, type RegistrySettings, table, withoutSlash } from '../../ecosystem.ts';
import { INI, TOML, YAML, YARN_1 } from '../../formats.ts';
import { globalNpmrc } from '../toolchain.ts';
import { unlessPublic } from './specs.ts';

type Npmrc = Record<string, string>;

const PUBLIC = 'https://registry.npmjs.org';
const text = z.string().optional();
const yarnServerSchema = z.object({ npmRegistryServer: text, npmAuthToken: text });
const yarnSchema = yarnServerSchema.extend({
  npmScopes: table(yarnServerSchema),
  npmRegistries: table(yarnServerSchema),
});
const bunServerSchema = z.union([
  z.string().transform((url) => ({ url, token: undefined })),
  z.object({ url: text, token: text }),
]);
const bunSchema = z.object({
  install: z.object({ registry: bunServerSchema.optional(), scopes: table(bunServerSchema) }).prefault({}),
});
const pnpmSchema = z.object({ registry: text, registries: table(z.string()) });

export const SETTINGS_FILES: Record<string, (source: string) => Npmrc> = {
  '.npmrc': settingsOfNpm,
  '.yarnrc': (source) => YARN_1.parse(source) as Npmrc,
  '.yarnrc.yml'(source) {
    const { npmScopes, npmRegistries, ...main } = yarnSchema.parse(YAML.parse(source) ?? {});
    const logins = Object.entries(npmRegistries).map(([url, { npmAuthToken }]) => loginTo(url, npmAuthToken));
    const servers = Object.entries({ '': main, ...npmScopes }).map(([scope, server]) =>
      serverFor(scope, server.npmRegistryServer, server.npmAuthToken),
    );
    return Object.assign({}, ...logins, ...servers);
  },
  'bunfig.toml'(source) {
    const { registry, scopes } = bunSchema.parse(TOML.parse(source)).install;
    const servers = Object.entries({ '': registry, ...scopes });
    return Object.assign({}, ...servers.map(([scope, server]) => serverFor(scope, server?.url, server?.token)));
  },
};

export function settingsOfPnpm(source: string): Npmrc {
  const { registry, registries } = pnpmSchema.parse(YAML.parse(source) ?? {});
  const servers = Object.entries({ default: registry, ...registries });
  return Object.assign({}, ...servers.map(([scope, url]) => serverFor(scope === 'default' ? '' : scope, url)));
}

export function registriesIn(settings: Npmrc): string[] {
  const named = Object.entries(settings).filter(([key]) => /(?:^|:)registry$/.test(key));
  return compact(named.map(([, url]) => unlessPublic(url)));
}

export async function registriesFor({ name, registry }: Package, { env, read }: RegistrySettings): Promise<Registry[]> {
  const { '.npmrc': _, ...others } = SETTINGS_FILES;
  const userNpmrc = env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || '~/.npmrc';
  const files = {
    ...Object.fromEntries([...globalNpmrc(env), userNpmrc].map((file) => [file, settingsOfNpm])),
    ...mapKeys(others, (_, file) => `~/.${file.replace(/^\./, '')}`),
    ...SETTINGS_FILES,
    'pnpm-workspace.yaml': settingsOfPnpm,
  };
  const layers = await Promise.all(Object.entries(files).map(async ([file, parse]) => parse(await read(file))));
  const asked = env.npm_config_registry || env.NPM_CONFIG_REGISTRY || env.YARN_NPM_REGISTRY_SERVER || env.YARN_REGISTRY;
  const settings = mapValues(Object.assign({}, ...layers, serverFor('', asked)) as Npmrc, (value) =>
    value.replace(/\$\{(\w+)(?::?-([^}]*))?[^}]*\}|^\$(\w+)$/g, (_, a, usual = '', b) => env[a ?? b] ?? usual),
  );
  const url = withoutSlash(registry ?? settings[`${name.split('/')[0]}:registry`] ?? settings.registry ?? PUBLIC);
  return [{ url, authorization: authorizationFor(url, settings) }];
}

function settingsOfNpm(source: string): Npmrc {
  return mapValues(INI.parse(source) as Record<string, unknown>, String);
}

function serverFor(scope: string, url: string | undefined, token?: string): Npmrc {
  const key = scope ? `@${scope.replace(/^@/, '')}:registry` : 'registry';
  return url ? { [key]: url, ...loginTo(url, token) } : {};
}

function loginTo(url: string, token: string | undefined): Npmrc {
  return token ? { [`${withoutSlash(url).replace(/^https?:/, '')}/:_authToken`]: token } : {};
}

/** The login for the longest part of the address that has one. */
function authorizationFor(url: string, settings: Npmrc): string | undefined {
  for (let place = url.replace(/^https?:/, ''); place.length > 2; place = place.replace(/\/[^/]*$/, '')) {
    const [token, pair, user, password = ''] = ['_authToken', '_auth', 'username', '_password'].map(
      (key) => settings[`${place}/:${key}`] ?? settings[`${place}:${key}`],
    );
    if (token) return `Bearer ${token}`;
    if (pair || user) return `Basic ${pair ?? btoa(`${user}:${atob(password)}`)}`;
    if (!place.includes('/')) break;
  }
  return undefined;
}
