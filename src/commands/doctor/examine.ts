// What `doctor` checks: the steps of a run's setup, going on past a failure wherever that makes sense.

import path from 'node:path';
import { probeAgent } from '../../agents/probe.ts';
import { agentNames } from '../../agents/profiles.ts';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import type { Forge, Repository } from '../../forge/forge.ts';
import { LocalForge } from '../../forge/local/local.ts';
import { ISSUES_DIR } from '../../forge/local/issues.ts';
import { tryFilters } from '../../git/try-filters.ts';
import { UserGit } from '../../git/user-git.ts';
import { createLogsDir, lockFile } from '../../journal/layout.ts';
import { expectedChecks } from '../../run/ci/expected.ts';
import { mergeObstacles } from '../../run/start/preflight.ts';
import { chooseBranch } from '../../run/start/route.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { NO_SANDBOX, type Sandbox } from '../../sandbox/sandbox.ts';
import { explain, Fault } from '../../support/errors.ts';
import { waitForLock } from '../../support/lock.ts';
import { runBaseline } from '../../project/baseline.ts';
import { preflight } from '../../project/read.ts';
import { failedGate } from '../../workspace/gate-result.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { type Flags, projectFrom } from '../context.ts';

const NAME = 'doctor';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  fix?: string;
}

/** A `fix` makes it a warning. With no `detail` it is not worth a line. */
type Observation = Pick<Diagnosis, 'detail' | 'fix'>;
/** Reports one check, and gives its result unless it threw. */
type Examination = <Found extends Observation>(
  name: string,
  attempt: () => Found | Promise<Found>,
) => Promise<Found | undefined>;

interface Reached {
  forge: Forge;
  repository: Repository;
}

/** The base's commit, and the name that a run's branch would have. */
interface Route {
  base: string;
  branch: string;
}

export async function examine(flags: Flags, signal: AbortSignal, tell: (found: Diagnosis) => void): Promise<void> {
  const check: Examination = async (name, attempt) => {
    try {
      const found = await attempt();
      if (found.detail) tell({ name, status: found.fix ? 'warning' : 'ok', detail: found.detail, fix: found.fix });
      return found;
    } catch (error) {
      const fault = error instanceof Fault ? error : new Fault(explain(error), 'Correct this and run again.');
      tell({ name, status: 'failed', detail: fault.message, fix: fault.remedy });
      return undefined;
    }
  };
  await check('node', checkNode);
  const { project } = (await check('project', () => checkProject(flags))) ?? {};
  const git = project && (await check('git', () => checkGit(project)));
  const confined = project && (await check('sandbox', () => checkSandbox(project)));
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
      reached && (await (hosted ? check('push', () => checkPush(workspace, reached)) : routeOf(workspace, reached)));
    if (reached) await check('merging', () => checkMerging(project, forge, reached.repository));
    if (reached && route) await check('checks', () => checkChecks(workspace, reached, route));
    if (!confined) return tell({ name: 'the rest', status: 'skipped', detail: 'Agents and gates need the sandbox.' });
    for (const agent of agentNames(project.settings))
      await check(agent, async () => ({ detail: await probeAgent(workspace, agent) }));
    // Where origin is out of reach, the user's own commit stands in for the base.
    await check('gates', () => checkGates(workspace, route?.base ?? git.head));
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

function checkProject(flags: Flags): Observation & { project: Project } {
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
  return { sandbox, detail, fix: [...untested, ...notes].join('\n') || undefined };
}

async function checkForge({ settings }: Project, forge: Forge): Promise<Observation & Reached> {
  const repository = await forge.inspect(settings.base);
  const detail =
    forge.kind === 'local'
      ? `No remote named origin, so issues are read from ${ISSUES_DIR}.`
      : repository.fork
        ? `origin is a fork, so issues and pull requests are those of ${repository.fork.upstream}.`
        : `The token can write to the ${forge.kind === 'github' ? 'GitHub' : 'Gitea'} repository and read its checks.`;
  return { forge, repository, detail };
}

async function routeOf(workspace: Workspace, { forge, repository: { baseBranch } }: Reached): Promise<Route> {
  const { store, origin } = workspace;
  store.baseBranch = baseBranch;
  const base = await origin.upstream.fetch(baseBranch);
  return { base, branch: await chooseBranch(workspace, { forge, user: store.user }, NAME) };
}

async function checkPush(workspace: Workspace, reached: Reached): Promise<Observation & Route> {
  const route = await routeOf(workspace, reached);
  await workspace.origin.provePush(route.base, route.branch);
  return { ...route, detail: 'Git can fetch from origin and push to it.' };
}

async function checkChecks(workspace: Workspace, reached: Reached, { base, branch }: Route): Promise<Observation> {
  const circumstances = { ...reached, workspace, branch, settings: workspace.project.settings };
  const { workflow, service, cannotCome, doubt } = await expectedChecks(circumstances, { base, commit: base });
  const fix = cannotCome ?? doubt;
  if (fix) return { detail: 'The checks that a merge waits for cannot come by themselves.', fix };
  if (workflow) return { detail: `A merge waits for a workflow's check, because of ${workflow}.` };
  return { detail: service ? `A merge waits for a check, because of ${service}.` : '' };
}

function checkMerging({ settings }: Project, forge: Forge, repository: Repository): Observation {
  const { baseBranch, requiredChecks, mergeMethods } = repository;
  const [obstacle] = mergeObstacles(settings, forge, repository);
  const fix = 'Nothing, if a person is to have the last word. To merge unattended, drop that rule.';
  if (obstacle) return { detail: obstacle, fix };
  const checks = requiredChecks.length > 0 ? `, once these checks pass: ${requiredChecks.join(', ')}` : '';
  return { detail: `Changes merge into ${baseBranch} by ${mergeMethods[0]}${checks}.` };
}

async function checkGates(workspace: Workspace, base: string): Promise<Observation> {
  const logDir = path.join(workspace.project.logsDir, NAME);
  const filterNotes = await tryFilters(workspace.store, base, await workspace.origin.git());
  const leftOut = await preflight(workspace, base, logDir);
  const { gates, cached, notes } = await runBaseline(workspace, base, logDir);
  const red = failedGate(gates) ?? gates.find(({ status }) => status === 'flaky');
  if (red) {
    const fix =
      red.status === 'flaky'
        ? 'Make that test reliable.'
        : 'None, if making it pass is the task, or if these failures are to be tolerated.';
    return {
      detail: `\`${red.command}\` ${red.status === 'flaky' ? 'is flaky' : 'fails'} on the base${red.culprits ? `: ${red.culprits}` : ''}.`,
      fix,
    };
  }
  const commands = workspace.gateCommands.map((command) => `\`${command}\``);
  return {
    detail: `${cached ? 'Passed earlier' : 'Passed'} on the base: ${commands.join(', ')}.`,
    fix: [...filterNotes, ...leftOut, ...notes].join('\n') || undefined,
  };
}
