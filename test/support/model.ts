// A scripted model on loopback, for the real Codex and Claude Code. It is also the only proxy that they are given,
// and forwards nothing, so their side traffic ends here.
//
//   model.script = ({ agent, role, prompt, attempt }) => [{ shell: 'go test ./...' }, { say: 'Done.' }];
//   model.fault = { status: 429, body: {…} };      // or 'drop', or a function of the request that may give one
//   model.certificate = { key, cert };      // answers HTTPS too, in place of the host that was asked for
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { TLSSocket } from 'node:tls';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

const call = (name, args) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] });

/** A step in each agent's own tools. `escalate` is how Codex asks to leave its sandbox. */
const TOOLS = {
  codex: {
    delegate: (message) => call('multi_agent_v1__spawn_agent', { message }),
    awaitHelper: (_, __, [spawned]) => call('multi_agent_v1__wait_agent', { targets: [JSON.parse(spawned).agent_id] }),
    shell: (cmd, { escalate }) =>
      call('exec_command', {
        cmd,
        yield_time_ms: 30_000,
        ...(escalate && { sandbox_permissions: 'require_escalated', justification: 'It needs the network.' }),
      }),
    create: ([file, text]) => {
      const lines = text.trimEnd().replace(/^/gm, '+');
      const cmd = `apply_patch <<'P'\n*** Begin Patch\n*** Add File: ${file}\n${lines}\n*** End Patch\nP`;
      return call('exec_command', { cmd });
    },
  },
  claude: {
    delegate: (prompt) => call('Agent', { description: 'A helper', prompt, run_in_background: false }),
    shell: (command) => call('Bash', { command }),
    read: (file_path) => call('Read', { file_path }),
    create: ([file, content]) => call('Write', { file_path: file, content }),
  },
};

export async function startModel() {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 40 });
  const model = {
    script: () => [{ say: 'Done.' }],
    fault: undefined,
    requests: [],
    refused: [],
    upgrades: [],
    all: [],
  };
  mock.addFixture({ match: { predicate: (request) => agentOf(request) }, response: (request) => play(model, request) });
  // Each agent also asks for a title for its session.
  mock.addFixture({ match: { predicate: () => true }, response: { content: '{"title":"A session"}' } });
  await mock.start();

  const server = http.createServer((incoming, outgoing) =>
    serve(model, mock, incoming, outgoing).catch(() => outgoing.destroy()),
  );
  // Codex tries a WebSocket first, and at this answer turns to plain requests at once.
  server.on('upgrade', ({ url, headers }, socket) => {
    model.upgrades.push({ url, headers });
    socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n');
  });
  server.on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (model.certificate) {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      server.emit('connection', new TLSSocket(socket, { isServer: true, ...model.certificate }));
    } else {
      model.refused.push(request.url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await mock.stop();
  });
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}

function agentOf({ tools = [] }) {
  const names = tools.map((tool) => tool.function?.name ?? tool.name);
  return (names.includes('exec_command') && 'codex') || (names.includes('Bash') && 'claude');
}

/** The step is chosen by the number of tool results, which retries and side requests cannot shift. */
function play(model, request) {
  const agent = agentOf(request);
  const prompt = JSON.stringify(request.messages.filter(({ role }) => role === 'user'));
  const reviewId = /Review-Id: ([\w-]{36})/.exec(prompt)?.[1];
  const results = request.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  const role = reviewId ? 'reviewer' : 'implementer';
  Object.assign(model.requests.at(-1), { role, prompt, results });
  const step = model.script({ agent, role, prompt })[results.length];
  const tool = Object.keys(TOOLS[agent]).find((name) => step[name]);
  const usage = usageOf(results.length);
  if (tool) return { usage, ...TOOLS[agent][tool](step[tool], step, results) };
  return { usage, content: step.verdict ? JSON.stringify({ reviewId, ...step.verdict }) : step.say };
}

/** The first request takes 1050 tokens with its answer, the second 2050, and so on. */
function usageOf(step) {
  const input = 1000 * (step + 1);
  return { input_tokens: input, output_tokens: 50, total_tokens: input + 50 };
}

async function serve(model, mock, incoming, outgoing) {
  const { method, headers, url } = incoming;
  const text = (await buffer(incoming)).toString();
  const route = /\/responses(?:\?|$)/.test(url)
    ? '/v1/responses'
    : /\/messages\b(?!\/)|:streamRawPredict/.test(url) && '/v1/messages';
  model.all.push({ url, headers });
  if (url.endsWith('/token'))
    return outgoing.setHeader('content-type', 'application/json').end(JSON.stringify(model.renewed));
  if (method !== 'POST' || !(route || url.includes('/invoke'))) return outgoing.writeHead(404).end();
  const body = JSON.parse(text);
  const agent = agentOf(body);
  if (agent) model.requests.push({ agent, url, headers, model: body.model, text, at: Date.now() });
  const fault = agent && (typeof model.fault === 'function' ? model.fault(model.requests.at(-1)) : model.fault);
  if (fault?.status)
    return outgoing
      .writeHead(fault.status, { 'content-type': 'application/json', ...fault.headers })
      .end(JSON.stringify(fault.body ?? { error: { type: 'api_error', message: 'Scripted fault' } }));

  const response = await fetch(mock.url + (route || new URL(url, mock.url).pathname), {
    method,
    headers: { 'content-type': 'application/json' },
    body: route ? JSON.stringify({ model: 'in-the-url', ...body }) : text,
  });
  // As from Anthropic's API, the event that starts a message counts only its first token of output.
  const counted = (await response.text()).replace(/("message_start".*?"output_tokens":)\d+/, '$11');
  // The mock knows no namespaces of tools.
  const reply = Buffer.from(counted.replace(/"name":"(multi_agent_v1)__/g, '"namespace":"$1","name":"'));
  outgoing.writeHead(response.status, { 'content-type': response.headers.get('content-type') });
  if (fault === 'drop') outgoing.write(reply.subarray(0, reply.length / 2), () => outgoing.destroy());
  else outgoing.end(reply);
}
