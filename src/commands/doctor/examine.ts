// What `doctor` checks: the machine, and then what a run checks as it starts. It goes on past a failure wherever it can.

import path from 'node:path';
import type { DownloadWatcher } from '../../agents/download.ts';
import { probeAgent } from '../../agents/probe.ts';
import { agentNames } from '../../agents/profiles.ts';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import type { Forge, Repository } from '../../forge/forge.ts';
import { ISSUES_DIR } from '../../forge/local/issues.ts';
import { LocalForge } from '../../forge/local/local.ts';
import { UserGit } from '../../git/user-git.ts';
import { createLogsDir, lockFile } from '../../journal/layout.ts';
import { findBrowser } from '../../project/preview/preview.ts';
import { checkProject, type Observation, ROUTE_CHECKS, type Route } from '../../run/start/checks.ts';
import { chooseBranch } from '../../run/start/route.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { NO_SANDBOX, type Sandbox } from '../../sandbox/sandbox.ts';
import { explain, Fault } from '../../support/errors.ts';
import { waitForLock } from '../../support/lock.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { type Flags, projectFrom } from '../context.ts';

const NAME = 'doctor';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  fix?: string;
}

/** Reports one check, and gives its result unless it threw. */
type Examination = <Found extends Observation>(
  name: string,
  attempt: () => Found | Promise<Found>,
) => Promise<Found | undefined>;

interface Reached {
  forge: Forge;
  repository: Repository;
}

export async function examine(flags: Flags, watcher: DownloadWatcher, tell: (found: Diagnosis) => void): Promise<void> {
  const { signal } = watcher;
  const check: Examination = async (name, attempt) => {
    try {
      const found = await attempt();
      const { detail, warnings = [], fix = warnings.join('\n') || undefined } = found;
      if (detail) tell({ name, status: fix ? 'warning' : 'ok', detail, fix });
      return found;
    } catch (error) {
      const fault = error instanceof Fault ? error : new Fault(explain(error), 'Correct this and run again.');
      tell({ name, status: 'failed', detail: fault.message, fix: fault.remedy });
      return undefined;
    }
  };
  await check('node', checkNode);
  const { project } = (await check('project', () => checkSettings(flags))) ?? {};
  const git = project && (await check('git', () => checkGit(project)));
  const confined = project && (await check('sandbox', () => checkSandbox(project)));
  if (project?.settings.preview.start) await check('browser', () => ({ detail: findBrowser(project.env) }));
  if (!project || !git)
    return tell({ name: 'the rest', status: 'skipped', detail: 'Agents, forge and gates need the above.' });

  createLogsDir(project.logsDir);
  using _lock = await waitForLock(lockFile(project.logsDir, NAME), signal);
  const { user } = git;
  const hosted = user.config.has('remote.origin.url');
  const reached = await check('forge', async () =>
    checkForge(project, hosted ? await originForge(project, user, signal, { issue: {} }) : new LocalForge(user)),
  );
  const forge = reached?.forge ?? new LocalForge(user);
  const remote: Forge['remote'] = () => forge.remote();
  try {
    const workspace = await Workspace.open({
      name: NAME,
      project,
      user,
      sandbox: confined?.sandbox ?? NO_SANDBOX,
      signal,
      remote,
    });
    const route =
      reached && (await check('push', async () => ({ ...(await routeOf(workspace, reached)), detail: '' })));
    for (const [name, run] of Object.entries(ROUTE_CHECKS)) if (route) await check(name, () => run(route));
    if (!confined) return tell({ name: 'the rest', status: 'skipped', detail: 'Agents and gates need the sandbox.' });
    for (const agent of agentNames(project.settings))
      await check(agent, async () => ({ detail: await probeAgent(workspace, agent, watcher) }));
    // Where origin is out of reach, the user's own commit stands in for the base.
    await check('gates', () => checkProject(workspace, route?.base ?? git.head, path.join(project.logsDir, NAME)));
  } catch (error) {
    await check('workspace', () => Promise.reject(error));
  } finally {
    await Workspace.remove(project, NAME);
  }
}

function checkNode(): Observation {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major * 100 + minor < 2019) throw new Fault(`${process.version} is too old.`, 'Install Node.js 22 or 24.');
  return { detail: process.version };
}

function checkSettings(flags: Flags): Observation & { project: Project } {
  const project = projectFrom(flags);
  return { project, detail: project.root };
}

async function checkGit(project: Project): Promise<Observation & { user: UserGit; head: string }> {
  const user = await UserGit.open(project).catch((error) => {
    throw /ENOENT/.test(explain(error)) ? new Fault('git is not on PATH.', 'Install git 2.38 or newer.') : error;
  });
  const head = await user.git.textIfAny(['rev-parse', '--verify', 'HEAD']);
  if (!head) throw new Fault('The repository has no commit yet.', 'Commit the project first.');
  return { user, head, detail: await user.git.text(['version']) };
}

async function checkSandbox(project: Project): Promise<Observation & { sandbox: Sandbox }> {
  const { sandbox, notes } = await openSandbox(project);
  if (!sandbox.name)
    return { sandbox, detail: "Off: agents and gates run with your user's rights.", fix: 'Set sandbox: auto.' };
  const untested =
    sandbox.name === 'Seatbelt' ? ['Little else is known: the sandbox has not been tested on macOS.'] : [];
  const detail = `Agents, setup and gates run under ${sandbox.name}, which held when it was tried.`;
  return { sandbox, detail, warnings: [...untested, ...notes] };
}

async function checkForge({ settings }: Project, forge: Forge): Promise<Observation & Reached> {
  const repository = await forge.inspect(settings.base);
  const detail = !forge.hasPulls
    ? `No remote named origin, so issues are read from ${ISSUES_DIR}.`
    : repository.fork
      ? `origin is a fork, so issues and pull requests are those of ${repository.fork.upstream}.`
      : `The token can write to the ${forge.name} repository and read its checks.`;
  return { forge, repository, detail };
}

async function routeOf(workspace: Workspace, { forge, repository }: Reached): Promise<Route> {
  const { store, origin, project } = workspace;
  store.baseBranch = repository.baseBranch;
  const base = await origin.upstream.fetch(repository.baseBranch);
  const branch = await chooseBranch(workspace, { forge, user: store.user }, NAME);
  return { settings: project.settings, workspace, forge, repository, base, branch };
}
