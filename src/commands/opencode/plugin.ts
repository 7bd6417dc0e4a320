// The OpenCode plugin. It runs under OpenCode's Bun, so the engine, with its native lock and its child processes, runs
// in a Node process for each tool call. OpenCode takes every export of this file for a plugin.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { attempt, mapValues } from 'es-toolkit';
import { openProject } from '../../config/project.ts';
import { bundled, readBundled } from '../../support/package.ts';
import { replySchema, TOOLS, type ToolCall, type ToolReply } from './tools.ts';

const GO_ON = 'The autoresearch loop is not over. Take its next step, as the system prompt describes.';

/** The part of OpenCode's plugin interface that is used here. */
interface Host {
  directory: string;
  client: { session: { promptAsync(request: { path: { id: string }; body: object }): Promise<unknown> } };
}

type Message = { sessionID: string; agent?: string; model?: object; variant?: string };
type HostEvent = { type: string; properties: { sessionID?: string; error?: { name: string } } };

interface Config {
  command?: Record<string, object>;
  permission?: { external_directory?: string | Record<string, string> };
}

interface Loop {
  name: string | undefined;
  state: string;
  /** A step was taken since anybody last spoke or interrupted. So the user can stop the loop, and a stuck model does. */
  isMoving: boolean;
}

export async function autoresearch({ directory, client }: Host): Promise<object> {
  const loops = new Map<string, Loop>();
  /** The agent, the model and its variant of each session, which a prompt would otherwise put back to the defaults. */
  const speakers = new Map<string, object>();
  const pause = (sessionID: string): void => {
    const loop = loops.get(sessionID);
    if (loop) loop.isMoving = false;
  };

  return {
    async config(config: Config): Promise<void> {
      const template = readBundled('config/prompts/opencode-command.md');
      const description = 'start or resume experiments that improve a metric';
      config.command = { autoresearch: { template, description }, ...config.command };
      allowWorkingDirectories(config, directory);
    },

    tool: mapValues(TOOLS, (definition, tool) => ({
      ...definition,
      async execute(args: unknown, { sessionID, abort }: { sessionID: string; abort: AbortSignal }): Promise<string> {
        const call = { tool, args, directory, name: loops.get(sessionID)?.name };
        const { text, name, state, isOver } = await send(call, abort);
        if (state) loops.set(sessionID, { name, state, isMoving: !abort.aborted });
        if (isOver) loops.delete(sessionID);
        return text;
      },
    })),

    // The system prompt is made anew for each request, so compaction cannot summarize the loop away.
    async 'experimental.chat.system.transform'({ sessionID = '' }, { system }: { system: string[] }): Promise<void> {
      const loop = loops.get(sessionID);
      if (loop) system.push(loop.state);
    },

    async 'chat.message'({ sessionID, agent, model, variant }: Message): Promise<void> {
      speakers.set(sessionID, { agent, model, variant });
      pause(sessionID);
    },

    async event({ event }: { event: HostEvent }): Promise<void> {
      const { sessionID = '', error } = event.properties;
      if (event.type === 'session.error' && error?.name === 'MessageAbortedError') pause(sessionID);
      if (event.type !== 'session.idle' || !loops.get(sessionID)?.isMoving) return;
      pause(sessionID);
      const body = { ...speakers.get(sessionID), parts: [{ type: 'text', text: GO_ON }] };
      await client.session.promptAsync({ path: { id: sessionID }, body });
    },
  };
}

/** Experiments are edited outside the user's checkout, where OpenCode would ask before every file. */
function allowWorkingDirectories(config: Config, directory: string): void {
  // If the project cannot be opened, init_experiment says why.
  const [, project] = attempt(() => openProject(directory, process.env));
  const rules = config.permission?.external_directory;
  if (!project || typeof rules === 'string') return;
  const folders = ['optimizer', 'blind/optimizer'].map((folder) => `${project.stateDir}/optimize-*/${folder}/*`);
  const allowed = Object.fromEntries(folders.map((folder) => [folder, 'allow']));
  config.permission = { ...config.permission, external_directory: { ...rules, ...allowed } };
}

async function send(call: ToolCall, signal: AbortSignal): Promise<ToolReply> {
  // Here process.execPath is OpenCode itself.
  const child = spawn('node', [bundled('dist/opencode-step.js')], { signal });
  child.stdin.on('error', () => {}).end(JSON.stringify(call));
  const [, stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  if (!stdout) throw new Error(`autoresearch needs Node.js 20.19 or newer on PATH, and its step failed: ${stderr}`);
  return replySchema.parse(JSON.parse(stdout));
}
