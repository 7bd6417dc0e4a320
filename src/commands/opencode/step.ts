// The process that carries out one tool call: a Call on standard input, a Reply on standard output.
import { json } from 'node:stream/consumers';
import { explain } from '../../support/errors.ts';
import { mask } from '../../support/mask.ts';
import { interruption } from '../context.ts';
import { takeStep } from './tool-calls.ts';
import type { ToolCall, ToolReply } from './tools.ts';

const call = (await json(process.stdin)) as ToolCall;
const reply = await takeStep(call, process.env, interruption()).catch(
  (error): ToolReply => ({ text: `Error: ${explain(error)}` }),
);
process.stdout.write(JSON.stringify({ ...reply, text: mask(reply.text) }));
