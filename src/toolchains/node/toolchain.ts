import path from 'node:path';
import { attempt, omit } from 'es-toolkit';
import which from 'which';
import { readText } from '../../support/text.ts';
import { INI, TOML, YAML, YARN_1 } from '../formats.ts';
import { type ConfigFile, configHome, dataHome, type Toolchain } from '../toolchain.ts';
import { NODE_FILES, PACKAGE_SECTIONS } from './files.ts';
import { node } from './kind.ts';
import { BUN_RELEASE_AGE, releaseAge } from './release-age.ts';
import { jest, mocha, nodeTest, vitest } from './runners.ts';
import { javascript, tsx, typescript } from './syntax.ts';

const PUBLIC_REGISTRY = /registry\.(?:npmjs\.org|yarnpkg\.com)/;
const PUBLIC_SCOPE = /^@[^:]+:registry\s*=.*registry\.npmjs\.org/m;

export const nodeToolchain: Toolchain = {
  kinds: [node],
  manifests: /(?:^|\/)package\.json$/,
  runners: [nodeTest, mocha, jest, vitest],
  languages: [
    { name: 'JavaScript', marks: '.js .mjs .cjs .jsx node', syntax: javascript },
    { name: 'TypeScript', marks: '.ts .mts .cts tsx', syntax: typescript },
    { name: 'TypeScript', marks: '.tsx', syntax: tsx },
  ],
  files: NODE_FILES,
  ecosystem: () => import('./packages/ecosystem.ts'),
  releaseAge,
  staleLockfiles: [
    [/package-lock\.json.* are in sync/, 'npm install'],
    [/ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)/, 'pnpm install --no-frozen-lockfile'],
    [/lockfile needs to be updated, but yarn|YN0028/, 'yarn install'],
    [/lockfile had changes, but lockfile is frozen/, 'bun install'],
  ],
  manifestSections: { 'package.json': PACKAGE_SECTIONS },
  variables: `NODE_{OPTIONS,EXTRA_CA_CERTS} NVM_* FNM_* VOLTA_HOME PNPM_HOME BUN_INSTALL COREPACK_* YARN_* PLAYWRIGHT_BROWSERS_PATH
    {npm_config,NPM_CONFIG}_{registry,REGISTRY,cache,CACHE,offline,OFFLINE,userconfig,USERCONFIG}`,
  pathVariables: 'NODE_EXTRA_CA_CERTS PLAYWRIGHT_BROWSERS_PATH',
  installations: (env) => [
    env.NVM_DIR || '~/.nvm',
    env.FNM_DIR || `${dataHome(env)}/fnm`,
    env.VOLTA_HOME || '~/.volta',
    `${env.PNPM_HOME || `${dataHome(env)}/pnpm`}/global`,
    `${env.BUN_INSTALL || '~/.bun'}/install/global`,
    `${configHome(env)}/yarn/global`,
  ],
  cacheVariables: {
    npm_config_cache: 'npm',
    NPM_CONFIG_CACHE: 'npm',
    COREPACK_HOME: 'corepack',
    // It holds the version that packageManager pins.
    PNPM_HOME: 'pnpm',
    pnpm_config_store_dir: 'pnpm/store',
    YARN_GLOBAL_FOLDER: 'yarn',
    BUN_INSTALL_CACHE_DIR: 'bun',
  },
  registries: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  registryVariables:
    '{npm_config_registry,NPM_CONFIG_REGISTRY} YARN_{REGISTRY,NPM_REGISTRY_SERVER} COREPACK_NPM_REGISTRY',
  loginVariables: /^(?:YARN_NPM_AUTH_(?:TOKEN|IDENT)|COREPACK_NPM_(?:TOKEN|USERNAME|PASSWORD))$/,
  configFiles: (env, root) => [
    ...[env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || '~/.npmrc', ...globalNpmrc(env)].map(npmrc),
    // Left to itself, pnpm puts its store in the checkout, since it cannot link files from another mount.
    { ...npmrc(`${configHome(env)}/pnpm/rc`), additions: (cacheDir) => ({ 'store-dir': `${cacheDir}/pnpm/store` }) },
    yarnrc(env, root),
    { file: '~/.yarnrc', format: YARN_1 },
    { file: '~/.bunfig.toml', format: TOML, additions: () => BUN_RELEASE_AGE },
    { file: '.npmrc', format: INI },
    { file: '.yarnrc.yml', format: YAML },
    { file: 'bunfig.toml', format: TOML },
  ],
  inSandbox: ({ proxyPort }) => ({
    YARN_CACHE_FOLDER: undefined,
    // Node's own fetch and Yarn do not follow HTTPS_PROXY otherwise.
    ...(proxyPort && {
      NODE_USE_ENV_PROXY: '1',
      YARN_HTTP_PROXY: `http://127.0.0.1:${proxyPort}`,
      YARN_HTTPS_PROXY: `http://127.0.0.1:${proxyPort}`,
    }),
  }),
};

/** A login to the public registry is nearly always for publishing. One that installs private packages has their scope beside it. */
function npmrc(file: string): ConfigFile {
  return { file, format: INI, isWithheld: (key, text) => PUBLIC_REGISTRY.test(key) && !PUBLIC_SCOPE.test(text) };
}

export function globalNpmrc({ PATH }: NodeJS.ProcessEnv): string[] {
  const programs = which.sync('node', { nothrow: true, all: true, path: PATH }) ?? [];
  return ['/etc/npmrc', ...[process.execPath, ...programs].map((program) => path.join(program, '../../etc/npmrc'))];
}

/** The login at its top is for the default registry. Where that is the public one, it is for publishing. */
function yarnrc(env: NodeJS.ProcessEnv, root: string): ConfigFile {
  const parse = (text: string): unknown => {
    const own = Object(YAML.parse(text));
    const [, projects] = attempt(() => Object(YAML.parse(readText(path.join(root, '.yarnrc.yml')))));
    const registry = env.YARN_NPM_REGISTRY_SERVER ?? projects?.npmRegistryServer ?? own.npmRegistryServer;
    return registry && !PUBLIC_REGISTRY.test(registry) ? own : omit(own, ['npmAuthToken', 'npmAuthIdent']);
  };
  return {
    file: '~/.yarnrc.yml',
    format: { parse, stringify: YAML.stringify },
    isWithheld: (key) => PUBLIC_REGISTRY.test(key),
  };
}
