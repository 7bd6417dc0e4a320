// The less common logins. A plain key is in whole-runs.test.ts, a plain subscription in keys.test.ts, and apiKeyHelper in
// roles.test.ts.
import fs from 'node:fs';
import path from 'node:path';
import { sumBy } from 'es-toolkit';
import { describe, expect, vi } from 'vitest';
import { readTextIfAny } from '../../src/support/text.ts';
import { testWith } from '../support/needs.ts';
import { codexConfig, createRealWorld, impersonate, subscriptions, TOKENS } from '../support/real.ts';
import { writeFiles } from '../support/world.ts';
import { SUBSCRIPTION_LIMITS } from './faults.ts';

const test = testWith('bwrap');
const inHome = (world, file) => path.join(world.env.HOME, file);
const AWS_LOGIN = { '.aws/credentials': '[work]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n' };

async function firstRequest(world, agent) {
  const { failure, requests } = await world.turn(agent);
  expect(failure).toBeUndefined();
  return requests[0];
}

/** The one request of a subscription that has reached its limit, which must count as a spent quota. */
async function requestAtLimit(world, agent) {
  world.model.fault = SUBSCRIPTION_LIMITS[agent];
  const { failure, requests } = await world.turn(agent);
  expect(failure).toEqual({ kind: 'quota', detail: expect.stringMatching(/hit your .*limit/) });
  expect(requests).toHaveLength(1);
  return requests[0];
}

const TASK = 'Count the files, as a helper.';

/** Has a subagent take two steps, whose tokens must be counted. Gives the requests of both. */
async function requestsWithSubagent(world, agent) {
  const own = [{ delegate: TASK }, ...(agent === 'codex' ? [{ awaitHelper: true }] : []), { say: 'Done.' }];
  const steps = ({ prompt }) => (prompt.includes('Go on.') ? own : [{ shell: 'ls' }, { say: 'Six.' }]);
  const { failure, tokens, usage, requests } = await world.turn(agent, 'implementer', steps);
  expect(failure).toBeUndefined();
  expect(requests.filter(({ prompt }) => !prompt.includes('Go on.'))).toHaveLength(2);
  expect(tokens).toBeGreaterThanOrEqual(sumBy(requests, ({ results }) => 1000 * (results.length + 1) + 50));
  expect(usage.every(({ model }) => model)).toBe(true);
  return requests;
}

