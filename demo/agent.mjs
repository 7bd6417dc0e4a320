// A scripted ACP agent, with no model behind it: node agent.mjs <script>
// The script exports a step for each role and round. A step may `write` files, `say` a text and give a `verdict`.
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { pathToFileURL } from 'node:url';

const script = await import(pathToFileURL(process.argv[2]));
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (body) => send({ method: 'session/update', params: { sessionId: 'demo', update: body } });

async function play(prompt) {
  const entry = script[process.env.AUTORESEARCH_ROLE][process.env.AUTORESEARCH_ROUND];
  const { write = {}, say = '', verdict } = typeof entry === 'function' ? await entry(prompt) : entry;
  for (const [file, text] of Object.entries(write)) {
    update({ sessionUpdate: 'tool_call', toolCallId: file, kind: 'edit', title: `Edit ${file}`, status: 'completed' });
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  const reviewId = prompt.trim().split('Review-Id: ').at(-1);
  const text = verdict ? JSON.stringify({ reviewId, ...verdict }, null, 2) : say;
  update({ sessionUpdate: 'agent_message_chunk', messageId: 'answer', content: { type: 'text', text } });
  return { stopReason: 'end_turn' };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {}, authMethods: [] }),
  'session/new': () => ({ sessionId: 'demo' }),
  'session/prompt': ({ prompt }) => play(prompt.map((block) => block.text).join('\n')),
};

for await (const line of readline.createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) continue;
  try {
    send({ id, result: (await methods[method]?.(params)) ?? {} });
    // There is one prompt, and acpx is slow to end an agent that stays.
    if (method === 'session/prompt') process.stdout.write('', () => process.exit());
  } catch ({ message, data }) {
    send({ id, error: { code: -32603, message, data } });
  }
}
