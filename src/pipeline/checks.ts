import { setTimeout as sleep } from 'node:timers/promises';
import { escapeRegExp } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import type { Check } from '../forge/forge.ts';
import type { Revision } from '../git/change.ts';
import { clip } from '../support/text.ts';
import type { Feedback } from './events.ts';
import { signsOfChecks } from './expected-checks.ts';
import type { Run } from './run.ts';

const MOST_REPAIRS = 2;
const SHORTEST_PAUSE = 100;
const LONGEST_PAUSE = 30_000;
const LONGEST_OUTPUT = 12_000;

export type ChecksResult =
  { state: 'green' } | { state: 'red'; feedback: Feedback } | { state: 'stuck'; reason: string };

/** Waits until the forge's checks on the commit are green and have stayed so, or cannot become so. */
export async function awaitChecks(run: Run, revision: Revision): Promise<ChecksResult> {
  const { forge, settings, repository, workspace } = run;
  if (forge.kind === 'local' || settings.checks === 'none') return { state: 'green' };
  const isIgnored = ignores(settings.ignoreChecks);
  const isRequired = settings.checks === 'required';
  const signs = isRequired ? ['the setting checks: required'] : await signsOfChecks(run, revision, isIgnored);
  await run.record({ type: 'waiting', what: "the pull request's checks" });

  const started = Date.now();
  let green: { since: number; count: number } | undefined;
  for (;;) {
    const all = await forge.checks(revision.commit);
    const checks = all.filter(({ name }) => !isIgnored(name));
    const failed = checks.filter(({ state }) => state === 'failed');
    if (failed.length > 0) return diagnose(run, failed, await forge.checks(revision.base));
    if (checks.some(({ state }) => state === 'held')) return { state: 'stuck', reason: HELD };

    const awaited = [
      ...checks.filter(({ state }) => state === 'pending').map(({ name }) => name),
      ...repository.requiredChecks.filter((name) => !isIgnored(name) && !checks.some((check) => check.name === name)),
      ...(all.length === 0 && signs.length > 0 ? [`any check at all (expected because of ${signs[0]})`] : []),
      ...(all.length > 0 && checks.length === 0 && isRequired ? ['a check that is not ignored'] : []),
    ];
    const now = Date.now();
    if (awaited.length > 0) green = undefined;
    else if (green?.count !== checks.length) green = { since: now, count: checks.length };
    const timeLeft = started + settings.timeouts.checks - now;
    const settleLeft = green ? green.since + settings.timeouts.settle - now : Infinity;
    if (green && Math.min(timeLeft, settleLeft) <= 0) return { state: 'green' };
    if (timeLeft <= 0) return { state: 'stuck', reason: timedOut(settings.timeouts.checks, awaited) };
    const pause = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, (now - started) / 2));
    await sleep(Math.min(pause, timeLeft, settleLeft), undefined, { signal: workspace.signal });
  }
}

const HELD =
  "The pull request's workflows are held until someone with write access approves them, which GitHub does for pull " +
  "requests made with the Action's default GITHUB_TOKEN. Approve them and run again, or use a personal token or a GitHub App.";

function timedOut(limit: number, awaited: string[]): string {
  return (
    `After ${prettyMs(limit)} the pull request still waits for ${awaited.join(', ')}. Run again when they are done, or see ` +
    "timeouts.checks, ignoreChecks and checks: none. A push made with the Action's default GITHUB_TOKEN starts no checks by itself."
  );
}

/** A red check is worth a round only if the change caused it, and there is something to go on. */
async function diagnose({ state }: Run, failed: Check[], onBase: Check[]): Promise<ChecksResult> {
  const names = failed.map(({ name }) => name).join(', ');
  const stuck = (why: string): ChecksResult => ({ state: 'stuck', reason: `The check ${names} failed, ${why}` });
  const redOnBase = onBase.filter((check) => check.state === 'failed').map(({ name }) => name);
  const ours = failed.filter(({ name }) => state.baseIsRed || !redOnBase.includes(name));
  if (ours.length === 0)
    return stuck('and fails on the base too. Fix it there or list it under ignoreChecks, and run again.');
  if (state.repairs >= MOST_REPAIRS)
    return stuck(`and ${MOST_REPAIRS} repair rounds did not mend it. Run again for more.`);
  const outputs = await Promise.all(ours.slice(0, 5).map(describeOutput));
  const readable = outputs.filter(Boolean);
  if (readable.length === 0) return stuck('and gave no output for an agent to read. Look at it on the pull request.');
  const text = `The pull request's check ${names} failed.\n${readable.join('\n')}`;
  return { state: 'red', feedback: { cause: 'check', text } };
}

async function describeOutput(check: Check): Promise<string> {
  const text = (await check.output()).trim();
  return text && `${check.name}:\n${clip(text, LONGEST_OUTPUT)}`;
}

/** Names such as `test (node 20)` and `ci/lint` are not paths, so only `*` is special. */
function ignores(names: string[]): (name: string) => boolean {
  const expressions = names.map((name) => new RegExp(`^${name.split('*').map(escapeRegExp).join('.*')}$`));
  return (name) => expressions.some((expression) => expression.test(name));
}
