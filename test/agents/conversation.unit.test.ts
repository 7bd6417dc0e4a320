// The lines have the shapes that acpx printed for the real agents, less the fields that we do not read.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Conversation } from '../../src/agents/conversation.ts';
import { mask } from '../../src/support/mask.ts';
import { TOKEN_SHAPED } from '../support/calc.ts';

const update = (sessionUpdate, fields) => ({
  method: 'session/update',
  params: { update: { sessionUpdate, ...fields } },
});
const say = (text, messageId) => update('agent_message_chunk', { messageId, content: { type: 'text', text } });
const tool = (toolCallId, fields) => update('tool_call', { toolCallId, status: 'pending', ...fields });
const progress = (toolCallId, fields) => update('tool_call_update', { toolCallId, ...fields });
const prints = (id, data) => progress(id, { _meta: { terminal_output_delta: { data } } });
const stop = (stopReason = 'end_turn', usage = null) => ({ id: 3, result: { stopReason, usage } });
const error = (message, data, code = -32603) => ({ id: 3, error: { code, message, data } });
const SYSTEM_ERROR = update('session_info_update', { _meta: { codex: { threadStatus: { type: 'systemError' } } } });
const used = (tokens, more) => update('usage_update', { used: tokens, ...more });
const NO_ROOM = "Codex ran out of room in the model's context window.";
const ASKS = { id: 0, method: 'session/request_permission', params: { toolCall: { title: 'Edit files' } } };

/** A string among the lines goes to standard error. */
function play(lines, code = 0) {
  let transcript = '';
  const session = new Conversation(
    (text) => {
      transcript += mask(text);
    },
    () => {},
  );
  for (const line of [{ id: 3, method: 'session/prompt' }, ...lines]) {
    if (typeof line === 'string') session.readStderr(line);
    else session.readStdout(`${JSON.stringify(line)}\n`);
  }
  session.flush();
  return { ...session.answer({ code, timedOut: false }), transcript };
}

test('the answer is the last message, without commentary or notices, and whatever it says', () => {
  const cost = update('usage_update', { cost: { amount: 0.25, currency: 'USD' } });
  const lines = [
    say('Looking.', 'a'),
    say("API Error: 429. You've ", 'b'),
    say('hit your limit.', 'b'),
    say('Warning'),
  ];
  expect(play([...lines, stop('end_turn', { totalTokens: 360 }), cost])).toMatchObject({
    message: "API Error: 429. You've hit your limit.",
    failure: undefined,
    tokens: 360,
    usd: 0.25,
  });
});

test('from an agent that gives no message ids, it is what follows the last tool call', () => {
  expect(play([say('Looking.'), tool('1', { title: 'ls' }), say('Do'), say('ne.'), stop()]).message).toBe('Done.');
});

test.each([
  ['api', 'exceeded retry limit', 0, [say('Looking.', 'a'), SYSTEM_ERROR, say('exceeded retry limit\n\n'), stop()]],
  ['crash', 'unexpected status 403', 0, [SYSTEM_ERROR, say('unexpected status 403'), stop()]],
  ['api', 'API Error: 429', 1, [error('Internal error: API Error: 429', { errorKind: 'rate_limit' })]],
  ['quota', "You've hit your limit", 1, [error("Internal error: You've hit your limit", { errorKind: 'rate_limit' })]],
  ['quota', 'Quota', 1, [error('Internal error', { message: 'Quota', codexErrorInfo: 'usageLimitExceeded' })]],
  ['login', 'Authentication required', 1, [error('Authentication required', undefined, -32000)]],
  ['login', 'Expired', 1, [error('Internal error: Expired', { errorKind: 'cloud_credential_error' })]],
  ['crash', 'No such model', 1, [error('Internal error: No such model', { errorKind: 'model_not_found' })]],
  ['overflow', 'Prompt is too long', 1, [error('Internal error: Prompt is too long')]],
  ['overflow', NO_ROOM, 0, [SYSTEM_ERROR, say(NO_ROOM), stop()]],
  ['crash', NO_ROOM, 0, [tool('1', { status: 'completed' }), SYSTEM_ERROR, say(NO_ROOM), stop()]],
  ['timeout', 'it ran out of time (timeouts.agent)', 3, [{ ...error('Timed out', {}, -32070), id: null }]],
  ['unusable', 'it was refused "Edit files" and gave no answer', 5, [ASKS, stop('cancelled')]],
  ['unusable', 'it was refused "Edit files" and gave no answer', 0, [ASKS, stop('cancelled')]],
  ['crash', 'it stopped early (refusal)', 0, [stop('refusal')]],
  ['crash', 'it ended without an answer (exit 1)', 1, [say('Half an ans', 'a')]],
])('%s: %s (exit %i)', (kind, detail, code, lines) => {
  expect(play(lines, code).failure).toEqual({ kind, detail });
});