describe('codex', () => {
  test('a key is enough on a machine where Codex has never run', async () => {
    const world = await createRealWorld({ env: { CODEX_API_KEY: 'dummy-codex-key' } });
    fs.rmSync(inHome(world, '.codex'), { recursive: true });
    // The default model is offered tools that the script does not know, so it gets the answer for side requests.
    expect(await world.turn('codex')).toMatchObject({ failure: undefined, message: '{"title":"A session"}' });
  });

  test("a subscription's token is not sent to OPENAI_BASE_URL", async () => {
    const world = await createRealWorld();
    writeFiles(world.env.HOME, { ...subscriptions(world.model), '.codex/config.toml': codexConfig() });
    const patience = new AbortController();
    world.signal = patience.signal;
    // Codex would go on trying for half a minute. It has begun its turn once it reconnects.
    const turn = world.turn('codex').catch(() => {});
    const transcript = path.join(world.scratch, 'transcript.md');
    await vi.waitUntil(() => readTextIfAny(transcript)?.includes('Reconnecting'), 120_000);
    patience.abort();
    await turn;
    expect([world.model.requests, world.model.upgrades]).toEqual([[], []]);
    expect(world.model.refused).toContain('chatgpt.com:443');
  });

  test('a login in CODEX_HOME, with a linked config.toml, keeps its renewed token, and its limit is a spent quota', async () => {
    const world = await createRealWorld({ env: { AGENT_MODEL: 'not-this', AGENT_MODEL_CODEX: 'an-unlisted-model' } });
    const files = subscriptions(world.model, { expired: true });
    writeFiles(world.env.HOME, {
      'work/auth.json': files['.codex/auth.json'],
      'dotfiles/codex.toml': files['.codex/config.toml'],
    });
    fs.symlinkSync('../dotfiles/codex.toml', inHome(world, 'work/config.toml'));
    world.env.CODEX_HOME = inHome(world, 'work');
    world.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${world.model.url}/oauth/token`;
    world.model.renewed = { access_token: TOKENS.codex, refresh_token: 'the-next-refresh-token' };
    expect(await requestAtLimit(world, 'codex')).toMatchObject({
      model: 'an-unlisted-model',
      headers: { authorization: `Bearer ${TOKENS.codex}` },
    });
    expect(fs.readFileSync(inHome(world, 'work/auth.json'), 'utf8')).toContain('the-next-refresh-token');
  });

  test("a provider of the user's own gets its token, headers and parameters, from a subagent too, whose tokens count", async () => {
    const world = await createRealWorld({ env: { TEAM: 'dummy-team-header' } });
    const provider = `name = "Own"\nbase_url = "${world.model.url}/own"\nexperimental_bearer_token = "dummy-own-token"
      http_headers.x-fixed = "fixed"\nenv_http_headers.x-team = "TEAM"\nquery_params.api-version = "1"`;
    writeFiles(world.env.HOME, {
      '.codex/config.toml': codexConfig(`model_provider = "own"\n[model_providers.own]\n${provider}`),
    });
    for (const request of await requestsWithSubagent(world, 'codex'))
      expect(request).toMatchObject({
        url: '/own/responses?api-version=1',
        headers: { authorization: 'Bearer dummy-own-token', 'x-fixed': 'fixed', 'x-team': 'dummy-team-header' },
      });
  });

  test('Bedrock, with credentials in ~/.aws', async () => {
    const world = await createRealWorld({ env: { AWS_EC2_METADATA_DISABLED: 'true' }, home: AWS_LOGIN });
    const provider = `base_url = "${world.model.url}/openai/v1"\naws = { profile = "work", region = "us-west-2" }`;
    const config = codexConfig(`model_provider = "amazon-bedrock"\n[model_providers.amazon-bedrock]\n${provider}`);
    writeFiles(world.env.HOME, { '.codex/config.toml': config });
    // Bedrock's models are offered tools that the script does not know.
    await world.turn('codex');
    expect(world.model.all[0].headers.authorization).toMatch(/Credential=DUMMYID\/\d+\/us-west-2\/bedrock-mantle/);
  });
});

describe('claude', () => {
  const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });

  testWith('bwrap', 'openssl')(
    'an expired subscription in CLAUDE_CONFIG_DIR is renewed in place, and its limit is a spent quota',
    async () => {
      const world = await createRealWorld({ env: {}, config: { agents: { claude: { model: 'an-unlisted-model' } } } });
      const files = subscriptions(world.model, { expired: true });
      writeFiles(world.env.HOME, { 'work/.credentials.json': files['.claude/.credentials.json'] });
      world.env.CLAUDE_CONFIG_DIR = inHome(world, 'work');
      await impersonate(world, 'platform.claude.com');
      world.model.renewed = {
        ...{ access_token: 'the-next-access-token', refresh_token: 'the-next-refresh-token' },
        ...{ expires_in: 3600, scope: 'user:inference user:profile' },
      };
      expect(await requestAtLimit(world, 'claude')).toMatchObject({
        ...bearer('the-next-access-token'),
        model: 'an-unlisted-model',
      });
      expect(fs.readFileSync(inHome(world, 'work/.credentials.json'), 'utf8')).toContain('the-next-refresh-token');
    },
  );

  test("a Console login in ~/.claude.json; and a slow command ends at the gates' time limit, not in the background", async () => {
    const account = JSON.stringify({ primaryApiKey: 'dummy-console-key' });
    const world = await createRealWorld({
      env: {},
      home: { '.claude.json': account },
      config: { timeouts: { gate: '2s' } },
    });
    const steps = [{ shell: 'node -e "setTimeout(() => {}, 60000)"' }, { say: 'Done.' }];
    const { failure, requests, results } = await world.turn('claude', 'implementer', steps);
    expect([failure, requests[0].headers['x-api-key']]).toEqual([undefined, 'dummy-console-key']);
    expect(results[0]).toMatch(/timed out after 2s/);
    expect(results[0]).not.toMatch(/background/);
  });

  test('CLAUDE_CODE_OAUTH_TOKEN, for a subagent too, whose tokens count', async () => {
    const world = await createRealWorld({ env: { CLAUDE_CODE_OAUTH_TOKEN: 'dummy-oauth-token' } });
    for (const request of await requestsWithSubagent(world, 'claude'))
      expect(request).toMatchObject(bearer('dummy-oauth-token'));
  });

  test('Bedrock, with credentials in ~/.aws', async () => {
    const world = await createRealWorld({
      env: {
        CLAUDE_CODE_USE_BEDROCK: '1',
        AWS_REGION: 'eu-west-1',
        AWS_PROFILE: 'work',
        AWS_EC2_METADATA_DISABLED: 'true',
      },
      home: AWS_LOGIN,
    });
    world.env.ANTHROPIC_BEDROCK_BASE_URL = world.model.url;
    // The scripted model does not speak Bedrock's framing, so only the request is checked.
    world.model.fault = { status: 500 };
    world.env.CLAUDE_CODE_MAX_RETRIES = '0';
    const { requests } = await world.turn('claude');
    expect(requests[0].headers.authorization).toMatch(/Credential=DUMMYID\/\d+\/eu-west-1\/bedrock/);
  });

  test('Vertex, through a gateway that signs in for it', async () => {
    const env = { CLAUDE_CODE_USE_VERTEX: '1', CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', CLOUD_ML_REGION: 'europe-west1' };
    const world = await createRealWorld({ env: { ...env, ANTHROPIC_VERTEX_PROJECT_ID: 'demo' } });
    world.env.ANTHROPIC_VERTEX_BASE_URL = `${world.model.url}/v1`;
    expect((await firstRequest(world, 'claude')).url).toContain('/projects/demo/locations/europe-west1/');
  });

  testWith('bwrap', 'openssl')("Vertex, with the login that gcloud saved, at the region's own host", async () => {
    const env = { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'europe-west1', ANTHROPIC_VERTEX_PROJECT_ID: 'demo' };
    const login = { type: 'authorized_user', client_id: 'id', client_secret: 'dummy', refresh_token: 'dummy' };
    const world = await createRealWorld({
      env: { ...env, GOOGLE_CLOUD_PROJECT: 'demo', METADATA_SERVER_DETECTION: 'none' },
      home: { '.config/gcloud/application_default_credentials.json': JSON.stringify(login) },
    });
    await impersonate(world, 'oauth2.googleapis.com', 'europe-west1-aiplatform.googleapis.com');
    world.model.renewed = { access_token: 'dummy-google-token', expires_in: 3600 };
    expect((await firstRequest(world, 'claude')).headers).toMatchObject({
      host: 'europe-west1-aiplatform.googleapis.com',
      authorization: 'Bearer dummy-google-token',
    });
  });

  test('Foundry, with a key', async () => {
    const world = await createRealWorld({
      env: { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_API_KEY: 'dummy-foundry-key' },
    });
    world.env.ANTHROPIC_FOUNDRY_BASE_URL = `${world.model.url}/anthropic`;
    expect(await firstRequest(world, 'claude')).toMatchObject({ headers: { 'x-api-key': 'dummy-foundry-key' } });
  });
});
