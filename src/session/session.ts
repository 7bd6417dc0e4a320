// What an issue's run, a campaign and an OpenCode tool call all work with, and how it is opened.
import { askThroughAcpx } from '../agents/acpx.ts';
import type { Ask } from '../agents/agent.ts';
import { Budget } from '../agents/budget.ts';
import { agentNames } from '../agents/profiles.ts';
import type { TurnContext } from '../agents/turn.ts';
import type { Project } from '../config/project.ts';
import { type Rules, readRules } from '../config/rules.ts';
import type { Settings } from '../config/schema.ts';
import { Sandbox } from '../exec/sandbox.ts';
import type { Remote } from '../git/origin.ts';
import { UserGit } from '../git/user-git.ts';
import type { TurnEvent } from '../journal/events.ts';
import type { Spent } from '../journal/spending.ts';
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
  sandbox: Sandbox | undefined;
  /** What the user should know of them. */
  notes: string[];
}

/** As much of a journal as a session needs. */
interface Recorder {
  name: string;
  state: { spending: Spent[] };
  record(event: TurnEvent): Promise<void>;
}

export async function readSurroundings(project: Project): Promise<Surroundings> {
  const rules = readRules(project.root, agentNames(project.settings));
  const [user, { sandbox, unavailable }] = await Promise.all([UserGit.open(project), Sandbox.open(project)]);
  return { rules, user, sandbox, notes: unavailable ? [unavailable] : [] };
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
  return {
    settings: project.settings,
    rules,
    workspace: await Workspace.open({ name: journal.name, project, user, sandbox, signal, remote }),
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
