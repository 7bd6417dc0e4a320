// `plan`: has an agent propose parts, keeps them in a file for the user to edit, and files that.

import fs from 'node:fs';
import path from 'node:path';
import { requireAgents } from '../../agents/profiles.ts';
import type { Project } from '../../config/project.ts';
import { originForge } from '../../forge/choose.ts';
import type { Forge, Issue } from '../../forge/forge.ts';
import { findIssueFile, ISSUES_DIR } from '../../forge/local/issues.ts';
import { LocalForge } from '../../forge/local/local.ts';
import { type Remote, upstreamOf } from '../../git/origin.ts';
import { UserGit } from '../../git/user-git.ts';
import { createLogsDir, lockFile } from '../../journal/layout.ts';
import type { Spent } from '../../journal/spending.ts';
import { isToDo } from '../../run/issue/parts.ts';
import { requireSameIssue, type Target } from '../../run/target.ts';
import { openScratchSession, type ScratchOptions } from '../../session/scratch.ts';
import { readSurroundings } from '../../session/session.ts';
import { Refusal } from '../../support/errors.ts';
import { isLocked, lock } from '../../support/lock.ts';
import { readText } from '../../support/text.ts';
import { type FiledPart, fileParts } from './file-parts.ts';
import { type Part, parsePlan, renderPlan } from './plan-file.ts';
import { askPlanner } from './propose.ts';

const PLANS_DIR = '.autoresearch/plans';

export interface PlanOptions extends ScratchOptions {
  target: Target;
  say?: string | undefined;
}

export type PlanResult = { spending: Spent[] } & (
  | { outcome: 'stored'; file: string; parts: Part[] }
  /** `setAside` is where the plan before it went. */
  | { outcome: 'proposed'; file: string; parts: Part[]; setAside?: string | undefined }
  | { outcome: 'filed'; file: string; parts: FiledPart[] }
  | { outcome: 'needs_human'; note: string }
);

/** A stored plan may hold somebody's edits, so only `restart` asks for another. */
export async function makePlan(options: PlanOptions): Promise<PlanResult> {
  const { project, target, restart, say = '' } = options;
  const file = planFile(project, target);
  if (fs.existsSync(file) && !restart) {
    if (say) throw new Refusal(`${file} holds a plan already.`, 'Edit it, or add --restart for a new one; it is kept.');
    return { outcome: 'stored', file, parts: parsePlan(readText(file), file), spending: [] };
  }

  requireAgents(project);
  const name = `plan-${target.id}`;
  using _ = lockPlan(project, target);
  const surroundings = await readSurroundings(project);
  const { forge, issue } = await openIssue(options, surroundings.user);
  const { baseBranch } = await forge.inspect(project.settings.base);
  const commission = { forge, issue, baseBranch, say, logDir: path.join(project.logsDir, name) };
  // Nothing is pushed, so a fork plays no part.
  const remote = async (): Promise<Remote> => upstreamOf(await forge.remote());
  await using session = await openScratchSession(options, surroundings, name, remote);
  session.workspace.store.baseBranch = baseBranch;
  for (const text of surroundings.notes) await session.note(text);
  const turn = await askPlanner(session, commission);
  const { spending } = session.budget;
  if ('overBudget' in turn) return { outcome: 'needs_human', note: turn.overBudget, spending };
  if ('question' in turn.value) {
    const how = `Answer in the issue, or with \`autoresearch plan ${target.id}${restart ? ' --restart' : ''} --say "…"\`.`;
    return { outcome: 'needs_human', note: `The planner asks: ${turn.value.question}\n${how}`, spending };
  }
  const setAside = store(file, renderPlan(target.id, turn.value));
  return { outcome: 'proposed', file, parts: parsePlan(readText(file), file), setAside, spending };
}

/** Calls no agent. */
export async function filePlan(options: PlanOptions): Promise<PlanResult> {
  const { project, target } = options;
  const file = planFile(project, target);
  if (!fs.existsSync(file)) {
    throw new Refusal(
      `There is no plan for issue ${target.id} in ${file}.`,
      `Run \`autoresearch plan ${target.id}\` first, and read what it proposes.`,
    );
  }
  const parts = parsePlan(readText(file), file);
  if (isLocked(lockFile(project.logsDir, `issue-${target.id}`)))
    throw new Refusal(`Issue ${target.id} is being run whole.`, `Run \`autoresearch stop ${target.id}\` first.`);
  using _ = lockPlan(project, target);
  const { forge, issue } = await openIssue(options, await UserGit.open(project));
  return { outcome: 'filed', file, parts: await fileParts(project, forge, issue, parts), spending: [] };
}

function planFile({ root }: Project, { id, file }: Target): string {
  if (file && file !== findIssueFile(root, id)) {
    throw new Refusal(
      `${file} is not one of the project's numbered issues, so no part could refer to it.`,
      `Move it to ${ISSUES_DIR}/<number>-short-name.md.`,
    );
  }
  return path.join(root, PLANS_DIR, `${id}.md`);
}

function lockPlan({ logsDir }: Project, { id }: Target): Disposable {
  createLogsDir(logsDir);
  const held = lock(lockFile(logsDir, `plan-${id}`));
  if (held) return held;
  throw new Refusal(`Issue ${id} is already being planned.`, 'Wait for that command to end.');
}

async function openIssue(
  { project, target, signal }: PlanOptions,
  user: UserGit,
): Promise<{ forge: Forge; issue: Issue }> {
  const forge = target.file
    ? new LocalForge(user, target.file)
    : await originForge(project, user, signal, { issue: target });
  const issue = await forge.issue(target.id);
  requireSameIssue(target, issue);
  if (!issue.open) throw new Refusal(`Issue ${issue.id} is closed.`, 'Reopen it, or choose an open issue.');
  if (!forge.tracksIssues && !isToDo(project.logsDir, issue))
    throw new Refusal(`Issue ${issue.id} has merged.`, 'Write what is left as a new issue, and plan that.');
  return { forge, issue };
}

/** Gives the place of the plan that was there, if there was one. */
function store(file: string, text: string): string | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  let setAside: string | undefined;
  for (let number = 1; fs.existsSync(file); number += 1) {
    setAside = file.replace(/\.md$/, `.${number}.md`);
    if (!fs.existsSync(setAside)) fs.renameSync(file, setAside);
  }
  fs.writeFileSync(file, text, { flag: 'wx' });
  return setAside;
}
