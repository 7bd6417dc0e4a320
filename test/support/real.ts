// A world whose agents are the real Codex and Claude Code, with a scratch home, dummy keys and a scripted model.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { askThroughAcpx } from '../../src/agents/acpx.ts';
import { UserGit } from '../../src/git/user-git.ts';
import { findBubblewrap } from '../../src/sandbox/bubblewrap.ts';
import { Confinement } from '../../src/sandbox/confinement.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { Registries } from '../../src/sandbox/registries.ts';
import { NO_SANDBOX } from '../../src/sandbox/sandbox.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { startModel } from './model.ts';
import { createWorld, writeFiles } from './world.ts';

export const AGENTS = ['codex', 'claude'];
export const KEYS = { OPENAI_API_KEY: 'dummy-openai-key', ANTHROPIC_API_KEY: 'dummy-anthropic-key' };

/** Codex offers its newest models other tools than those in the script. */
export const codexConfig = (lines = '') => `model = "gpt-5.5"\n${lines}\n`;

/** What turns each agent's own retries off, so that a lasting fault shows at once. Codex needs a provider for that. */
export function withoutOwnRetries(world, url = world.model.url) {
  const provider = `name = "Gateway"\nbase_url = "${url}/gateway"\nenv_key = "GATEWAY_PASS"`;
  const retries = 'request_max_retries = 0\nstream_max_retries = 0';
  const config = codexConfig(`model_provider = "own"\n[model_providers.own]\n${provider}\n${retries}`);
  writeFiles(world.env.HOME, { '.codex/config.toml': config });
  Object.assign(world.env, {
    GATEWAY_PASS: 'dummy-gateway-key',
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_MAX_RETRIES: '0',
  });
  return world;
}

const jwt = (claims) =>
  ['{}', JSON.stringify(claims), 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.');
const ACCOUNT = { 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account' } };
const FAR_OFF = 4_000_000_000;
export const TOKENS = { codex: jwt({ ...ACCOUNT, exp: FAR_OFF }), claude: 'dummy-claude-subscription' };

/** The files that `codex login` and `claude auth login` leave in the home folder, with made-up tokens. */
export function subscriptions(model, { expired = false } = {}) {
  const tokens = {
    id_token: jwt(ACCOUNT),
    access_token: expired ? jwt({ ...ACCOUNT, exp: 1 }) : TOKENS.codex,
    refresh_token: 'dummy-refresh-token',
    account_id: 'account',
  };
  const claudeAiOauth = {
    accessToken: TOKENS.claude,
    refreshToken: 'dummy-refresh-token',
    expiresAt: expired ? 1 : FAR_OFF * 1000,
    scopes: ['user:inference', 'user:profile', 'user:mcp_servers'],
    subscriptionType: 'max',
  };
  return {
    '.codex/auth.json': JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: new Date(Date.now() - 60_000) }),
    '.codex/config.toml': codexConfig(
      `openai_base_url = "${model.url}/subscription"\nchatgpt_base_url = "${model.url}/backend-api"`,
    ),
    '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }),
  };
}

/** Has the scripted model answer HTTPS in place of these hosts, with a certificate that the world trusts. */
export async function impersonate(world, ...hosts) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((file) => path.join(world.env.HOME, file));
  const subject = ['-subj', '/CN=test', '-addext', `subjectAltName=${hosts.map((host) => `DNS:${host}`)}`];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', key];
  await execa('openssl', ['req', '-x509', ...newKey, '-out', cert, ...subject]);
  world.env.NODE_EXTRA_CA_CERTS = cert;
  world.model.certificate = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
}

/** The steps of an implementer that writes these files. */
export function writing(files, ...more) {
  const commands = Object.entries(files).map(
    ([file, text]) => `mkdir -p ${path.dirname(file)} && printf %s ${btoa(text)} | base64 -d > ${file}`,
  );
  return [{ shell: commands.join('\n') }, ...more, { say: 'Done.' }];
}

export async function createRealWorld({ config = {}, env = KEYS, home = {}, ...options } = {}) {
  const model = await startModel();
  const world = await createWorld({
    ...options,
    // Not TMPDIR, which is /dev/shm in CI: Codex's own sandbox hides all of /dev.
    parent: '/tmp',
    config: { agents: {}, sandbox: 'required', timeouts: { agent: '90s', settle: '0s' }, ...config },
  });
  const proxies = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, model.url]);
  Object.assign(world.env, Object.fromEntries(proxies), {
    NO_PROXY: '127.0.0.1',
    no_proxy: '127.0.0.1',
    OPENAI_BASE_URL: `${model.url}/v1`,
    ANTHROPIC_BASE_URL: model.url,
    ...env,
  });
  writeFiles(world.env.HOME, { '.codex/config.toml': codexConfig(), ...home });
  return Object.assign(world.withAgentsInCache(), {
    model,
    turn: (...what) => turn(world, ...what),
    /** A run with the real agents, less the trying out of them that comes first. */
    runTurns: (options) => world.run({}, { ask: askThroughAcpx, ...options }),
    /** The same, with this scripted step in place of the implementer. */
    reviewOf: (step) => world.runStarting('reviewer', { implementer: [step] }),
  });
}

const overlays = new Map();

/** Only the first sandbox with a bubblewrap and a disk is proved, which finds out whether they allow overlays. */
async function sandboxOf(project) {
  const { env, settings } = project;
  if (settings.sandbox === 'off') return NO_SANDBOX;
  const key = `${env.PATH} ${fs.statSync(env.HOME).dev}`;
  if (!overlays.has(key)) overlays.set(key, (await openSandbox(project)).sandbox.hasOverlays);
  const sandbox = new Confinement(findBubblewrap(env), project, new Registries(project), false);
  return Object.assign(sandbox, { hasOverlays: overlays.get(key) });
}

export async function openWorkspace(world) {
  const project = world.project();
  const [user, sandbox] = await Promise.all([UserGit.open(project), sandboxOf(project)]);
  const remote = async () => ({ url: world.root });
  return Workspace.open({
    name: 'test',
    project,
    user,
    sandbox,
    remote,
    signal: world.signal ?? new AbortController().signal,
  });
}

/** One attempt at a turn on the project's last commit plus `files`, with what the model was sent. */
async function turn(world, agent, role = 'implementer', steps = [{ say: 'Done.' }], files = {}, images = []) {
  const workspace = await openWorkspace(world);
  const checkout = workspace.checkout(role);
  await workspace.reset(checkout, { commit: world.git('rev-parse', 'HEAD'), base: world.base });
  writeFiles(checkout.dir, files);
  const transcriptFile = path.join(world.scratch, 'transcript.md');
  Object.assign(world.model, { script: typeof steps === 'function' ? steps : () => steps, requests: [] });
  const request = { agent, role, round: 1, prompt: 'Go on.', workspace, checkout, transcriptFile, onActivity() {} };
  const answer = await askThroughAcpx({ ...request, images });
  const { requests } = world.model;
  const transcript = fs.existsSync(transcriptFile) ? fs.readFileSync(transcriptFile, 'utf8') : '';
  return {
    ...answer,
    requests,
    results: requests.at(-1)?.results,
    transcript,
    dir: checkout.dir,
    refused: [...workspace.refusedHosts],
  };
}
