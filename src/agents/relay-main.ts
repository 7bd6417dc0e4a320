// node relay.js <pauses as JSON> <the agent's command…>
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { relay } from './relay.ts';

const [pauses = '[]', file = '', ...args] = process.argv.slice(2);
const agent = spawn(file, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const closed = once(agent, 'close');
process.on('SIGTERM', () => agent.kill());
await relay({ from: process.stdin, to: process.stdout }, { from: agent.stdout, to: agent.stdin }, JSON.parse(pauses));
const [code] = await closed;
process.stdout.write('', () => process.exit(code ?? 1));
