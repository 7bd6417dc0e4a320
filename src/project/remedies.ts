// What to tell the user when the project fails before any change: the remedy for that failure first, then an excerpt.

import { withheldNames } from '../sandbox/environment.ts';
import { Refusal } from '../support/errors.ts';
import { listSome } from '../support/text.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type GateResult, headlineOf } from './gate-result.ts';

const EXCERPT_LINES = 20;
const LONGEST_LINE = 240;
const MOST_VARIABLES = 8;
const TROUBLE = /\bnot ok\b|\bFAIL|\bpanic|Traceback|error|ERR_|\bfatal\b|not found|[✖✗●]/i;

const MISSING_PROGRAM =
  /([\w./+-]+): (?:command )?not found$|make(?:\[\d+\])?: ([\w./+-]+): No such file|spawn ([\w./+-]+) ENOENT/m;
const NO_NETWORK =
  /ENOTFOUND|ENETUNREACH|Network is unreachable|EAI_AGAIN|Could not (?:resolve|reach) host|All attempts to connect|no such host|failure in name resolution|dns error|Unknown host|Name or service not known/i;
const REFUSED = /ECONNREFUSED|connection refused|(?:Failed|Couldn't|Could not|Can't) (?:to )?connect to/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)[\]'")]*(?::|,? port[ =]|, )(\d+)/i;
const READ_ONLY = /EROFS|Read-only file system/;
const WRONG_VERSION =
  /EBADENGINE.*\n.*error|ERR_PNPM_UNSUPPORTED_ENGINE|engine "node" is incompatible|requires (?:go|rustc|a different Python)|Your Ruby version is/;

export interface Circumstances {
  workspace: Workspace;
  logDir: string;
  /** Some named tests fail, and nothing else does. */
  isOnlyTests: boolean;
}

export function refusalFor(failed: GateResult, circumstances: Circumstances): Refusal {
  const lines = [
    ...(failed.sandbox ?? []),
    ...remediesFor(failed, circumstances),
    '',
    excerptOf(failed.failure ?? '').replace(/^/gm, '  '),
    '',
    `The full output is in ${circumstances.logDir}.`,
  ];
  return new Refusal(`The project fails before any change. ${headlineOf(failed)}`, lines.join('\n'));
}

function remediesFor(failed: GateResult, { workspace, isOnlyTests }: Circumstances): string[] {
  const { name, failure = '', timedOut } = failed;
  const suite = workspace.suites.find((one) => one.name === failed.suite) ?? workspace.suites[0];
  const setting = settingFor(name, suite, workspace);
  if (timedOut)
    return [`Raise timeouts.gate, or set ${setting} to a quicker command. A command in watch mode never ends.`];
  const [, mend] =
    TOOLCHAINS.flatMap(({ staleLockfiles = [] }) => staleLockfiles).find(([symptom]) => symptom.test(failure)) ?? [];
  if (mend)
    return [
      `The lockfile is stale. Run \`${mend}\` and commit it, or set ${setting} to a command that does not need it.`,
    ];
  const missing = MISSING_PROGRAM.exec(failure)?.slice(1).find(Boolean);
  const otherwise = name === 'lint' ? 'set gates.lint: false' : `set ${setting} to another command`;
  if (missing && !isOnlyTests && !failed.sandbox)
    return [
      `${missing} was not found. Install it, or have ${settingFor('setup', suite, workspace)} install it, or ${otherwise}.`,
    ];
  if (name === 'lint') return [`Fix what it reports, or set gates.lint: false to go without it.`];

  const withheld = withheldNames(workspace.project).sort();
  const named = withheld.filter((variable) => variable.length > 3 && failure.includes(variable));
  const hints = [
    networkHint(failure, workspace),
    READ_ONLY.test(failure) &&
      workspace.isSandboxed &&
      'It writes outside the checkout. List that folder under sandboxWritable.',
    WRONG_VERSION.test(failure) && 'It wants another version of its language. Put that one first on PATH.',
    named.length > 0 &&
      `It names ${listSome(named, MOST_VARIABLES)}, which we withhold. List what it needs under env.pass.`,
  ].filter((hint) => typeof hint === 'string');
  const usual =
    name === 'setup'
      ? [`Set ${setting} to the command that installs the dependencies, or to false for none.`]
      : [
          isOnlyTests
            ? 'Fix these tests. If they may go on failing, set tests.baseFailures: tolerate.'
            : `Fix the project, or ${otherwise}.`,
          'If making it pass is the task, set allowRedBase: true.',
        ];
  return [...hints, ...usual, ...(hints.length > 0 || failed.sandbox ? [] : whatItMayLack(withheld))];
}

/** The sandbox sees only the connections that come to its proxy. Of the others, there is only the command's word. */
function networkHint(failure: string, { isSandboxed, project }: Workspace): string | false {
  const isConfined = isSandboxed && !project.settings.network.allow.includes('*');
  if (isConfined && REFUSED.test(failure)) {
    const port = LOCAL_PORT.exec(failure)?.[1] ?? '<port>';
    return `A connection was refused. The sandbox closes this machine's ports, so if it needs a service here, set network.allow: ["localhost:${port}"].`;
  }
  if (!NO_NETWORK.test(failure)) return false;
  return isConfined
    ? 'It could not reach the network. In the sandbox, a program that ignores HTTPS_PROXY needs its host and port under network.allow, or network.allow: ["*"] for a port below 1024.'
    : 'It could not reach the network. Run again when it can.';
}

/** Such as `setup:` or `gates.test`. */
function settingFor(gate: string, suite: Suite | undefined, { suites, project }: Workspace): string {
  const key = gate === 'setup' ? 'setup:' : `gates.${gate}`;
  const isMain = !suite || (suite === suites[0] && suite.dir === '.' && !project.settings.suites);
  return isMain ? key : `${key} for ${suite.dir} under suites:`;
}

/** What the user's own checkout and shell have, and ours lack. */
function whatItMayLack(withheld: string[]): string[] {
  const variables = `If it needs a withheld variable, list that under env.pass. Withheld: ${listSome(withheld, MOST_VARIABLES)}.`;
  return [
    'If it needs an ignored file such as .env, list that under copy.',
    ...(withheld.length > 0 ? [variables] : []),
  ];
}

/** The lines around the first sign of trouble, and the last, which says how the command ended. */
function excerptOf(failure: string): string {
  const lines = failure
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line));
  if (lines.length <= EXCERPT_LINES) return lines.join('\n');
  const trouble = lines.findIndex((line) => TROUBLE.test(line));
  const start = Math.min(trouble < 0 ? Infinity : Math.max(0, trouble - 2), lines.length - EXCERPT_LINES);
  const shown = lines.slice(start, start + EXCERPT_LINES);
  return [
    ...(start > 0 ? ['…'] : []),
    ...shown,
    ...(start + EXCERPT_LINES < lines.length ? ['…', lines.at(-1)] : []),
  ].join('\n');
}