const COST = { cost: { amount: 0.01, currency: 'USD' } };

test.each([
  [
    'Claude fails',
    [
      used(101),
      tool('1'),
      used(150),
      used(201),
      tool('2'),
      used(250),
      say('API Error', 'e'),
      used(250, COST),
      error('429'),
    ],
    400,
  ],
  ['Claude is cut off in a request', [used(101), tool('1'), used(150), used(201)], 351],
  ['Codex repeats itself', [tool('1'), used(150), used(150), tool('2'), used(250), used(250)], 400],
  [
    'Codex books its whole window',
    [tool('1'), used(150), used(256_300), SYSTEM_ERROR, say(NO_ROOM), stop('end_turn', { totalTokens: 258_400 })],
    150,
  ],
  ['nothing was answered', [error('500')], undefined],
])('the tokens of a failed attempt are counted when %s', (_, lines, tokens) => {
  expect(play(lines, 1).tokens).toBe(tokens);
});

test('a tool call that is too long to read leaves a note, and what follows it is read', () => {
  let transcript = '';
  const conversation = new Conversation((text) => {
    transcript += text;
  });
  const huge = JSON.stringify(tool('1', { title: 'Write data.json', rawInput: { content: 'x'.repeat(10_000_000) } }));
  const rest = [progress('1', { status: 'completed' }), say('Done.', 'a'), stop()].map((line) => JSON.stringify(line));
  for (const piece of [huge.slice(0, 8_100_000), `${huge.slice(8_100_000)}\n${rest.join('\n')}\n`])
    conversation.readStdout(piece);
  conversation.flush();
  expect(transcript).toBe(
    '**Tool:** Write data.json\n\n```\n[More than 8 MB in one message, which is left out.]\n```\n\nDone.\n\n',
  );
});

test('a sandbox that fails before the prompt is the environment', () => {
  const session = new Conversation(
    () => {},
    () => {},
  );
  session.readStderr('bwrap: setting up uid map: Permission denied\n');
  expect(session.answer({ code: 1, timedOut: false }).failure).toMatchObject({ kind: 'environment' });
});

test('a transcript shows each message and tool call once', () => {
  const { transcript } = play([
    ...[say('I will ', 'a'), say('look.', 'a')],
    tool('1', { title: 'Terminal', rawInput: {} }),
    progress('1', { title: 'cat calc.js', rawInput: { command: 'cat calc.js' } }),
    tool('2', { title: 'go test', rawInput: { command: 'go test', cwd: '/project' } }),
    prints('2', 'FA'),
    progress('1', { status: 'completed', rawOutput: 'exports.sum', content: [{ type: 'content' }] }),
    ...[prints('2', 'IL\n'), progress('2', { status: 'failed', rawOutput: { exit_code: 1 } })],
    tool('3', { title: 'Editing files', content: [{ type: 'diff', path: 'a.txt', oldText: null, newText: 'hi\n' }] }),
    ...[ASKS, stop('cancelled')],
  ]);
  expect(transcript.trim().split('\n\n')).toEqual([
    'I will look.',
    ...['**Tool:** cat calc.js', '```\nexports.sum\n```'],
    ...['**Tool (failed):** go test', '```\nFAIL\n```'],
    ...['**Tool (unfinished):** Editing files', '```\na.txt:\nhi\n```'],
  ]);
});

test('a secret is masked wherever a chunk ends, and whatever comes between the chunks', () => {
  const between = fc.constantFrom('a warning\n', say('A notice'), progress('0', { status: 'completed' }));
  const property = fc.property(
    fc.integer({ min: 1, max: TOKEN_SHAPED.length - 1 }),
    between,
    fc.constantFrom(0, 999_980),
    (at, other, padding) => {
      const [start, end] = [`${'x'.repeat(padding)} ${TOKEN_SHAPED.slice(0, at)}`, TOKEN_SHAPED.slice(at)];
      const title = `${'x'.repeat(200 - at)} ${TOKEN_SHAPED}`;
      const lines = [
        say(start, 'a'),
        other,
        say(end, 'a'),
        tool('1', { title }),
        prints('1', start),
        other,
        prints('1', end),
      ];
      const transcript = play(lines).transcript.replace(/x{100,}/g, '');
      expect(transcript).not.toMatch(/ghp_|e5F6/);
      expect(transcript.match(/(?<!\*)\*\*\*(?!\*)/g).length).toBeGreaterThanOrEqual(2);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});
