// The plugin in the real OpenCode, with a scratch home and a scripted model on loopback.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { testWith } from '../support/needs.ts';
import { createCampaign, HIDING, SECRET } from './campaign.ts';

const CONTEXT = 100_000;
const PATIENCE = 400_000;
vi.setConfig({ testTimeout: PATIENCE });

const call = (tool, args = {}, more = {}) => ({ tool, args, ...more });
const systemOf = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n');
/** Finds the working directory as a model would, in the system prompt. */
const edit = (cost) => (request) =>
  call('write', {
    filePath: `${/editing the files in (.+)/.exec(systemOf(request))?.[1]}/cost.txt`,
    content: `${cost}\n`,
  });

/** Requests with tools take the next step. The others ask for a title or a summary, which here forgets everything. */
async function startModel(steps) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const body = await json(request);
    const planned = (body.tools?.length && steps[requests.push(body) - 1]) || { say: 'Nothing happened.' };
    const { tool, args, say, tokens = 10 } = typeof planned === 'function' ? planned(body) : planned;
    const toolCall = {
      index: 0,
      id: `call${requests.length}`,
      type: 'function',
      function: { name: tool, arguments: JSON.stringify(args) },
    };
    const chunks = [
      { choices: [{ index: 0, delta: tool ? { tool_calls: [toolCall] } : { content: say } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 },
      },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Gives a function that posts to OpenCode's server, as its terminal interface does. */
async function startOpenCode(world, modelUrl) {
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${modelUrl}/v1`, apiKey: 'dummy' },
    models: {
      model: {
        tool_call: true,
        limit: { context: CONTEXT, output: 1000 },
        variants: { high: { reasoningEffort: 'high' } },
      },
    },
  };
  const config = {
    provider: { scripted: provider },
    ...{ model: 'scripted/model', small_model: 'scripted/model', enabled_providers: ['scripted'] },
    plugin: [pathToFileURL(process.cwd()).href],
  };
  const disabled = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
  const env = {
    ...world.env,
    ...Object.fromEntries(disabled.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    ...{ npm_config_offline: 'true', npm_config_registry: modelUrl, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
  };
  const options = { cwd: world.root, env, extendEnv: false, stdin: 'ignore', reject: false };
  const server = execa('opencode', ['serve', '--hostname', '127.0.0.1', '--port', '0'], options);
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await server;
  });
  let output = '';
  server.stdout.on('data', (data) => (output += data));
  const url = await vi.waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0], { timeout: PATIENCE });
  const headers = { 'content-type': 'application/json' };
  return async (route, body = {}) =>
    (await fetch(url + route, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

testWith('opencode')(
  '/autoresearch loops through a refused keep, a compaction and a model that stops early',
  async () => {
    const world = await createCampaign({ files: { ...SECRET, 'score.sh': null } });
    world.write({ 'README.md': 'my edit\n' });
    const steps = [
      call('write', { filePath: `${world.root}/score.sh`, content: 'echo METRIC cost=$(cat cost.txt)\n' }),
      call('init_experiment', {
        goal: 'Lower the cost.',
        name: 't',
        direction: 'lower',
        scope: ['cost.txt'],
        iterations: 3,
        ...HIDING,
      }),
      edit(120),
      call('run_experiment'),
      call('log_experiment', { status: 'keep', description: 'Claim a gain.', metric: 1 }),
      call('update_notes', { text: 'Try smaller numbers.' }, { tokens: CONTEXT }),
      edit(80),
      call('run_experiment', { description: 'Set 80.' }),
      call('run_experiment'),
      call('log_experiment', { status: 'keep' }),
      { say: 'That is enough.' },
      edit(79),
      call('run_experiment'),
      call('log_experiment', { status: 'discard', description: 'Not worth it.' }),
      { say: 'Done.' },
    ];
    const { url, requests } = await startModel(steps);
    const post = await startOpenCode(world, url);
    const { id } = await post('/session');
    await post(`/session/${id}/command`, { command: 'autoresearch', arguments: 'make it cheap', variant: 'high' });
    await vi.waitUntil(() => requests.length === steps.length, { timeout: PATIENCE });

    const said = (index) => JSON.stringify(requests[index].messages.filter(({ role }) => role !== 'system'));
    expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(
      expect.arrayContaining(['init_experiment', 'run_experiment', 'log_experiment', 'update_notes']),
    );
    expect(said(0)).toContain('make it cheap');
    expect(said(5)).toContain('The keep is refused');
    // The summary replaced the conversation, and the system prompt still has the state.
    expect(said(6)).toContain('Nothing happened.');
    expect(said(6)).not.toContain('make it cheap');
    for (const part of ['experiment 2', '1. discard: Claim a gain.', 'Try smaller numbers.'])
      expect(systemOf(requests[6])).toContain(part);
    expect(said(9)).toContain('measured already');
    expect(said(11)).toContain('The autoresearch loop is not over');
    expect(requests[11].reasoning_effort).toBe('high');
    expect(said(14)).toContain('Stop, and tell the user: cost 100 → 80');
    expect(systemOf(requests[14])).not.toContain('autoresearch loop');

    expect(world.table().map((row) => `${row.status} ${row.metric}`)).toEqual([
      'baseline 100',
      'discard 120',
      'keep 80',
      'discard 79',
    ]);
    expect(world.table()[2].holdout).toBe('77700');
    expect(JSON.stringify(requests)).not.toContain('77700');
    expect(world.git('log', '--format=%s', `trunk..${world.branch()}`)).toBe('Set 80.');
    expect(world.git('status', '--porcelain')).toBe(' M README.md\n?? score.sh');
  },
);
