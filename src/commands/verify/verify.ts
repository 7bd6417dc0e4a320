import path from 'node:path';
import { countBy, memoize, pick } from 'es-toolkit';
import { requireAgents } from '../../agents/profiles.ts';
import type { Project } from '../../config/project.ts';
import { wholeNumber } from '../../config/values.ts';
import { originForge } from '../../forge/choose.ts';
import type { HostedForge, Pull } from '../../forge/forge.ts';
import { UserGit } from '../../git/user-git.ts';
import type { TurnEvent } from '../../journal/events.ts';
import { describeSpending, totalByAgent } from '../../journal/spending.ts';
import { narrateTurn } from '../../journal/story.ts';
import { SANDBOX_REMEDY } from '../../sandbox/open.ts';
import { readSurroundings } from '../../session/session.ts';
import { Fault, Refusal } from '../../support/errors.ts';
import { count, firstLine, oneLine, short } from '../../support/text.ts';
import type { Flags } from '../context.ts';
import { EXIT_CODES, interruption, projectFrom } from '../context.ts';
import { Progress } from '../progress.ts';
import { printJson } from '../terminal.ts';
import { judgeSubject } from './judge.ts';
import type { VerifySession } from './open.ts';
import { openVerifySession, tolerant, withoutSecrets } from './open.ts';
import type { Subject } from './subject.ts';
import { lastCommits, pullNumberIn, requirePull, subjectOfPull, subjectOfRevision } from './subject.ts';
import { judgementAsJson, judgementAsMarkdown, judgementAsText } from './views.ts';

interface VerifyFlags extends Flags {
  review?: boolean;
  comment?: boolean;
  trust?: boolean;
  accept?: boolean;
  last?: string;
}

/** Where the change is a pull request, or has one. */
interface Hosted {
  forge: HostedForge;
  pull: Pull;
}

export async function verify(argument: string | undefined, flags: VerifyFlags): Promise<number> {
  const signal = interruption();
  try {
    return await verifyWith(argument, flags, signal);
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.interrupted;
    throw error;
  }
}

async function verifyWith(argument: string | undefined, flags: VerifyFlags, signal: AbortSignal): Promise<number> {
  const last = lastOf(argument, flags);
  let project = tolerant(projectFrom(flags));
  if (flags.review) requireAgents(project);
  const number = pullNumberIn(argument);
  const hosted = number || flags.comment ? await findHosted(project, argument, signal) : undefined;
  const pull = number && !flags.trust ? hosted?.pull : undefined;
  const isForStranger = pull !== undefined && !(await hosted?.forge.canWrite(pull.author ?? '').catch(() => false));
  if (isForStranger) project = withoutSecrets(project);
  const surroundings = await readSurroundings(project, {
    isForStranger,
    mayGoWithout: !flags.review && (!pull || isForStranger),
  });
  if (isForStranger && !surroundings.sandbox.name) {
    throw new Refusal(
      `${pull.url} is by ${pull.author}, who is not known to have write access, and there is no sandbox to run its code in.`,
      `${project.settings.sandbox === 'off' ? 'Set sandbox: auto.' : SANDBOX_REMEDY} If you have read the change, or this machine is thrown away afterwards, add --trust.`,
    );
  }

  using progress = new Progress(flags);
  const tell = memoize((line: string) => progress.line(line));
  const onEvent = (event: TurnEvent): void =>
    event.type === 'waiting' ? progress.show(event.what, '') : tell(narrateTurn(event));
  const options = { project, signal, onEvent, onActivity: (title: string) => progress.toolCall(title) };
  const label = last ? 'last' : String(number ?? argument ?? 'HEAD');
  await using session = await openVerifySession(
    options,
    surroundings,
    label,
    number && hosted ? () => hosted.forge.remote() : undefined,
  );
  for (const text of surroundings.notes) await session.note(text);
  if (last)
    return await verifyHistory(
      session,
      await lastCommits(session.workspace, argument ?? project.settings.base, last),
      flags,
      progress,
    );

  const subject = await (number && hosted
    ? subjectOfPull(session.workspace, hosted.pull, flags.base)
    : subjectOfRevision(session.workspace, argument, project.settings.base));
  for (const text of subject.notes) await session.note(text);
  const judgement = await judgeSubject(session, subject, session.logDir, flags);
  const spending = session.budget.spending;
  if (flags.json)
    printJson({ ...judgementAsJson(subject, judgement), spending: totalByAgent(spending), logs: session.logDir });
  else
    progress.line(
      [judgementAsText(subject, judgement), ...describeSpending(spending), `Logs: ${session.logDir}`].join('\n'),
    );
  if (flags.comment)
    await hosted?.forge.saveStatusComment(String(hosted.pull.number), judgementAsMarkdown(subject, judgement));
  return judgement.result === 'passed' ? 0 : EXIT_CODES.needs_human;
}

function lastOf(argument: string | undefined, { last, comment }: VerifyFlags): number | undefined {
  if (last === undefined) return undefined;
  const most = wholeNumber(1).safeParse(last).data;
  if (!most) throw new Refusal(`--last is "${last}".`, 'Give a whole number, 1 or more.');
  if (comment || pullNumberIn(argument))
    throw new Refusal(
      "--last judges a branch's commits, and not a pull request.",
      'Leave out --last, or else the pull request and --comment.',
    );
  return most;
}

async function findHosted(project: Project, argument: string | undefined, signal: AbortSignal): Promise<Hosted> {
  const user = await UserGit.open(project);
  if (!user.originUrl)
    throw new Refusal(
      'The repository has no remote named origin, and so no pull requests.',
      'Name a branch or a commit, and leave out --comment.',
    );
  const forge = await originForge(project, user, signal);
  const number = pullNumberIn(argument);
  if (number) return { forge, pull: await requirePull(forge, argument as string, number) };
  const branch = argument ?? (await user.git.text(['branch', '--show-current']));
  const found = branch ? await forge.findPull(branch, project.settings.base) : undefined;
  if (!found)
    throw new Refusal(
      `${branch || 'This commit'} has no pull request to comment on.`,
      'Name the pull request by its number.',
    );
  return { forge, pull: found };
}

/** A survey, so it exits 0 whatever the rows say. */
async function verifyHistory(
  session: VerifySession,
  subjects: Subject[],
  flags: VerifyFlags,
  progress: Progress,
): Promise<number> {
  const rows: { result: string }[] = [];
  for (const subject of subjects) {
    const logDir = path.join(session.logDir, short(subject.commit));
    const row = await judgeSubject(session, subject, logDir, flags).then(
      (judgement) => ({ ...judgementAsJson(subject, judgement), result: judgement.result, reasons: judgement.reasons }),
      (error) =>
        error instanceof Fault
          ? { ...pick(subject, ['commit', 'base', 'title']), result: 'not_judged', reasons: [error.message] }
          : Promise.reject(error),
    );
    rows.push(row);
    const why = firstLine(row.reasons[0] ?? '', 110);
    progress.line(
      `${short(subject.commit)}  ${row.result.padEnd(12)}  ${oneLine(subject.title, 50).padEnd(why ? 50 : 0)}  ${why}`.trimEnd(),
    );
  }
  const tally = Object.entries(countBy(rows, ({ result }) => result)).map(([result, times]) => `${times} ${result}`);
  if (flags.json) printJson({ commits: rows, logs: session.logDir });
  else
    progress.line(
      `\n${count(rows.length, 'commit')}: ${tally.join(', ') || 'none has a parent'}.\n\`autoresearch verify <commit>\` explains one. Logs: ${session.logDir}`,
    );
  return 0;
}
