import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { relay } from '../../src/agents/relay.ts';

const update = (fields) => ({ method: 'session/update', params: { update: fields } });
const failed = (message, errorKind) => ({ id: 3, error: { code: -32603, message, data: { errorKind } } });
const LIMITED = failed('Internal error: API Error: Request rejected (429)', 'rate_limit');
const WORKS = update({ sessionUpdate: 'tool_call', status: 'completed', title: 'a\u2028b' });
const DONE = { id: 3, result: { stopReason: 'end_turn', usage: { totalTokens: 5 } } };

/** An agent that answers each prompt with the next list of messages. */
function start(answers, pauses) {
  const [client, agent] = [0, 1].map(() => ({ from: new PassThrough(), to: new PassThrough({ encoding: 'utf8' }) }));
  const send = (stream, message) => stream.write(`${JSON.stringify(message)}\n`);
  const [prompts, received] = [[], []];
  agent.to.on('data', (line) => {
    const { method, params } = JSON.parse(line);
    if (method !== 'session/prompt') return;
    for (const message of answers[prompts.push(params) - 1]) send(agent.from, message);
  });
  client.to.on('data', (line) => received.push(JSON.parse(line)));
  void relay(client, agent, pauses);
  send(client.from, { id: 3, method: 'session/prompt', params: { sessionId: 'one' } });
  const answered = () => vi.waitUntil(() => received.at(-1)?.id === 3, { interval: 5, timeout: 60_000 });
  return { prompts, received, answered, tell: (message) => send(client.from, message) };
}

test.each([
  ['an answer', [[WORKS, DONE]]],
  ['an outage', [[failed('Internal error: API Error: 500', 'server_error')]]],
  ['a spent quota', [[failed("Internal error: You've hit your rate limit", 'rate_limit')]]],
])('%s passes as it is', async (_, answers) => {
  const { received, answered } = start(answers, [1]);
  await answered();
  expect(received).toEqual(answers[0]);
});

test('rate limits are waited out in the same session for as long as the work gets on', async () => {
  const { prompts, received, answered } = start([[LIMITED], [WORKS, LIMITED], [WORKS, LIMITED], [DONE]], [1]);
  await answered();
  expect(prompts.map(({ sessionId }) => sessionId)).toEqual(Array(4).fill('one'));
  expect(received).toEqual([WORKS, WORKS, { id: 3, result: { stopReason: 'end_turn' } }]);
});

test('the limit is reported once the pauses are used up', async () => {
  const { prompts, received, answered } = start(Array(3).fill([LIMITED]), [1, 1]);
  await answered();
  expect([prompts.length, received]).toEqual([3, [LIMITED]]);
});

test('a cancel ends a pause', async () => {
  const { prompts, received, answered, tell } = start([[WORKS, LIMITED]], [600_000]);
  await vi.waitUntil(() => received.length > 0);
  tell({ method: 'session/cancel' });
  await answered();
  expect(prompts).toHaveLength(1);
});
