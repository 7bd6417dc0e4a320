// Codex's login and model. None of the user's settings files change.
// The provider stays Codex's own or the user's, so that our requests are those of Codex itself.

import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { compact, difference, omit } from 'es-toolkit';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { stringify as toToml } from 'smol-toml';
import { homeOf, resolvePath } from '../../config/project.ts';
import { allowedEnvironment } from '../../sandbox/environment.ts';
import { programsAround } from '../../sandbox/programs.ts';
import { mergeAccess } from '../../sandbox/sandbox.ts';
import { deadlineIn } from '../../support/clock.ts';
import { rememberCredential } from '../../support/mask.ts';
import { bundled } from '../../support/package.ts';
import { entriesIn } from '../../support/paths.ts';
import { adapterOf } from '../download.ts';
import { type Login, type LoginRequest, withoutKeys } from '../login.ts';
import { type CodexHome, readCodexHome } from './config.ts';
import { redirect } from './providers.ts';

const UNATTENDED = {
  // On Debian and macOS a login shell resets or reorders PATH, and so loses nvm's Node and the project's .venv.
  allow_login_shell: false,
  web_search: 'disabled',
  features: {
    // Left on, it would wait for a server that is down until the turn's deadline.
    unbounded_connection_retries: false,
    // A subscription brings the account's connectors and plugins, which can send mail or merge a pull request.
    apps: false,
    plugins: false,
  },
};
/** The gateway reads each request, and has no route for pictures. */
const FOR_THE_GATEWAY = { enable_request_compression: false, image_generation: false };
/** These start programs or call servers of the user's, with logins of their own. */
const LEFT_OUTSIDE =
  'model_providers mcp_servers apps plugins notify otel hooks profiles shell_environment_policy sqlite_home log_dir'.split(
    ' ',
  );
/** What the user wrote for the model, as opposed to logins, and the sessions and memories that Codex keeps. */
const INSTRUCTIONS = /\.md$|^(?:agents|prompts|rules|skills)$/;

export async function codexLogin(request: LoginRequest): Promise<Login> {
  const { project, variables } = request;
  const home = readCodexHome(project.env);
  const keys = compact([home.provider.env_key, ...Object.values(home.provider.env_http_headers ?? {})]);
  for (const key of keys) rememberCredential(home.variables[key] ?? project.env[key] ?? '');
  rememberCredential(home.provider.experimental_bearer_token ?? '');
  if (request.isSandboxed) return sandboxedLogin(request, home, keys);
  const isBedrock = home.config.model_provider === 'amazon-bedrock';
  return plainLogin(
    request,
    home,
    allowedEnvironment(project, [...variables, ...keys, ...(isBedrock ? ['AWS_*'] : [])]),
  );
}

/** Each turn has a Codex folder of its own, so that it cannot leave anything for the next. */
async function sandboxedLogin(request: LoginRequest, home: CodexHome, keys: string[]): Promise<Login> {
  const { project, variables, model, listed } = request;
  const outside = { ...project.env, ...home.variables };
  const gateway = await request.openGateway(outside);
  const redirected = redirect(gateway, home, outside);
  const dir = path.join(homeOf(project.env), '.autoresearch-codex');
  const named = ['model_instructions_file', 'model_catalog_json'].flatMap((key) => {
    const file = home.config[key];
    return typeof file === 'string' ? [[key, resolvePath(home.dir, project.env, file)] as const] : [];
  });
  const config = {
    ...omit(home.config, LEFT_OUTSIDE),
    ...Object.fromEntries(named),
    ...UNATTENDED,
    ...redirected.config,
    features: { ...home.config.features, ...UNATTENDED.features, ...FOR_THE_GATEWAY },
    analytics: { enabled: false },
    cli_auth_credentials_store: 'file',
  };
  const instructions = entriesIn(home.dir).flatMap(({ name }) => (INSTRUCTIONS.test(name) ? name : []));
  const given: NodeJS.ProcessEnv = omit(
    allowedEnvironment(project, variables),
    difference([...keys, 'OPENAI_BASE_URL'], listed),
  );
  return {
    env: {
      ...withoutKeys(given, request),
      ...redirected.env,
      CODEX_HOME: dir,
      CODEX_CONFIG: JSON.stringify({ ...UNATTENDED, model }),
    },
    access: mergeAccess(programsAround(project, compact([given.CODEX_PATH])), {
      readable: [...instructions.map((name) => path.join(home.dir, name)), ...named.map(([, file]) => file)],
      hosts: redirected.hosts ?? [],
      standIns: {
        ...Object.fromEntries(
          instructions.map((name) => [path.join(dir, name), { linkTo: path.join(home.dir, name) }]),
        ),
        [path.join(dir, 'config.toml')]: toToml(config),
        ...(redirected.auth && { [path.join(dir, 'auth.json')]: redirected.auth }),
      },
    }),
  };
}

async function plainLogin(
  { project, model }: LoginRequest,
  { dir, config, auth }: CodexHome,
  env: NodeJS.ProcessEnv,
): Promise<Login> {
  fs.mkdirSync(dir, { recursive: true });
  const ownCodex = createRequire(adapterOf(project.env, 'codex')).resolve('@openai/codex/bin/codex.js');
  const codex = env.CODEX_PATH ? [env.CODEX_PATH] : [process.execPath, ownCodex];
  // A saved login comes before a key. Only Codex can tell whether the keyring has one.
  const hasLogin = async (): Promise<boolean> =>
    Object.keys(auth).length > 0 ||
    (['keyring', 'auto'].includes(config.cli_auth_credentials_store) &&
      (await isLoggedIn(codex, { ...env, CODEX_HOME: dir })));
  const needsKey =
    config.model_provider === 'openai' && (env.CODEX_API_KEY || env.OPENAI_API_KEY) && !(await hasLogin());
  // OPENAI_BASE_URL is often set for other tools, and a subscription's token is not theirs to see.
  const baseUrl = config.openai_base_url || ((needsKey || auth.OPENAI_API_KEY) && env.OPENAI_BASE_URL) || undefined;
  return {
    env: {
      ...env,
      // Has the adapter log in with the key of the environment.
      ...(needsKey && { DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: 'api-key' }) }),
      CODEX_PATH: bundled('config/agents/codex.sh'),
      AUTORESEARCH_CODEX: quote(codex),
      CODEX_HOME: dir,
      CODEX_CONFIG: JSON.stringify({ ...UNATTENDED, openai_base_url: baseUrl, model }),
    },
    access: {},
  };
}

async function isLoggedIn([file = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<boolean> {
  const options = { env: omit(env, ['CODEX_API_KEY', 'OPENAI_API_KEY']), extendEnv: false, cwd: homeOf(env) };
  const { failed } = await execa(file, [...args, 'login', 'status'], {
    ...options,
    reject: false,
    cancelSignal: deadlineIn(60_000),
  });
  return !failed;
}
