// What an issue's run, a campaign and an OpenCode tool call all work with, and how it is opened.
import { askThroughAcpx } from '../agents/acpx.ts';
import type { Ask } from '../agents/agent.ts';
import { Budget } from '../agents/budget.ts';
import { agentNames } from '../agents/profiles.ts';
import type { TurnContext } from '../agents/turn.ts';
import type { Project } from '../config/project.ts';
import { type Rules, readRules } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import type { Remote } from '../git/origin.ts';
import { UserGit } from '../git/user-git.ts';
import type { TurnEvent } from '../journal/events.ts';
import type { Spent } from '../journal/spending.ts';
import { describeRefusals } from '../sandbox/network.ts';
import { openSandbox, type SandboxOptions } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Workspace } from '../workspace/workspace.ts';

export interface SessionOptions {
  project: Project;
  signal: AbortSignal;
  restart?: boolean | undefined;
  /** One that several runs share. */
  budget?: Budget | undefined;
  ask?: Ask | undefined;
  onActivity?: ((title: string) => void) | undefined;
}

export interface Session extends TurnContext {
  readonly settings: Settings;
  readonly rules: Rules;
  /** Tells the user, once in a start. */
  note(text: string): Promise<void>;
}

/** What is read from the user's checkout and machine, before any agent starts. */
export interface Surroundings {
  rules: Rules;
  user: UserGit;
  sandbox: Sandbox;
  /** What the user should know of them. */
  notes: string[];
}

/** As much of a journal as a session needs. */
interface Recorder {
  name: string;
  state: { spending: Spent[]; refusedHosts?: string[] };
  record(event: TurnEvent): Promise<void>;
}

export async function readSurroundings(project: Project, options?: SandboxOptions): Promise<Surroundings> {
  const rules = readRules(project.root, agentNames(project.settings));
  const [user, { sandbox, notes }] = await Promise.all([UserGit.open(project), openSandbox(project, options)]);
  return { rules, user, sandbox, notes };
}

/** Without `remote`, the user's own repository is the origin. */
export async function openSession(
  { project, signal, ...options }: SessionOptions,
  { rules, user, sandbox }: Surroundings,
  journal: Recorder,
  remote: () => Promise<Remote> = async () => ({ url: project.root }),
): Promise<Session> {
  const budget = options.budget ?? new Budget(project.settings.budget);
  budget.spending.push(...journal.state.spending);
  const onRefused = (hosts: string[]): Promise<void> =>
    journal.record({ type: 'noted', text: describeRefusals(hosts), refusedHosts: hosts });
  const workspace = await Workspace.open({ name: journal.name, project, user, sandbox, signal, remote, onRefused });
  for (const host of journal.state.refusedHosts ?? []) workspace.refusedHosts.add(host);
  return {
    settings: project.settings,
    rules,
    workspace,
    budget,
    ask: options.ask ?? askThroughAcpx,
    record: (event) => journal.record(event),
    note: (text) => journal.record({ type: 'noted', text }),
    onActivity: options.onActivity ?? (() => {}),
  };
}

/** For `--restart`. */
export async function startAfresh(project: Project, journal: { name: string; restart(): void }): Promise<void> {
  await Workspace.remove(project, journal.name);
  journal.restart();
}
