// node relay.js <pauses as JSON> <the agent's command…>

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { subagentUsage } from './codex/subagents.ts';
import { relay } from './relay.ts';

const [pauses = '[]', file = '', ...args] = process.argv.slice(2);
const agent = spawn(file, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const closed = once(agent, 'close');
process.on('SIGTERM', () => agent.kill());
const [{ CODEX_HOME }, started] = [process.env, Date.now()];
await relay(
  { from: process.stdin, to: process.stdout },
  { from: agent.stdout, to: agent.stdin },
  JSON.parse(pauses),
  (sessionId) => (CODEX_HOME ? subagentUsage(CODEX_HOME, sessionId, started) : []),
);
const [code] = await closed;
process.stdout.write('', () => process.exit(code ?? 1));
